package codec

import (
	"math"
	"slices"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Decoder reads what an Encoder wrote. A fault shows in its plain stream.
type Decoder struct {
	wire.Decoder
	Model Model

	errors []int64
	odds   []*wire.Odds
}

// Summary opens a table.
func (d *Decoder) Summary(s *Shape) Summary {
	symbol := d.Plain.Within(uint64(d.Symbol(&d.Model[s.first+oddsSummary])), 7)
	return Summary{Listed: symbol&1 != 0, Exceptions: symbol&2 != 0, Complete: symbol&4 == 0}
}

// Exception reads a step of at most limit.
func (d *Decoder) Exception(s *Shape, limit int) int {
	return d.Plain.Within(d.Uint(&d.Model[s.first+oddsGap]), limit)
}

// Mode follows it. The caller refuses one that it does not know.
func (d *Decoder) Mode(s *Shape, listed bool) Mode {
	return Mode(d.Symbol(s.modeOdds(d.Model, listed)))
}

// ID follows the mode Whole.
func (d *Decoder) ID(s *Shape, tick uint64) state.ID {
	return state.ReadNearID(&d.Plain, tick, s.table)
}

// Heading follows an ID, or the mode Restated.
func (d *Decoder) Heading() Heading {
	r := &d.Plain
	owner := uint64(r.Delta())
	if owner > math.MaxUint32 {
		r.Fail()
	}
	return Heading{Owner: state.Player(owner), Jumps: uint8(r.Within(r.Uint(), math.MaxUint8))}
}

// Whole reads the rest of a whole row into dst, and shares what blobs it can with like.
func (d *Decoder) Whole(s *Shape, tick uint64, dst, like state.Record) state.Form {
	r := &d.Plain
	form := state.Form(r.Bits(2))
	s.Layout.ReadDelta(r, dst, s.Layout.Zero(), like)
	if s.Stamped() {
		for i := s.own; i < s.Width-1; i++ {
			dst.Words[i] = r.Delta()
		}
		dst.Words[s.Width-1] = int64(tick - r.Uint())
	}
	return form
}

// Errors reads those of an exception's words. They last until the next read.
func (d *Decoder) Errors(s *Shape, mode Mode, exact bool) []int64 {
	d.errors = slices.Grow(d.errors[:0], s.Width)[:s.Width]
	d.readErrors(s, mode, exact, d.errors)
	return d.errors
}

// Lines is Errors for so many listed rows.
func (d *Decoder) Lines(s *Shape, count int) []int64 {
	if d.errors = slices.Grow(d.errors[:0], count*s.Width)[:count*s.Width]; s.Width <= denseWords {
		d.odds = s.lineOdds(d.odds[:0], d.Model)
		d.Ints(d.odds, d.errors)
		return d.errors
	}
	for row := range slices.Chunk(d.errors, s.Width) {
		d.readErrors(s, Line, false, row)
	}
	return d.errors
}

func (d *Decoder) readErrors(s *Shape, mode Mode, exact bool, errors []int64) {
	odds := s.wordOdds(d.Model, mode, exact)
	if len(errors) <= denseWords {
		for i := range errors {
			errors[i] = d.Int(&odds[s.odds[i]])
		}
		return
	}
	clear(errors)
	for last := -1; ; {
		run := d.Plain.Within(d.Uint(&d.Model[s.first+oddsRun]), len(errors)-1-last)
		if run == 0 {
			return
		}
		last += run
		errors[last] = d.Int(&odds[s.odds[last]])
	}
}

// Blobs follows the words of a row that is not whole, for a layout that has any.
func (d *Decoder) Blobs(s *Shape, dst, base, like []string) {
	s.Layout.ReadBlobs(&d.Plain, dst, base, like)
}
