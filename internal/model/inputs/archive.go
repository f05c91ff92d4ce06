package inputs

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

const (
	// archiveLife is how far back a host can give a State, to explain a desync.
	archiveLife = 4 * time.Second
	// pastBytes is about how much memory a peer spends on past States. It keeps
	// leastPast of them however large they are.
	pastBytes, leastPast = 4 << 20, 4
)

// archive lets a host rebuild the State of any recent tick: it has every tick's
// hashes, and copies as close together as their size allows.
type archive struct {
	copies []*model.World // oldest first
	spare  []*model.World
	sums   []sums // a ring
}

// sums are the hash of one tick, and the running hash up to it.
type sums struct{ tick, hash, chain uint64 }

// affordable is how many past States like w to keep, of those wanted.
func affordable(w *state.World, wanted uint64) uint64 {
	return max(min(uint64(pastBytes/w.Size()), wanted), leastPast)
}

// add takes the tick that the host has just ended.
func (a *archive) add(h *Host, hash uint64) error {
	w, life := h.World(), h.timing.Ticks(archiveLife)
	if a.sums == nil {
		a.sums = make([]sums, 2*life)
	}
	a.sums[w.Tick%uint64(len(a.sums))] = sums{w.Tick, hash, h.chain}
	count := affordable(w, life)
	if n := len(a.copies); n > 0 && (w.Tick-a.copies[n-1].Tick)*count < life {
		return nil
	}
	for len(a.copies) > 1 && a.copies[1].Tick+life <= w.Tick {
		a.spare = append(a.spare[:min(len(a.spare), 1)], a.copies[0])
		a.copies = slices.Delete(a.copies, 0, 1)
	}
	if len(a.spare) == 0 {
		a.spare = append(a.spare, h.Config.Rules.NewWorld(state.Deciding))
	}
	next := a.spare[len(a.spare)-1]
	a.spare, a.copies = a.spare[:len(a.spare)-1], append(a.copies, next)
	err := next.CopyFrom(w)
	h.script.trim(a.copies[0].Tick)
	return err
}

// sumsOf returns a tick's hashes, and whether its State can be rebuilt.
func (a *archive) sumsOf(tick uint64) (sums, bool) {
	s := a.sums[tick%uint64(len(a.sums))]
	return s, s.tick == tick && tick >= a.copies[0].Tick
}

// rebuild returns a new World for a tick that sumsOf knows. It returns nil if
// the ticks since the last copy run otherwise the second time.
func (a *archive) rebuild(h *Host, s sums) *model.World {
	i := len(a.copies) - 1
	for a.copies[i].Tick > s.tick {
		i--
	}
	w, stage := h.Config.Rules.NewWorld(state.Deciding), newStage(h.Config.Rules)
	if w.CopyFrom(a.copies[i].World) != nil || stage.rerun(w, &h.script, s.tick) != nil || tickHash(w.World, nil) != s.hash {
		return nil
	}
	return w
}
