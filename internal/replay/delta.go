package replay

import (
	"bytes"
	"encoding/binary"
)

// A delta treats a value as 8-byte words, and holds the differences of those
// that changed. A steady movement then repeats itself, and compresses well.

// word returns the word at a byte offset. Past the end are zeros.
func word(b []byte, at int) (v uint64) {
	if at+8 <= len(b) {
		return binary.LittleEndian.Uint64(b[at:])
	}
	for i := len(b) - 1; i >= at; i-- {
		v = v<<8 | uint64(b[i])
	}
	return v
}

func appendDelta(out, old, value []byte) []byte {
	const stride = 256 // bytes of a large value to pass over at once
	out = binary.AppendVarint(out, int64(len(value)-len(old)))
	old = old[:min(len(old), len(value))]
	for at, last := 0, -8; at < len(value); at += 8 {
		if at+stride <= len(old) && at%stride == 0 && bytes.Equal(old[at:at+stride], value[at:at+stride]) {
			at += stride - 8
		} else if d := word(value, at) - word(old, at); d != 0 {
			out, last = binary.AppendVarint(binary.AppendUvarint(out, uint64(at-last)/8), int64(d)), at
		}
	}
	return append(out, 0)
}

// applyDelta appends the new value to out, unless that would pass limit bytes.
func applyDelta(out, old []byte, c *cursor, limit int) []byte {
	growth := c.varint()
	if growth < -int64(len(old)) || growth > int64(limit-len(out)-len(old)) {
		c.fail()
		return out
	}
	start, size := len(out), len(old)+int(growth)
	out = append(append(out, old[:min(len(old), size)]...), make([]byte, max(growth, 0))...)
	value := out[start:]
	for at := -8; ; {
		step := int(c.upTo(uint64(size-1-at) / 8))
		if step == 0 {
			return out
		}
		at += 8 * step
		var changed [8]byte
		binary.LittleEndian.PutUint64(changed[:], word(value, at)+uint64(c.varint()))
		copy(value[at:], changed[:])
	}
}
