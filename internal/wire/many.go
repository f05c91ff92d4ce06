package wire

import "encoding/binary"

// lessonSize is how many of one call's numbers the odds learn from. The rest
// would add little, and take twice as long.
const lessonSize = 64

// Ints is Int for each of values, with each of odds in turn, and much quicker.
func (e *Encoder) Ints(odds []*Odds, values []int64) {
	learn := e.Learn
	for done, column := 0, 0; done < len(values); {
		if e.Learn = learn && done < lessonSize; !e.Learn {
			e.Plain()
			n, next := e.smallInts(odds, column, values[done:])
			if done, column = done+n, next; n > 0 {
				continue
			}
		}
		e.Int(odds[column], values[done])
		done, column = done+1, (column+1)%len(odds)
	}
	e.Learn = learn
}

// EachInt is Ints for a caller who hears of each value as it has been written.
func (e *Encoder) EachInt(odds []*Odds, values []int64, written func(column int)) {
	learn := e.Learn
	for i, v := range values {
		e.Learn = learn && i < lessonSize
		e.Int(odds[i%len(odds)], v)
		written(i % len(odds))
	}
	e.Learn = learn
}

// smallInts codes values until one is large or needs more memory, and returns how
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
		if part *= unit; part < 1<<32 && len(e.coded) == cap(e.coded) {
			break
		}
		start *= unit
		if low, size = low+start, part; low < start {
			e.carry()
		}
		if size < 1<<32 {
			e.coded = e.coded[:len(e.coded)+1]
			e.coded[len(e.coded)-1] = uint32(low >> 32)
			low, size = low<<32, size<<32
		}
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
	learn := d.Learn
	for done, column := 0, 0; done < len(values); {
		if d.Learn = learn && done < lessonSize; !d.Learn {
			n, next := d.smallInts(odds, column, values[done:])
			if done, column = done+n, next; n > 0 {
				continue
			}
		}
		values[done] = d.Int(odds[column])
		done, column = done+1, (column+1)%len(odds)
	}
	d.Learn = learn
}

// smallInts is the Encoder's, in reverse. It stops when it has used a word of plain bits.
func (d *Decoder) smallInts(odds []*Odds, column int, values []int64) (done, next int) {
	point, size, held := d.point, d.size, d.Plain.peek()
	used, limit := uint(0), uint(min(d.Plain.Left(), 56))
	for ; done < len(values); done++ {
		o, unit := odds[column], size>>oddsBits
		class := o.find(min(point/unit, 1<<oddsBits-1)) % symbols
		width := intBits[class]
		if used+width > limit || len(d.unread) < 4 {
			break
		}
		start, part := o.span(class)
		if point, size = point-unit*start, unit*part; size < 1<<32 {
			rest := len(d.unread) - 4
			point, size = point<<32|uint64(binary.LittleEndian.Uint32(d.unread[rest:])), size<<32
			d.unread = d.unread[:rest]
		}
		plain := held >> (used & 63) & (1<<(width&63) - 1)
		values[done], used = int64(((classStart[class]+plain>>1)^-(plain&1))+plain&1), used+width
		if column++; column == len(odds) {
			column = 0
		}
	}
	d.point, d.size, d.Plain.at = point, size, d.Plain.at+int(used)
	return done, column
}

// intBits is how many plain bits Int adds to each class, or too many for the last.
var intBits = func() (table [symbols]uint) {
	for class := range uint(symbols) {
		table[class] = classBits[class] + min(class, 1)
	}
	table[openClass] = 64
	return table
}()
