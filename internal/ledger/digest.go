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
	calmStep = 1 << 15 / (digestTicks + 1)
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

// start gives a row its first entry.
func (d *digest) start(slot Slot, e Entry, tick uint64) {
	row := d.row(slot)
	for i := range row {
		row[i][ringPlace(tick)] = uint16(e[1+i])
	}
	row[0][digestTicks] = 0
}

// enter takes a page whose picked rows have been packed for a tick, and the page
// of the tick before. It completes their entries, and reports whether any differs.
func (d *digest) enter(rings []ring, picks []state.Pick, meta []state.Meta, page, last []int64, tick uint64) bool {
	width, place, anything := d.width, ringPlace(tick), int64(0)
	last = last[:len(page)]
	for _, p := range picks {
		at, first := int(p.Place)*(width+2), int(p.Place)*width
		heading := headingWord(&meta[p.Index])
		changes, steps := heading^last[at], int64(0)
		if page[at] = heading; changes != 0 {
			steps = -1
		}
		for i := 1; i <= width; i++ {
			v := page[at+i]
			step := v - last[at+i]
			rings[first+i-1][place%16], changes, steps = uint16(v), changes|step, steps|(step+calmStep)
		}
		ages := &rings[first][digestTicks]
		calm, still := min(*ages&0xff+1, digestTicks-1), uint16(0)
		if uint64(steps) >= 2*calmStep {
			calm = 0
		}
		if anything |= changes; changes != 0 {
			page[at+width+1] = int64(tick)
		} else {
			still = min(*ages>>8+1, digestTicks)
		}
		*ages = still<<8 | calm
	}
	return anything != 0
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
	// Of the rows in hand: those that have not changed, those that are too rough
	// for the digest, and those with an error that is not tiny.
	still, rough, doubtful uint64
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
		if t.still, t.rough, t.doubtful = 0, 0, 0; b.digest.width == 2 {
			t.predictPairs(rows, slots, errors)
		} else {
			t.predictCalm(rows, slots, errors)
		}
		changed, rows = rows&^(t.still|t.rough), t.rough
		lines = changed &^ t.holds(t.doubtful, slots, errors)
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

// predictCalm is the innermost loop of a host.
func (t *Trend) predictCalm(rows uint64, slots []Slot, errors []int64) {
	rings, width := t.book.digest.rings, t.book.digest.width
	for ; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows)
		row, out, all := rings[int(slots[i])*width:][:width], errors[i*width:][:width], int64(0)
		for word := range row {
			out[word] = t.miss(&row[word], word)
			all |= out[word] + codec.Tiny
		}
		t.sort(rows&-rows, row[0][digestTicks], all)
	}
}

// predictPairs is predictCalm for rows of two words, with half the instructions.
func (t *Trend) predictPairs(rows uint64, slots []Slot, errors []int64) {
	for ; rows != 0; rows &= rows - 1 {
		i := bits.TrailingZeros64(rows)
		rings, at := t.book.digest.rings, 2*int(slots[i])
		y := t.miss(&rings[at+1], 1)
		errors[2*i+1] = y
		first := &rings[at]
		x := t.miss(first, 0)
		errors[2*i] = x
		t.sort(rows&-rows, first[digestTicks], (x+codec.Tiny)|(y+codec.Tiny))
	}
}

// sort notes a row that is out of the ordinary, given its errors with Tiny added, all ORed.
func (t *Trend) sort(row uint64, ages uint16, all int64) {
	switch {
	case ages&0xff < t.span:
		t.rough |= row
	case ages>>8 >= t.age:
		t.still |= row
	case uint64(all) >= 2*codec.Tiny:
		t.doubtful |= row
	}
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
