package wire

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// ErrMalformed reports a stream that ends early or holds a value out of bounds.
var ErrMalformed = errors.New("malformed data")

// Reader reads what a Writer wrote. It never panics: after the first fault
// every read gives zero, so a caller checks Err once at the end, and in loops.
type Reader struct {
	buf    []byte
	at     int
	failed bool
}

// NewReader reads from b.
func NewReader(b []byte) Reader { return Reader{buf: b} }

// Err is ErrMalformed after any fault.
func (r *Reader) Err() error {
	if r.failed {
		return ErrMalformed
	}
	return nil
}

// OK reports that there has been no fault.
func (r *Reader) OK() bool { return !r.failed }

// Fail marks the stream as malformed.
func (r *Reader) Fail() { r.failed, r.at = true, len(r.buf)*8 }

// Left is the number of unread bits.
func (r *Reader) Left() int { return len(r.buf)*8 - r.at }

// peek returns at least the next 56 bits, with zeros past the end.
func (r *Reader) peek() uint64 {
	rest := r.buf[r.at>>3:]
	if len(rest) >= 8 {
		return binary.LittleEndian.Uint64(rest) >> (r.at & 7)
	}
	var v uint64
	for i, b := range rest {
		v |= uint64(b) << (8 * i)
	}
	return v >> (r.at & 7)
}

// Bits reads n bits, for n up to 64.
func (r *Reader) Bits(n uint) uint64 {
	if int(n) > r.Left() {
		r.Fail()
		return 0
	}
	if n > 56 {
		low := r.Bits(32)
		return low | r.Bits(n-32)<<32
	}
	v := r.peek() & (1<<n - 1)
	r.at += int(n)
	return v
}

// Bool reads one bit.
func (r *Reader) Bool() bool { return r.Bits(1) == 1 }

// Uint reads what Writer.Uint wrote.
func (r *Reader) Uint() uint64 {
	n := uint(min(bits.TrailingZeros64(r.peek()), 48))
	r.Bits(n)
	for !r.Bool() {
		if n++; n > 64 || r.failed {
			r.Fail()
			return 0
		}
	}
	if n == 0 {
		return 0
	}
	return r.checked(1<<(n-1) | r.Bits(n-1))
}

// Int reads what Writer.Int wrote.
func (r *Reader) Int() int64 { return Unzigzag(r.Uint()) }

// Wide reads what Writer.Wide wrote.
func (r *Reader) Wide() uint64 {
	class := uint(r.Bits(2))
	if class < 3 {
		return r.Bits(4 * (class + 1))
	}
	n := uint(r.Bits(6)) + 13
	if n > 64 {
		r.Fail()
		return 0
	}
	return r.checked(1<<(n-1) | r.Bits(n-1))
}

// Delta reads what Writer.Delta wrote.
func (r *Reader) Delta() int64 {
	if !r.Bool() {
		return 0
	}
	return Unzigzag(r.checked(r.Wide() + 1))
}

// Within returns v, a value just read, and fails the stream if v exceeds limit.
func (r *Reader) Within(v uint64, limit int) int {
	if limit < 0 || v > uint64(limit) {
		r.Fail()
		return 0
	}
	return int(v)
}

// Raw fills dst with the next bytes.
func (r *Reader) Raw(dst []byte) {
	switch {
	case len(dst) > r.Left()/8:
		r.Fail()
		clear(dst)
	case r.at&7 == 0:
		r.at += 8 * copy(dst, r.buf[r.at>>3:])
	default:
		for ; len(dst) >= 8; dst = dst[7:] {
			binary.LittleEndian.PutUint64(dst, r.Bits(56))
		}
		for i := range dst {
			dst[i] = byte(r.Bits(8))
		}
	}
}

// String reads what Writer.String wrote, if it has at most limit bytes.
func (r *Reader) String(limit int) string {
	b := make([]byte, r.Within(r.Wide(), min(limit, r.Left()/8)))
	r.Raw(b)
	return string(b)
}

// Rest skips to the next whole byte and returns everything from there on.
func (r *Reader) Rest() []byte {
	rest := r.buf[(r.at+7)>>3:]
	r.at = len(r.buf) * 8
	return rest
}

func (r *Reader) checked(v uint64) uint64 {
	if r.failed {
		return 0
	}
	return v
}
