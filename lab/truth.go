package lab

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/tally"
)

// truthRows is how many rows of each table are followed.
const truthRows = 1024

// truth is where the host had its rows on recent ticks.
type truth struct {
	world  *state.World
	ticks  []truthTick // a ring
	errors tally.Lengths
}

type truthTick struct {
	tick   uint64
	tables [][]trueRow // in order of id
}

type trueRow struct {
	id    state.ID
	at    state.Point
	jumps uint8
}

func newTruth(w *state.World) truth {
	kept := 2 * time.Second
	for _, store := range w.Tables {
		kept = max(kept, store.Policy.Interval+2*time.Second)
	}
	return truth{world: w, ticks: make([]truthTick, kept/state.TickLength(w.TickRate)+2)}
}

// record notes the tick that the host has just run.
func (t *truth) record(w *state.World) {
	t.world = w
	now := &t.ticks[t.world.Tick%uint64(len(t.ticks))]
	if now.tick = t.world.Tick; now.tables == nil {
		now.tables = make([][]trueRow, len(t.world.Tables))
	}
	for i, store := range t.world.Tables {
		rows, axes := now.tables[i][:0], store.Layout.Axes()
		for j := 0; axes > 0 && axes <= len(state.Point{}) && j < min(len(store.Meta()), truthRows); j++ {
			m := store.Meta()[j]
			rows = append(rows, trueRow{m.ID, store.Layout.Locate(store.Row(j)), m.Jumps})
		}
		now.tables[i] = rows
	}
}

func (t *truth) find(m state.Meta, tick uint64) (state.Point, bool) {
	then := &t.ticks[tick%uint64(len(t.ticks))]
	if then.tick != tick || then.tables == nil {
		return state.Point{}, false
	}
	rows := then.tables[state.TableOf(m.ID)]
	i, ok := slices.BinarySearchFunc(rows, m.ID, func(r trueRow, id state.ID) int { return cmp.Compare(r.id, id) })
	if !ok || rows[i].jumps != m.Jumps {
		return state.Point{}, false
	}
	return rows[i].at, true
}

// compare counts how far a row that is shown at a match time is from the
// host's, between the ticks on either side.
func (t *truth) compare(m state.Meta, shown state.Ref, at time.Duration) {
	length := state.TickLength(t.world.TickRate)
	tick, share := uint64(at/length), float64(at%length)/float64(length)
	want, ok := t.find(m, tick)
	if ok && share > 0 {
		var next state.Point
		next, ok = t.find(m, tick+1)
		want = want.Plus(next.Plus(want, -1), share)
	}
	if ok {
		t.errors.Add(math.Sqrt(t.world.Tables[state.TableOf(m.ID)].Layout.Locate(shown).Squared(want)))
	}
}
