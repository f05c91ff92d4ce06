package wire

import "math/bits"

// lessonSize is how many of one call's numbers the odds learn from. The rest
// would add little, and take twice as long.
const lessonSize = 128

// Ints is Int for each of values, with each of odds in turn, and much quicker.
func (e *Encoder) Ints(odds []*Odds, values []int64) {
	column := 0
	for i := 0; i < len(values); i++ {
		if !e.Learn || i >= lessonSize {
			n, next := e.smallInts(odds, column, values[i:])
			if i, column = i+n, next; e.heldBits > heldLimit {
				e.Plain()
			}
			if i == len(values) {
				return
			}
		}
		learn := e.Learn
		e.Learn = learn && i < lessonSize
		e.Int(odds[column], values[i])
		if e.Learn, column = learn, column+1; column == len(odds) {
			column = 0
		}
	}
}

// smallInts codes values until one needs more than arithmetic, and returns how
// many it did. With no call in it, the coder's state stays in registers.
func (e *Encoder) smallInts(odds []*Odds, column int, values []int64) (done, next int) {
	low, size, held, heldBits := e.low, e.size, e.held, e.heldBits
	for ; done < len(values); done++ {
		v := uint64(values[done] + 128)
		if v >= uint64(len(smallInt)) || heldBits > heldLimit {
			break
		}
		code := &smallInt[v]
		start, part := odds[column].span(uint(code.class))
		unit := size >> oddsBits
		sum, carry := bits.Add64(low, unit*start, 0)
		if part *= unit; carry != 0 || part < 1<<32 {
			break
		}
		low, size = sum, part
		held |= uint64(code.plain) << (heldBits & 63)
		heldBits += uint(code.width)
		if column++; column == len(odds) {
			column = 0
		}
	}
	e.low, e.size, e.held, e.heldBits = low, size, held, heldBits
	return done, column
}

// Ints fills values with what Encoder.Ints wrote.
func (d *Decoder) Ints(odds []*Odds, values []int64) {
	learn, column := d.Learn, 0
	for i := range values {
		d.Learn = learn && i < lessonSize
		if values[i], column = d.Int(odds[column]), column+1; column == len(odds) {
			column = 0
		}
	}
	d.Learn = learn
}
