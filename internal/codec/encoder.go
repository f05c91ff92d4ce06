package codec

import (
	"math/bits"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Encoder writes one message at a time.
type Encoder struct {
	wire.Encoder
	Model Model
	// Listed says which part of a table's rows is being written.
	Listed bool

	errors []int64
}

// Summary opens a table.
func (e *Encoder) Summary(s *Shape, summary Summary) {
	var symbol uint
	for i, set := range [...]bool{summary.Listed, summary.Others > 0, !summary.Complete} {
		if set {
			symbol |= 1 << i
		}
	}
	if e.Symbol(&e.Model[s.first+oddsSummary], symbol); summary.Others > 0 {
		e.Uint(&e.Model[s.first+oddsCount], uint64(summary.Others-1))
	}
}

// Gap writes how many indexes lie before the next row that is not listed.
func (e *Encoder) Gap(s *Shape, gap uint32) { e.Uint(&e.Model[s.first+oddsGap], uint64(gap)) }

// Mode writes a row that is nothing but its mode.
func (e *Encoder) Mode(s *Shape, m Mode) { e.Symbol(s.modeOdds(e.Model, e.Listed), uint(m)) }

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
}

func writeHeading(w *wire.Writer, h Heading) {
	w.Delta(int64(h.Owner))
	w.Uint(uint64(h.Jumps))
}

// Restate writes the words of a row whose heading differs from its baseline's.
func (e *Encoder) Restate(s *Shape, exact bool, h Heading, words, base []int64) {
	e.Mode(s, Restated)
	writeHeading(e.Plain(), h)
	e.writeErrors(s, Hold, exact, e.hold(words, base))
}

// Change writes a row's words by the better predictor. older is nil if there is
// no second baseline.
func (e *Encoder) Change(s *Shape, exact bool, words, base, older []int64, slope Slope) {
	mode, errors := e.predict(s, words, base, older, slope)
	e.Mode(s, mode)
	e.writeErrors(s, mode, exact, errors)
}

func (e *Encoder) predict(s *Shape, words, base, older []int64, slope Slope) (Mode, []int64) {
	if older == nil {
		return Hold, e.hold(words, base)
	}
	errors, traits := e.room(len(words)), s.words[:len(words)]
	base, older = base[:len(words)], older[:len(words)]
	// Changing mode has a price of its own, so Hold must win by more than a bit or two.
	lead := 2
	for i, v := range words {
		errors[i] = v - slope.predict(base[i], older[i], traits[i].moves)
		lead += size(v-base[i]) - size(errors[i])
	}
	if lead < 0 {
		return Hold, e.hold(words, base)
	}
	return Line, errors
}

// size is about how many bits a number takes.
func size(v int64) int { return bits.Len64(uint64(v<<1 ^ v>>63)) }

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
	odds, traits := s.wordOdds(e.Model, mode, exact), s.words[:len(errors)]
	if len(errors) <= denseWords {
		for i, v := range errors {
			e.Int(&odds[traits[i].odds], v)
		}
		return
	}
	run, last := &e.Model[s.first+oddsRun], -1
	for i, v := range errors {
		if v != 0 {
			e.Uint(run, uint64(i-last))
			e.Int(&odds[traits[i].odds], v)
			last = i
		}
	}
	e.Uint(run, 0)
}

// Blobs follows Change or Restate, for a layout that has any.
func (e *Encoder) Blobs(s *Shape, blobs, base []string) { s.Layout.WriteBlobs(e.Plain(), blobs, base) }
