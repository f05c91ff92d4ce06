package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/sametick/sametick/internal/wire"
)

// blob describes a field that travels as bytes: a string, a slice, a marshaler,
// or a large array or a chunk of one. The empty blob stands for the zero value.
//
// Numbers are little-endian at their full width, with eight bytes for an int
// and no padding, so that a change to one moves no other. A slice, and a string
// within a blob, start with a varint count, and a marshaler with four bytes of
// length. An array of numbers alone drops its trailing zeros.
type blob struct {
	offset uintptr
	node   *node
}

// encode returns the field's bytes, which may lie in scratch or in the field.
func (b *blob) encode(base unsafe.Pointer, scratch *[]byte) (string, error) {
	n, p := b.node, unsafe.Add(base, b.offset)
	switch {
	case n.kind == kindString:
		return *(*string)(p), n.checkLength(len(*(*string)(p)))
	case n.raw:
		return asString(trimZeros(memory(p, n.size))), nil
	case n.kind == kindSlice && (*sliceHeader)(p).len == 0:
		return "", nil
	}
	out, err := n.appendBytes((*scratch)[:0], p)
	if *scratch = out; n.flat {
		out = trimZeros(out)
	}
	if err == nil && len(out) > maxBlob {
		err = fmt.Errorf("%s: %d bytes are past the limit of %d; split the field", n.path, len(out), maxBlob)
	}
	return asString(out), err
}

func trimZeros(b []byte) []byte {
	var zeros [256]byte
	for len(b) >= len(zeros) && bytes.Equal(b[len(b)-len(zeros):], zeros[:]) {
		b = b[:len(b)-len(zeros)]
	}
	for len(b) >= 8 && binary.LittleEndian.Uint64(b[len(b)-8:]) == 0 {
		b = b[:len(b)-8]
	}
	return bytes.TrimRight(b, "\x00")
}

// decode sets the field, and leaves it alone if it already holds data.
func (b *blob) decode(base unsafe.Pointer, data string, scratch *[]byte) error {
	n, p := b.node, unsafe.Add(base, b.offset)
	switch {
	case n.kind == kindString && len(data) <= n.length:
		*(*string)(p) = data
		return nil
	case n.kind == kindString || int64(len(data)) > n.most:
		return fmt.Errorf("%s: %w", n.path, wire.ErrMalformed)
	case n.plain():
		dst := memory(p, n.size)
		clear(dst[copy(dst, data):])
		return nil
	case data == "":
		n.zero(p)
		return nil
	}
	if held, err := b.encode(base, scratch); err == nil && held == data {
		return nil
	}
	if *scratch = append((*scratch)[:0], data...); n.flat {
		*scratch = append(*scratch, make([]byte, int(n.least)-len(data))...)
	}
	rest, err := n.readBytes(*scratch, p)
	if err == nil && len(rest) > 0 {
		err = wire.ErrMalformed
	}
	if err != nil {
		return fmt.Errorf("%s: %w", n.path, err)
	}
	return nil
}

func (n *node) checkLength(length int) error {
	if length <= n.length {
		return nil
	}
	return fmt.Errorf("%s: a length of %d is past its max=%d; shorten it or raise the max", n.path, length, n.length)
}

// appendBytes gives the same bytes on every machine, even for a NaN.
func (n *node) appendBytes(out []byte, p unsafe.Pointer) ([]byte, error) {
	if n.flat {
		return n.packing().append(out, p, 1), nil
	}
	var err error
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			if out, err = f.node.appendBytes(out, unsafe.Add(p, f.offset)); err != nil {
				break
			}
		}
	case kindArray, kindSlice:
		data, count := n.items(p)
		if n.kind == kindSlice {
			out, err = binary.AppendUvarint(out, uint64(count)), n.checkLength(count)
		}
		if n.elem.flat {
			return n.elem.packing().append(out, data, count), err
		}
		for i := 0; i < count && err == nil; i++ {
			out, err = n.elem.appendBytes(out, n.item(data, i))
		}
	case kindString:
		s := *(*string)(p)
		out, err = append(binary.AppendUvarint(out, uint64(len(s))), s...), n.checkLength(len(s))
	case kindBinary:
		start := len(out) + 4
		grown, err := n.marshaler(p).AppendBinary(append(out, 0, 0, 0, 0))
		if err != nil {
			return out, fmt.Errorf("%s: AppendBinary: %w", n.path, err)
		}
		if len(grown) < start {
			return out, fmt.Errorf("%s: AppendBinary dropped the bytes that it was given; append to them", n.path)
		}
		binary.LittleEndian.PutUint32(grown[start-4:], uint32(len(grown)-start))
		return grown, n.checkLength(len(grown) - start)
	}
	return out, err
}

func (n *node) readBytes(in []byte, p unsafe.Pointer) ([]byte, error) {
	if int64(len(in)) < n.least {
		return nil, wire.ErrMalformed
	}
	if n.plain() {
		return in[copy(memory(p, n.size), in):], nil
	}
	var err error
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			if in, err = f.node.readBytes(in, unsafe.Add(p, f.offset)); err != nil {
				break
			}
		}
	case kindArray:
		for i := 0; i < n.length && err == nil; i++ {
			in, err = n.elem.readBytes(in, n.item(p, i))
		}
	case kindString, kindSlice:
		return n.readCounted(in, p)
	case kindBinary:
		if uint64(binary.LittleEndian.Uint32(in)) > uint64(min(len(in)-4, n.length)) {
			return nil, wire.ErrMalformed
		}
		end := 4 + int(binary.LittleEndian.Uint32(in))
		return in[end:], n.unmarshal(p, in[4:end:end])
	default:
		var v [8]byte
		if copy(v[:], in[:n.least]); n.kind == kindBool && v[0] > 1 {
			return nil, wire.ErrMalformed
		}
		n.word.store(p, int64(binary.LittleEndian.Uint64(v[:])))
		in = in[n.least:]
	}
	return in, err
}

func (n *node) readCounted(in []byte, p unsafe.Pointer) ([]byte, error) {
	count, width := binary.Uvarint(in)
	if width <= 0 || count > uint64(n.length) {
		return nil, wire.ErrMalformed
	}
	in = in[width:]
	each := int64(1)
	if n.kind == kindSlice {
		each = n.elem.least
	}
	// Memory is taken only for elements whose bytes are there.
	if int64(count)*each > int64(len(in)) {
		return nil, wire.ErrMalformed
	}
	if n.kind == kindString {
		*(*string)(p) = string(in[:count])
		return in[count:], nil
	}
	data := n.remake(p, int(count))
	if n.elem.plain() || each == 0 {
		return in[copy(memory(data, uintptr(int64(count)*each)), in):], nil
	}
	var err error
	for i := 0; i < int(count) && err == nil; i++ {
		in, err = n.elem.readBytes(in, n.item(data, i))
	}
	return in, err
}
