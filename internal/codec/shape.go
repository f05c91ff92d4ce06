// Package codec encodes rows against the samples of them that a peer is known
// to hold. docs/protocol-models.md gives the format.
//
// A row is predicted from one such baseline, or along the line through two, and
// the error is range coded with odds that both peers learn as they go.
package codec

import (
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

const (
	// maxGroups bounds the sets of words that have odds of their own in a table.
	maxGroups = 16
	// A row of more words than this lists the ones that its prediction missed.
	denseWords = 16
)

// Each table has these odds, and then four for each group of words.
const (
	oddsSummary = iota
	oddsGap
	oddsListedMode
	oddsOtherMode
	oddsRun
	oddsWords
)

// Shape is how one table's rows lie on the wire. A row's words are those of its
// layout, then its velocity if it is reckoned, then its stamp if it has one.
type Shape struct {
	Layout *state.Layout
	// Width and Blobs are how many words and blobs a row has.
	Width, Blobs int

	// Interval is the ticks between a row's updates, or zero for every tick.
	Interval uint64
	// Reckon is the error that dead reckoning allows, or zero without it.
	Reckon float64

	table int
	own   int     // the layout's words
	unit  float64 // of velocity, in lengths a tick
	moves []int64
	odds  []int // by word, from the first for its kind of row
	first int   // of its odds in a Model
}

// Moves has all ones for each word that is extrapolated, and zero for the others.
func (s *Shape) Moves() []int64 { return s.moves }

// Model is the odds that a message is coded with.
type Model []wire.Odds

// Add makes room for count more odds, and returns the index of the first.
func (m *Model) Add(count int) int {
	for range count {
		*m = append(*m, wire.NewOdds())
	}
	return len(*m) - count
}

// NewShape describes a table, and adds its odds to m.
func (m *Model) NewShape(table int, l *state.Layout, interval uint64, reckon float64, tickRate int) *Shape {
	s := &Shape{Layout: l, Blobs: len(l.Zero().Blobs), Interval: interval, Reckon: reckon, table: table, own: len(l.Traits())}
	// Rounding a velocity costs a sixteenth of the allowed error in a second.
	s.unit = reckon / float64(8*tickRate)
	groups := 0
	add := func(group int, moves bool) {
		var mask int64
		if moves {
			mask = -1
		}
		s.moves, s.odds, groups = append(s.moves, mask), append(s.odds, 4*(group%maxGroups)), max(groups, group+1)
	}
	for _, trait := range l.Traits() {
		add(trait.Group, trait.Moves)
	}
	if velocity := groups; reckon > 0 {
		for range l.Axes() {
			add(velocity, false)
		}
	}
	if s.Stamped() {
		add(groups, false)
	}
	s.Width, s.first = len(s.moves), m.Add(oddsWords+4*min(groups, maxGroups))
	return s
}

// Stamped reports that a row's last word is the tick at which it had its value.
func (s *Shape) Stamped() bool { return s.Interval > 0 || s.Reckon > 0 }

// Stamp returns that tick.
func (s *Shape) Stamp(words []int64) uint64 { return uint64(words[s.Width-1]) }

// SetVelocity gives a reckoned row its velocity, in lengths a tick.
func (s *Shape) SetVelocity(words []int64, velocity state.Point) {
	const fastest = 1 << 50
	for axis := range s.Layout.Axes() {
		words[s.own+axis] = 0
		if v := velocity[axis] / s.unit; v > -fastest && v < fastest {
			words[s.own+axis] = int64(v+fastest+0.5) - fastest
		}
	}
}

// Reckoned is where a reckoned row is taken to be at a time, in ticks. Sender and
// receiver both go by it.
func (s *Shape) Reckoned(sample state.Sample, time float64) state.Point {
	var velocity state.Point
	for axis := range s.Layout.Axes() {
		velocity[axis] = float64(sample.Words[s.own+axis]) * s.unit
	}
	return s.Layout.Point(s.Layout.PlaceIn(sample.Record), sample.Form).Plus(velocity, time-float64(s.Stamp(sample.Words)))
}

// Heading is what a row is beside its fields.
type Heading struct {
	Owner state.Player
	Jumps uint8
}

// Mode is how a row stands in a message.
type Mode uint8

// The modes, with the likelier first.
const (
	Hold     Mode = 0 // from one baseline
	Whole    Mode = 1 // from nothing
	Skip     Mode = 2 // not in this message
	Line     Mode = 3 // from the line through two baselines
	Hidden   Mode = 4
	Removed  Mode = 5
	Restated Mode = 6 // Hold with a new Heading
)

// Summary opens a table's part of a message.
type Summary struct {
	// Complete says that no changed row had to wait.
	Complete bool
	// Listed says that the rows of the baseline message are in this one too, as
	// Lines, unless they are exceptions.
	Listed bool
	// Exceptions says that there are any. Each has its index, its mode and its
	// data, and they come before the Lines.
	Exceptions bool
}

// lineOdds appends those of each word of a listed row.
func (s *Shape) lineOdds(dst []*wire.Odds, m Model) []*wire.Odds {
	odds := s.wordOdds(m, Line, false)
	for _, i := range s.odds {
		dst = append(dst, &odds[i])
	}
	return dst
}

// wordOdds gives the odds for a kind of row, which a word's own are counted from.
func (s *Shape) wordOdds(m Model, mode Mode, exact bool) Model {
	first := s.first + oddsWords
	if mode != Line {
		first++
	}
	if exact {
		first += 2
	}
	return m[min(first, len(m)):]
}

func (s *Shape) modeOdds(m Model, listed bool) *wire.Odds {
	if listed {
		return &m[s.first+oddsListedMode]
	}
	return &m[s.first+oddsOtherMode]
}
