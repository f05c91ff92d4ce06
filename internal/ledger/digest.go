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
type digest struct {
	rings []ring // by slot, then by word; nil if the book has no digest
	width int
}

// ring is one word by tick. The last place of a row's first ring has, in its low
// byte, the ticks for which the row has been calm: its heading the same and its
// steps small. The high byte has the ticks since it changed.
type ring [digestTicks + 1]uint16

func ringPlace(tick uint64) uint8 { return uint8(tick % digestTicks) }

func (d *digest) row(slot Slot) []ring { return d.rings[int(slot)*d.width:][:d.width] }

// enter takes a row's entry at the tick whose place is given, and the one
// before, and reports whether they differ.
func (d *digest) enter(slot Slot, place uint8, e, was Entry) (differs bool) {
	row, changes := d.row(slot), e[0]^was[0]
	rough := changes != 0
	e, was = e[1:][:len(row)], was[1:][:len(row)]
	for i := range row {
		step := e[i] - was[i]
		if row[i][place%16], changes = uint16(e[i]), changes|step; uint64(step+calmStep) >= 2*calmStep {
			rough = true
		}
	}
	ages := &row[0][digestTicks]
	calm, still := min(*ages&0xff+1, digestTicks-1), min(*ages>>8+1, digestTicks)
	if rough {
		calm = 0
	}
	if changes != 0 {
		still = 0
	}
	*ages = still<<8 | calm
	return changes != 0
}

// Prefetch asks for the memory that a Trend will read of some rows.
func (b *Book) Prefetch(slots []Slot) { state.PrefetchRows(b.digest.rings, b.digest.width, slots) }

// Trend predicts many rows from the same two baselines.
type Trend struct {
	book         *Book
	acked, older uint64
	slope        codec.Slope

	// For the digest: the ticks back to each baseline, their places, and each word's slope.
	age, span              uint16
	atNow, atBase, atOlder uint8
	slopes                 [digestWords]codec.Slope
}

// Trend sets t to predict the present from two ticks, which are not before Oldest.
func (b *Book) Trend(t *Trend, acked, older uint64) {
	tick := b.table.tick
	t.book, t.acked, t.older, t.slope = b, acked, older, codec.NewSlope(tick, acked, older)
	t.age, t.span = uint16(tick-acked), uint16(min(tick-older, digestTicks))
	t.atNow, t.atBase, t.atOlder = ringPlace(tick), ringPlace(acked), ringPlace(older)
	for i, moves := range b.table.Shape.Moves()[:b.digest.width] {
		t.slopes[i] = t.slope & codec.Slope(moves)
	}
}

// Predict takes up to 64 rows that were watched at both ticks: a bit for each of
// slots. It returns those that have changed, in nothing but their fields, and sets
// their errors. Of those, lines are the ones for which that is the better predictor.
func (t *Trend) Predict(rows uint64, slots []Slot, errors []int64) (changed, lines uint64) {
	b, s := t.book, t.book.table.Shape
	if b.digest.rings != nil && t.span < digestTicks {
		still, rough, doubtful := t.predictCalm(rows, slots, errors)
		changed, rows = rows&^(still|rough), rough
		lines = changed &^ t.holds(doubtful, slots, errors)
	}
	// With a loop this short, many rows are on their way from memory at once.
	for word := rows; word != 0; word &= word - 1 {
		slot := slots[bits.TrailingZeros64(word)]
		b.PrefetchAt(slot, b.table.tick)
		b.PrefetchAt(slot, t.acked)
		b.PrefetchAt(slot, t.older)
	}
	for ; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows)
		now, base := b.Now(slots[i]), b.At(slots[i], t.acked)
		if !now.Follows(base) || now.Changed() <= t.acked {
			continue
		}
		if changed |= rows & -rows; s.Predict(errors[i*s.Width:], now[1:], base[1:], b.At(slots[i], t.older)[1:], t.slope) {
			lines |= rows & -rows
		}
	}
	return changed, lines
}

// predictCalm is the innermost loop of a host. It skips the rows that are still,
// or too rough for the digest. The doubtful have an error that is not tiny.
func (t *Trend) predictCalm(rows uint64, slots []Slot, errors []int64) (still, rough, doubtful uint64) {
	rings, width := t.book.digest.rings, t.book.digest.width
	for ; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows)
		at, out := int(slots[i])*width, i*width
		r := &rings[at]
		switch ages := r[digestTicks]; {
		case ages&0xff < t.span:
			rough |= rows & -rows
			continue
		case ages>>8 >= t.age:
			still |= rows & -rows
			continue
		}
		e := t.miss(r, 0)
		errors[out] = e
		all := e + codec.Tiny
		for word := 1; word < width; word++ {
			e = t.miss(&rings[at+word], word)
			errors[out+word], all = e, all|(e+codec.Tiny)
		}
		if uint64(all) >= 2*codec.Tiny {
			doubtful |= rows & -rows
		}
	}
	return still, rough, doubtful
}

// miss is the error of one word.
func (t *Trend) miss(r *ring, word int) int64 {
	base := r[t.atBase%16]
	return int64(int16(r[t.atNow%16]-base)) - t.slopes[word&(digestWords-1)].Further(int64(int16(base-r[t.atOlder%16])))
}

// holds returns those of some calm rows that a line does not suit.
func (t *Trend) holds(rows uint64, slots []Slot, errors []int64) (holds uint64) {
	d := &t.book.digest
	for ; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows)
		var words, base [digestWords]int64
		for word, row := 0, d.row(slots[i]); word < len(row); word++ {
			words[word] = int64(int16(row[word][t.atNow] - row[word][t.atBase]))
		}
		if !codec.LineWins(errors[i*d.width:], words[:d.width], base[:]) {
			holds |= rows & -rows
		}
	}
	return holds
}
