package wire

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// heldLimit leaves room in a word for the plain bits of one more number.
const heldLimit = 42

// Encoder adds range coding to a bit stream. The plain bits run from the start
// of the message and the coded bytes back from its end, so neither needs a length.
type Encoder struct {
	// Learn has the Odds follow the symbols. The Decoder must do the same.
	Learn bool

	plain    Writer
	held     uint64 // plain bits that are not yet in it
	heldBits uint

	low, size uint64
	coded     []uint32
}

// Reset empties the message, and keeps the memory.
func (e *Encoder) Reset() {
	e.plain.Reset()
	e.held, e.heldBits, e.low, e.size, e.coded = 0, 0, 0, math.MaxUint64, e.coded[:0]
}

// Plain returns the plain bits' stream, which may be written until the next symbol.
func (e *Encoder) Plain() *Writer {
	e.plain.Bits(e.held, e.heldBits)
	e.held, e.heldBits = 0, 0
	return &e.plain
}

// Len is the number of bits so far, to within two bytes.
func (e *Encoder) Len() int {
	return e.plain.Len() + int(e.heldBits) + 32*len(e.coded) + bits.LeadingZeros64(e.size)
}

// Information is the number of bits so far, with the fractions that symbols take.
func (e *Encoder) Information() float64 {
	return float64(e.plain.Len()+int(e.heldBits)+32*len(e.coded)+64) - math.Log2(float64(e.size))
}

// Symbol writes a number from 0 to 15.
func (e *Encoder) Symbol(o *Odds, symbol uint) {
	start, size := o.span(symbol)
	unit := e.size >> oddsBits
	low, carry := bits.Add64(e.low, unit*start, 0)
	if e.low, e.size = low, unit*size; carry != 0 {
		e.carry()
	}
	if e.size < 1<<32 {
		e.coded = append(e.coded, uint32(low>>32))
		e.low, e.size = low<<32, e.size<<32
	}
	if e.Learn {
		o.learn(symbol)
	}
}

func (e *Encoder) carry() {
	for i := len(e.coded) - 1; i >= 0; i-- {
		if e.coded[i]++; e.coded[i] != 0 {
			return
		}
	}
}

// Uint writes a number whose size the odds learn.
func (e *Encoder) Uint(o *Odds, v uint64) { e.number(o, v, 0, 0) }

// Int is Uint for a number that is as likely to have either sign.
func (e *Encoder) Int(o *Odds, v int64) {
	sign := v >> 63
	e.number(o, uint64((v^sign)-sign), uint64(sign)&1, uint(uint64(v|-v)>>63))
}

func (e *Encoder) number(o *Odds, v, sign uint64, signBits uint) {
	var class uint
	if v < uint64(len(smallClass)) {
		class = uint(smallClass[v]) % symbols
	} else if class = largeClass(v) % symbols; class == openClass {
		e.Symbol(o, class)
		w, length := e.Plain(), uint(bits.Len64(v))
		w.Bits(sign|uint64(length-1)<<signBits, signBits+6)
		w.Bits(v, length-1)
		return
	}
	e.Symbol(o, class)
	e.held |= (sign | (v-classStart[class])<<(signBits&1)) << (e.heldBits & 63)
	if e.heldBits += signBits + classBits[class]; e.heldBits > heldLimit {
		e.Plain()
	}
}

// Finish ends the message and returns it. It lasts until Reset.
func (e *Encoder) Finish() []byte {
	w := e.Plain()
	w.Bits(0, uint(-w.Len()&7))
	// The fewest bytes that lie within the range, whatever is read after them.
	for n := 1; ; n++ {
		rest := uint64(math.MaxUint64) >> (8 * n)
		if up := -e.low & rest; up < e.size && rest < e.size-up {
			low, carry := bits.Add64(e.low, up, 0)
			if carry != 0 {
				e.carry()
			}
			w.Bits(low>>(64-8*n), uint(8*n))
			break
		}
	}
	for i := len(e.coded) - 1; i >= 0; i-- {
		w.buf = binary.LittleEndian.AppendUint32(w.buf, e.coded[i])
	}
	return w.buf
}

// Decoder reads what an Encoder wrote. Any bytes decode to some symbols, so the
// caller bounds how many it reads.
type Decoder struct {
	Plain Reader
	Learn bool

	point, size uint64
	unread      []byte
}

// NewDecoder reads from b.
func NewDecoder(b []byte) Decoder {
	d := Decoder{Plain: NewReader(b), size: math.MaxUint64, unread: b}
	d.point = d.next()<<32 | d.next()
	return d
}

func (d *Decoder) next() uint64 {
	if n := len(d.unread) - 4; n >= 0 {
		v := binary.LittleEndian.Uint32(d.unread[n:])
		d.unread = d.unread[:n]
		return uint64(v)
	}
	var last [4]byte
	copy(last[4-len(d.unread):], d.unread)
	d.unread = nil
	return uint64(binary.LittleEndian.Uint32(last[:]))
}

// Symbol reads what Encoder.Symbol wrote.
func (d *Decoder) Symbol(o *Odds) uint {
	unit := d.size >> oddsBits
	symbol := o.find(min(d.point/unit, 1<<oddsBits-1))
	start, size := o.span(symbol)
	if d.point, d.size = d.point-unit*start, unit*size; d.size < 1<<32 {
		d.point, d.size = d.point<<32|d.next(), d.size<<32
	}
	if d.Learn {
		o.learn(symbol)
	}
	return symbol
}

// Uint reads what Encoder.Uint wrote.
func (d *Decoder) Uint(o *Odds) uint64 {
	class := d.Symbol(o) % symbols
	if class == openClass {
		return d.open()
	}
	return classStart[class] + d.Plain.Bits(classBits[class])
}

// Int reads what Encoder.Int wrote.
func (d *Decoder) Int(o *Odds) int64 {
	class := d.Symbol(o) % symbols
	var sign, v uint64
	if class == openClass {
		sign, v = d.Plain.Bits(1), d.open()
	} else {
		rest := d.Plain.Bits(classBits[class] + min(class, 1))
		sign, v = rest&1, classStart[class]+rest>>1
	}
	return int64((v ^ -sign) + sign)
}

func (d *Decoder) open() uint64 {
	n := uint(d.Plain.Bits(6))
	return 1<<n | d.Plain.Bits(n)
}
