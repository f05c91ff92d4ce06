// Package wire reads and writes bit streams, least significant bit first. Its
// Encoder and Decoder add a range coder, whose Odds learn as they go.
package wire

import (
	"encoding/binary"
	"math/bits"
)

// Writer builds a bit stream. The zero value is empty and ready, and Reset
// keeps the memory.
type Writer struct {
	buf  []byte // whole bytes written so far
	tail uint64 // bits not yet in buf
	used uint   // how many, always under 8 between calls
}

// Reset empties the stream.
func (w *Writer) Reset() { w.buf, w.tail, w.used = w.buf[:0], 0, 0 }

// Len is the number of bits written.
func (w *Writer) Len() int { return len(w.buf)*8 + int(w.used) }

// Bytes returns the stream padded with zero bits. It lasts until the next write.
func (w *Writer) Bytes() []byte {
	if w.used == 0 {
		return w.buf
	}
	w.buf = append(w.buf, byte(w.tail))
	padded := w.buf
	w.buf = w.buf[:len(w.buf)-1]
	return padded
}

// Bits writes the low n bits of v, for n up to 64.
func (w *Writer) Bits(v uint64, n uint) {
	if n > 56 {
		w.Bits(v, 32)
		v, n = v>>32, n-32
	}
	w.tail |= (v & (1<<n - 1)) << w.used
	if w.used += n; w.used >= 8 {
		// Storing all eight bytes and keeping the whole ones beats a loop.
		whole := w.used / 8
		w.buf = binary.LittleEndian.AppendUint64(w.buf, w.tail)[:len(w.buf)+int(whole)]
		w.tail, w.used = w.tail>>(8*whole), w.used%8
	}
}

// Bool writes one bit, and returns it so that a caller can branch on it.
func (w *Writer) Bool(b bool) bool {
	var v uint64
	if b {
		v = 1
	}
	w.Bits(v, 1)
	return b
}

// Uint writes v as its length in unary and then its bits. Zero takes one bit.
func (w *Writer) Uint(v uint64) {
	n := uint(bits.Len64(v))
	w.Bits(0, n)
	w.Bits(1, 1)
	if n > 1 {
		w.Bits(v, n-1)
	}
}

// Int writes v like Uint, with small magnitudes of either sign short.
func (w *Writer) Int(v int64) { w.Uint(Zigzag(v)) }

// Wide writes a number that is seldom tiny: it takes 6, 10 or 14 bits below
// 2^4, 2^8 and 2^12, and 7 bits more than its length above that.
func (w *Writer) Wide(v uint64) {
	n := uint(bits.Len64(v))
	if n <= 12 {
		class := (max(n, 1) - 1) / 4
		w.Bits(uint64(class)|v<<2, 2+4*(class+1))
		return
	}
	w.Bits(3|uint64(n-13)<<2, 8)
	w.Bits(v, n-1)
}

// Delta writes a difference: one bit for none, and a Wide number otherwise.
func (w *Writer) Delta(d int64) {
	if w.Bool(d != 0) {
		w.Wide(Zigzag(d) - 1)
	}
}

// Raw writes bytes with no length before them.
func Raw[B ~string | ~[]byte](w *Writer, b B) {
	if w.used == 0 {
		w.buf = append(w.buf, b...)
		return
	}
	for ; len(b) >= 8; b = b[7:] {
		w.Bits(binary.LittleEndian.Uint64([]byte(b[:8])), 56)
	}
	for i := range len(b) {
		w.Bits(uint64(b[i]), 8)
	}
}

// String writes a length and then the bytes.
func (w *Writer) String(s string) {
	w.Wide(uint64(len(s)))
	Raw(w, s)
}

// Copy writes n bits of the stream src, starting at its bit from.
func (w *Writer) Copy(src []byte, from, n int) {
	r := Reader{buf: src, at: from}
	for ; n > 0; n -= 56 {
		part := uint(min(n, 56))
		w.Bits(r.Bits(part), part)
	}
}

// Zigzag numbers 0, -1, 1, -2 and so on from zero, so that a small v of either sign is short.
func Zigzag(v int64) uint64 { return uint64(v<<1) ^ uint64(v>>63) }

// Unzigzag undoes Zigzag.
func Unzigzag(v uint64) int64 { return int64(v>>1) ^ -int64(v&1) }
