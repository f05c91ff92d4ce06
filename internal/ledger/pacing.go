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

// reckoner follows the true motion of a paced book's rows.
type reckoner struct {
	gain, rate float64
	motions    []motion // by slot
}

type motion struct {
	at, velocity state.Point
	moved        uint64 // the last tick at which it did
	exact        uint64 // and at which its entry was true
	hurried      bool   // a peer waits for one that is
}

func newReckoner(tickRate int) reckoner {
	rate := float64(tickRate)
	return reckoner{gain: 1 / (1 + float64(smoothing*rate)), rate: rate}
}

func (r *reckoner) restart(slot Slot, at state.Point, tick uint64) {
	for len(r.motions) <= int(slot) {
		r.motions = append(r.motions, motion{})
	}
	r.motions[slot] = motion{at: at, moved: tick, exact: tick}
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

// locate gives a row's exact position, less the axes that the form keeps secret, if it is reckoned.
func (b *Book) locate(slot Slot) state.Point {
	t := b.table
	l := t.Store.Whole
	if t.Shape.Reckon == 0 {
		return state.Point{}
	}
	return l.Point(l.Place(t.Store.Row(int(t.rows[slot].index))), b.form|state.Exact)
}

// Current reports whether a paced row's entry has been true at some tick since
// the one given. An older one could tell a peer what the row was while it was
// hidden from them. If it has not, a reckoned row is entered afresh when it next may be.
func (b *Book) Current(slot Slot, since uint64) bool {
	m := &b.motions[slot]
	m.hurried = m.hurried || m.exact < since
	return m.exact >= since
}

// due reports whether a freshly packed entry should replace the one that peers have.
func (b *Book) due(slot Slot, e, was Entry, sameBlobs, final bool) bool {
	t, m := b.table, &b.motions[slot]
	s, last := t.Shape, len(e)-1
	near := false
	if s.Reckon > 0 {
		near = b.reckon(slot, e, was, final) && sameBlobs && !m.hurried
	}
	// Tables take turns, so that their updates do not all fall on one tick.
	waits := !final && e.Follows(was) && s.Interval > 0 && (t.tick+uint64(t.Store.Index))%s.Interval != 0
	same := sameBlobs && slices.Equal(e[:last], was[:last]) && m.velocity == state.Point{}
	if !same && (waits || near) {
		return false
	}
	m.exact, m.hurried = t.tick, false
	return !same
}

// reckon gives a fresh entry its velocity, and reports whether the old one's line will do.
func (b *Book) reckon(slot Slot, e, was Entry, final bool) bool {
	t, m, at := b.table, &b.motions[slot], b.locate(slot)
	s := t.Shape
	if e.Heading().Jumps != was.Heading().Jumps {
		b.restart(slot, at, t.tick)
	}
	b.follow(m, at, t.tick, s.Reckon)
	rests := final || float64(t.tick-m.moved) >= standing*b.rate
	if rests {
		m.velocity = state.Point{}
	}
	s.SetVelocity(e[1:], m.velocity)
	fresh, sent := state.Record{Words: e[1:]}, state.Sample{Record: state.Record{Words: was[1:]}, Form: b.form}
	place, own := s.Layout.PlaceIn(fresh), 1+len(s.Layout.Traits())
	s.Layout.SetPlaceIn(fresh, s.Layout.PlaceIn(sent.Record))
	same := slices.Equal(e[:own], was[:own])
	s.Layout.SetPlaceIn(fresh, place)
	return !rests && same && s.Reckoned(sent, float64(t.tick)).Squared(at) <= s.Reckon*s.Reckon // and not NaN
}
