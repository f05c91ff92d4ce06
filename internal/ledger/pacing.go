package ledger

import (
	"slices"

	"github.com/sametick/sametick/internal/state"
)

const (
	// A velocity follows a row's steps over about this many seconds, which evens
	// out the sway of a walk and the rounding of its source.
	smoothing = 0.12
	// A row that has stood for this many seconds is entered exactly.
	standing = 0.25
)

// reckoner follows the true motion of a book's rows.
type reckoner struct {
	gain, rate float64
	motions    []motion // by slot
}

type motion struct {
	at, velocity state.Point
	moved        uint64 // the last tick at which it did
}

func newReckoner(tickRate int) reckoner {
	rate := float64(tickRate)
	return reckoner{gain: 1 / (1 + float64(smoothing*rate)), rate: rate}
}

func (r *reckoner) restart(slot Slot, at state.Point, tick uint64) {
	for len(r.motions) <= int(slot) {
		r.motions = append(r.motions, motion{})
	}
	r.motions[slot] = motion{at: at, moved: tick}
}

// follow takes a row's position at the tick after its last.
func (r *reckoner) follow(m *motion, at state.Point, tick uint64, allowed float64) {
	step := at.Plus(m.at, -1)
	if at != m.at {
		m.moved = tick
	}
	// A turn that would pass the allowed error while it was being smoothed is taken at once.
	if sharp := allowed * r.gain; step.Squared(m.velocity) <= sharp*sharp {
		step = m.velocity.Plus(step.Plus(m.velocity, -1), r.gain)
	}
	m.at, m.velocity = at, step
}

// locate gives a row's exact position, less the axes that the form keeps secret.
func (b *Book) locate(slot Slot) state.Point {
	t := b.table
	l := t.Store.Whole
	return l.Point(l.Place(t.Store.Row(int(t.rows[slot].index))), b.form|state.Exact)
}

// due reports whether a freshly packed entry should replace the one that peers have.
func (b *Book) due(slot Slot, e, was Entry, sameBlobs, final bool) bool {
	t := b.table
	s, last := t.Shape, len(e)-1
	// Tables take turns, so that their updates do not all fall on one tick.
	waits := !final && e.Follows(was) && s.Interval > 0 && (t.tick+uint64(t.Store.Index))%s.Interval != 0
	if s.Reckon == 0 {
		return !waits && (!sameBlobs || !slices.Equal(e[:last], was[:last]))
	}
	at, m := b.locate(slot), &b.motions[slot]
	if e.Heading().Jumps != was.Heading().Jumps {
		b.restart(slot, at, t.tick)
	}
	b.follow(m, at, t.tick, s.Reckon)
	if waits {
		return false
	}
	rests := final || float64(t.tick-m.moved) >= standing*b.rate
	if rests {
		m.velocity = state.Point{}
	}
	s.SetVelocity(e[1:], m.velocity)
	if rests {
		return !sameBlobs || !slices.Equal(e[:last], was[:last])
	}
	fresh, sent := state.Record{Words: e[1:]}, state.Sample{Record: state.Record{Words: was[1:]}, Form: b.form}
	place, own := s.Layout.PlaceIn(fresh), 1+len(s.Layout.Traits())
	s.Layout.SetPlaceIn(fresh, s.Layout.PlaceIn(sent.Record))
	same := sameBlobs && slices.Equal(e[:own], was[:own])
	s.Layout.SetPlaceIn(fresh, place)
	near := s.Reckoned(sent, float64(t.tick)).Squared(at) <= s.Reckon*s.Reckon // and not NaN
	return !same || !near
}
