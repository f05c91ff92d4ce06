package codec

import (
	"slices"

	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Encoder writes one message at a time.
type Encoder struct {
	wire.Encoder
	Model Model

	meter   meter.Meter // or nil
	metered float64     // the bits that it has heard of, or that are not the tables'
	listed  bool        // the exception being written is a row of the baseline message
	errors  []int64
	odds    []*wire.Odds
}

// Start begins a message, of which a meter hears unless it is nil.
func (e *Encoder) Start(m meter.Meter) {
	if e.Reset(); m != nil {
		m.Draft()
	}
	e.meter, e.metered = m, 0
}

// Rows says that what has been written so far is no table's.
func (e *Encoder) Rows() {
	if e.meter != nil {
		e.metered = e.Information()
	}
}

// Sent says that the message has gone as an update.
func (e *Encoder) Sent() {
	if e.meter != nil {
		e.meter.Keep()
	}
}

// charge puts all that has been written since the last time down to a part of a table.
func (e *Encoder) charge(s *Shape, part int) {
	if e.meter != nil {
		e.tell(s, part)
	}
}

func (e *Encoder) tell(s *Shape, part int) {
	was := e.metered
	e.metered = e.Information()
	e.meter.Row(s.table, part, e.metered-was)
}

// Summary opens a table.
func (e *Encoder) Summary(s *Shape, summary Summary) {
	var symbol uint
	for i, set := range [...]bool{summary.Listed, summary.Exceptions, !summary.Complete} {
		if set {
			symbol |= 1 << i
		}
	}
	e.Symbol(&e.Model[s.first+oddsSummary], symbol)
	e.charge(s, meter.Listing)
}

// Exception starts one, whose index lies so far past the last one's, or past -1.
// A step of zero ends them.
func (e *Encoder) Exception(s *Shape, step int, listed bool) {
	e.Uint(&e.Model[s.first+oddsGap], uint64(step))
	e.charge(s, meter.Listing)
	e.listed = listed
}

// Mode writes a row that is nothing but its mode.
func (e *Encoder) Mode(s *Shape, m Mode) {
	e.Symbol(s.modeOdds(e.Model, e.listed), uint(m))
	e.charge(s, meter.Listing)
}

// Whole writes a row that needs no baseline, in the message of a tick. The
// global fields have no id.
func (e *Encoder) Whole(s *Shape, tick uint64, id state.ID, h Heading, row state.Sample) {
	e.Mode(s, Whole)
	w := e.Plain()
	if id != 0 {
		id.WriteNear(w, tick)
	}
	writeHeading(w, h)
	w.Bits(uint64(row.Form), 2)
	s.Layout.WriteDelta(w, row.Record, s.Layout.Zero())
	if s.Stamped() {
		for _, v := range row.Words[s.own : s.Width-1] {
			w.Delta(v)
		}
		w.Uint(tick - s.Stamp(row.Words))
	}
	e.charge(s, meter.Whole)
}

func writeHeading(w *wire.Writer, h Heading) {
	w.Delta(int64(h.Owner))
	w.Uint(uint64(h.Jumps))
}

// Restate writes the words of a row whose heading differs from its baseline's.
func (e *Encoder) Restate(s *Shape, exact bool, h Heading, words, base []int64) {
	e.Mode(s, Restated)
	writeHeading(e.Plain(), h)
	e.charge(s, meter.Listing)
	e.writeErrors(s, Hold, exact, e.hold(words, base))
}

// Hold writes a row's words against one baseline.
func (e *Encoder) Hold(s *Shape, exact bool, words, base []int64) {
	e.Mode(s, Hold)
	e.writeErrors(s, Hold, exact, e.hold(words, base))
}

// Line writes the errors that Predict gave.
func (e *Encoder) Line(s *Shape, exact bool, errors []int64) {
	e.Mode(s, Line)
	e.writeErrors(s, Line, exact, errors)
}

// Lines writes the errors of all the listed rows that are no exception.
func (e *Encoder) Lines(s *Shape, errors []int64) {
	if s.Width <= denseWords {
		if e.odds = s.lineOdds(e.odds[:0], e.Model); e.meter == nil {
			e.Ints(e.odds, errors)
		} else {
			e.EachInt(e.odds, errors, func(word int) { e.tell(s, word) })
		}
		return
	}
	for row := range slices.Chunk(errors, s.Width) {
		e.writeErrors(s, Line, false, row)
	}
}

func (e *Encoder) room(n int) []int64 {
	if cap(e.errors) < n {
		e.errors = make([]int64, n)
	}
	return e.errors[:n]
}

func (e *Encoder) hold(words, base []int64) []int64 {
	errors := e.room(len(words))
	for i, v := range words {
		errors[i] = v - base[i]
	}
	return errors
}

func (e *Encoder) writeErrors(s *Shape, mode Mode, exact bool, errors []int64) {
	odds := s.wordOdds(e.Model, mode, exact)
	if len(errors) <= denseWords {
		for i, v := range errors {
			e.Int(&odds[s.odds[i]], v)
			e.charge(s, i)
		}
		return
	}
	run, last := &e.Model[s.first+oddsRun], -1
	for i, v := range errors {
		if v != 0 {
			e.Uint(run, uint64(i-last))
			e.Int(&odds[s.odds[i]], v)
			e.charge(s, i)
			last = i
		}
	}
	e.Uint(run, 0)
	e.charge(s, meter.Listing)
}

// Blobs follows the words of a row that is not whole, for a layout that has any.
func (e *Encoder) Blobs(s *Shape, blobs, base []string) {
	s.Layout.WriteBlobs(e.Plain(), blobs, base)
	e.charge(s, meter.Blobs)
}
