package codec

import (
	"math"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Decoder reads what an Encoder wrote. A fault shows in its plain stream.
type Decoder struct {
	wire.Decoder
	Model  Model
	Listed bool
}

// Summary opens a table that may have so many rows.
func (d *Decoder) Summary(s *Shape, limit int) Summary {
	symbol := d.Plain.Within(uint64(d.Symbol(&d.Model[s.first+oddsSummary])), 7)
	summary := Summary{Listed: symbol&1 != 0, Complete: symbol&4 == 0}
	if symbol&2 != 0 {
		summary.Others = d.Plain.Within(d.Uint(&d.Model[s.first+oddsCount]), limit-1) + 1
	}
	return summary
}

// Gap reads one of at most limit.
func (d *Decoder) Gap(s *Shape, limit int) int {
	return d.Plain.Within(d.Uint(&d.Model[s.first+oddsGap]), limit)
}

// Mode starts a row. The caller refuses one that it does not know.
func (d *Decoder) Mode(s *Shape) Mode { return Mode(d.Symbol(s.modeOdds(d.Model, d.Listed))) }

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

// Change reads a row's words into dst. Unless the mode is Line, older is base.
func (d *Decoder) Change(s *Shape, mode Mode, exact bool, dst, base, older []int64, slope Slope) {
	odds, traits := s.wordOdds(d.Model, mode, exact), s.words[:len(dst)]
	base, older = base[:len(dst)], older[:len(dst)]
	dense := len(dst) <= denseWords
	for i := range dst {
		if dst[i] = slope.predict(base[i], older[i], traits[i].moves); dense {
			dst[i] += d.Int(&odds[traits[i].odds])
		}
	}
	for last := -1; !dense; {
		run := d.Plain.Within(d.Uint(&d.Model[s.first+oddsRun]), len(dst)-1-last)
		if run == 0 {
			return
		}
		last += run
		dst[last] += d.Int(&odds[traits[last].odds])
	}
}

// Blobs follows Change, for a layout that has any.
func (d *Decoder) Blobs(s *Shape, dst, base, like []string) {
	s.Layout.ReadBlobs(&d.Plain, dst, base, like)
}
