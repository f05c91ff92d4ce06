package ledger

import (
	"math/bits"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
)

const (
	// digestTicks makes the digest of a row of two words fill one cache line.
	digestTicks = 15
	// digestWords is the widest row that has one.
	digestWords = 8
	// calmStep keeps the difference between any two ticks of a digest within 16 bits.
	calmStep = 1 << 15 / digestTicks
)

// digest has the low 16 bits of each row's words on the last few ticks, side by
// side. Predicting from it reads one place in memory for a row, and not three.
//
// A row starts with the ticks for which it has been calm: its heading the same
// and its steps small. Then come the ticks since it changed, and a ring of its words.
type digest struct {
	rows          []uint16 // by slot; nil if the book has no digest
	stride, width int
}

const (
	digestCalm = iota
	digestStill
	digestRing
)

func (d *digest) place(tick uint64) int { return digestRing + int(tick%digestTicks)*d.width }

func (d *digest) row(slot Slot) []uint16 { return d.rows[int(slot)*d.stride:][:d.stride] }

// enter takes a row's entry at the tick whose place is given, and the one
// before, and reports whether they differ.
func (d *digest) enter(slot Slot, place int, e, was Entry) (differs bool) {
	row := d.row(slot)
	ring, changes, steps := row[place:][:d.width], e[0]^was[0], int64(0)
	if changes != 0 {
		steps = calmStep
	}
	e, was = e[1:][:len(ring)], was[1:][:len(ring)]
	for i := range ring {
		step := e[i] - was[i]
		ring[i], changes, steps = uint16(e[i]), changes|step, max(steps, step^step>>63)
	}
	calm, still := min(row[digestCalm]+1, digestTicks-1), min(row[digestStill]+1, digestTicks)
	if steps >= calmStep {
		calm = 0
	}
	if changes != 0 {
		still = 0
	}
	row[digestCalm], row[digestStill] = calm, still
	return changes != 0
}

// Prefetch asks for the memory that a Trend will read of some rows.
func (b *Book) Prefetch(slots []Slot) { state.PrefetchRows(b.digest.rows, b.digest.stride, slots) }

// Trend predicts many rows from the same two baselines.
type Trend struct {
	book                   *Book
	now, base, older       Frame
	acked                  uint64
	slope                  codec.Slope
	age, span              uint16 // in ticks, back to each baseline; span is past any calm if the digest is no use
	atNow, atBase, atOlder int
}

// Trend sets t to predict the present from two ticks, which are not before Oldest.
func (b *Book) Trend(t *Trend, acked, older uint64) {
	tick, d := b.table.tick, &b.digest
	*t = Trend{
		book: b, now: b.Frame(tick), base: b.Frame(acked), older: b.Frame(older), acked: acked, slope: codec.NewSlope(tick, acked, older),
		age: uint16(tick - acked), span: uint16(min(tick-older, digestTicks)), atNow: d.place(tick), atBase: d.place(acked), atOlder: d.place(older),
	}
}

// Predict takes up to 64 rows that were watched at both ticks: a bit for each of
// slots. It returns those that have changed, in nothing but their fields, and sets
// their errors. Of those, lines are the ones for which that is the better predictor.
func (t *Trend) Predict(rows uint64, slots []Slot, errors []int64) (changed, lines uint64) {
	s := t.book.table.Shape
	if t.book.digest.rows != nil && t.span < digestTicks {
		changed, lines, rows = t.predictCalm(rows, slots, errors)
	}
	for ; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows)
		now, base := t.now.At(slots[i]), t.base.At(slots[i])
		if !now.Follows(base) || now.Changed() <= t.acked {
			continue
		}
		if changed |= rows & -rows; s.Predict(errors[i*s.Width:], now[1:], base[1:], t.older.At(slots[i])[1:], t.slope) {
			lines |= rows & -rows
		}
	}
	return changed, lines
}

// predictCalm is the innermost loop of a host. It also returns the rows that are not calm.
func (t *Trend) predictCalm(rows uint64, slots []Slot, errors []int64) (changed, lines, rest uint64) {
	d, moves := &t.book.digest, t.book.table.Shape.Moves()
	all, stride := d.rows, d.stride
	for word := rows; word != 0; word &= word - 1 {
		row := all[int(slots[bits.TrailingZeros64(word)])*stride:][:digestRing]
		changed |= word & -word & uint64((int64(row[digestStill])-int64(t.age))>>63)
		rest |= word & -word & uint64((int64(row[digestCalm])-int64(t.span))>>63)
	}
	changed &^= rest
	var doubtful uint64
	for column, moving := range moves {
		doubtful |= t.predictColumn(changed, slots, errors[column:], column, moving)
	}
	lines = changed &^ doubtful
	for ; doubtful != 0; doubtful &= doubtful - 1 {
		i := bits.TrailingZeros64(doubtful)
		var words, base [digestWords]int64
		for column, row := 0, d.row(slots[i]); column < d.width; column++ {
			words[column] = int64(int16(row[t.atNow+column] - row[t.atBase+column]))
		}
		if codec.LineWins(errors[i*d.width:], words[:d.width], base[:]) {
			lines |= doubtful & -doubtful
		}
	}
	return changed, lines, rest
}

// predictColumn sets one error of each row, and returns the rows for which that is not tiny.
func (t *Trend) predictColumn(rows uint64, slots []Slot, errors []int64, column int, moves int64) (doubtful uint64) {
	all, stride, width := t.book.digest.rows[column:], t.book.digest.stride, t.book.digest.width
	slope := t.slope & codec.Slope(moves)
	for ; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows)
		row := int(slots[i]) * stride
		base := all[row+t.atBase]
		e := int64(int16(all[row+t.atNow]-base)) - slope.Further(int64(int16(base-all[row+t.atOlder])))
		var large uint64
		if errors[i*width] = e; !codec.Tiny(e) {
			large = rows & -rows
		}
		doubtful |= large
	}
	return doubtful
}
