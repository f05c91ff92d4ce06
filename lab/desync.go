package lab

import (
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// desyncs follows those of a run, and plants one if that is its fault.
type desyncs struct {
	first *Difference

	victim *player
	tick   uint64 // after which the victim's State is changed
	// When that first happened, when the victim noticed, and when the host knew the field.
	planted, caught, explained time.Duration
}

// plantDesync has the last player's next tick go wrong.
func (m *match) plantDesync() {
	d := &m.desyncs
	d.victim = m.players[len(m.players)-1]
	d.tick = max(m.host.World().Tick, d.victim.client.Stats().Included) + 1
}

// afterStep follows each Step of a player's client.
func (p *player) afterStep(w *state.World) {
	if p.onStep != nil {
		p.onStep(w)
	}
	d := &p.match.desyncs
	if d.victim != p || w.Tick != d.tick {
		return
	}
	if nudge(w); d.planted == 0 {
		d.planted = p.match.now
	}
}

// nudge changes one number: a position in the middle of the largest table that
// has any, or else the first that there is.
func nudge(w *state.World) {
	var largest *state.Store
	for _, s := range w.Tables {
		if axes := s.Layout.Axes(); axes > 0 && axes <= len(state.Point{}) && len(s.Meta()) > 0 && (largest == nil || len(s.Meta()) > len(largest.Meta())) {
			largest = s
		}
	}
	if largest != nil {
		row := largest.Row(len(largest.Meta()) / 2)
		was := largest.Layout.Locate(row)
		for _, step := range [...]float64{0.25, 1, -1} { // a position may be whole, or at its end
			if largest.Layout.SetPoint(row, was.Plus(state.Point{1}, step)); largest.Layout.Locate(row) != was {
				return
			}
		}
	}
	for _, s := range append([]*state.Store{w.Globals()}, w.Tables...) {
		const form = state.Exact | state.Hosted
		if r := s.Whole.NewRecord(); len(s.Meta()) > 0 && len(r.Words) > 0 && s.Whole.Pack(r, s.Row(0), form, r) == nil {
			r.Words[0] ^= 1
			_ = s.Whole.Unpack(s.Row(0), r, form) // its blobs have just been packed
			return
		}
	}
}

// notice takes a player's count of desyncs after a frame.
func (d *desyncs) notice(p *player, count int64) {
	if d.victim == p && d.planted != 0 && d.caught == 0 && count > 0 {
		d.caught = p.match.now
	}
}

// explain takes the host's word on one.
func (m *match) explain(found *model.Desync) {
	d := &m.desyncs
	if d.first == nil {
		d.first = &Difference{Tick: found.Tick, Path: found.Path, Text: found.Text}
	}
	if d.caught != 0 && d.explained == 0 {
		d.explained = m.now
	}
}

// PlantedDesync is the fate of the fault Desync.
type PlantedDesync struct {
	// Tick is the one after which the State was changed.
	Tick uint64 `json:"tick"`
	// Caught runs from the change to the client noticing it, and Explained to the
	// host knowing the field. They are in milliseconds, and negative for never.
	Caught    float64 `json:"caught_ms"`
	Explained float64 `json:"explained_ms"`
}

func (d *desyncs) report() *PlantedDesync {
	if d.victim == nil {
		return nil
	}
	since := func(at time.Duration) float64 {
		if at == 0 {
			return -1
		}
		return float64((at - d.planted).Round(100*time.Microsecond)) / float64(time.Millisecond)
	}
	return &PlantedDesync{d.tick, since(d.caught), since(d.explained)}
}
