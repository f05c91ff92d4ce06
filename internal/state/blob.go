package state

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unsafe"

	"github.com/sametick/sametick/internal/wire"
)

// blob describes a field that travels as bytes: a string, a slice, a large
// array or a marshaler. The empty blob stands for the field's zero value.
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
	*scratch = out
	if err == nil && len(out) > MaxBlob {
		err = fmt.Errorf("%s: %d bytes are past the limit of %d; split the field", n.path, len(out), MaxBlob)
	}
	return asString(out), err
}

func trimZeros(b []byte) []byte {
	for len(b) >= 8 && binary.LittleEndian.Uint64(b[len(b)-8:]) == 0 {
		b = b[:len(b)-8]
	}
	return bytes.TrimRight(b, "\x00")
}

// limit is the most bytes that the blob can have.
func (b *blob) limit() int { return min(b.node.maxBytes(), MaxBlob) }

func (n *node) maxBytes() int {
	total := binary.MaxVarintLen64
	switch n.kind {
	case kindString, kindBinary:
		total += n.length
	case kindArray, kindSlice:
		total += int(min(int64(n.length)*int64(n.elem.maxBytes()), MaxBlob))
	case kindStruct:
		for _, f := range n.fields {
			total += f.node.maxBytes()
		}
	}
	return min(total, MaxBlob)
}

// decode sets the field, and leaves it alone if it already holds data.
func (b *blob) decode(base unsafe.Pointer, data string, scratch *[]byte) error {
	n, p := b.node, unsafe.Add(base, b.offset)
	switch {
	case n.kind == kindString && len(data) <= n.length:
		*(*string)(p) = data
		return nil
	case n.raw && len(data) <= int(n.size):
		dst := memory(p, n.size)
		clear(dst[copy(dst, data):])
		return nil
	case n.kind == kindString || n.raw:
		return fmt.Errorf("%s: %w", n.path, wire.ErrMalformed)
	case data == "":
		n.zero(p)
		return nil
	}
	if held, err := b.encode(base, scratch); err == nil && held == data {
		return nil
	}
	*scratch = append((*scratch)[:0], data...)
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

func (n *node) appendBytes(out []byte, p unsafe.Pointer) ([]byte, error) {
	if n.raw {
		return append(out, memory(p, n.size)...), nil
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
		if n.elem.raw {
			return append(out, memory(data, uintptr(count)*n.elem.size)...), err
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
	default:
		out = binary.AppendVarint(out, n.word.load(p))
	}
	return out, err
}

func (n *node) readBytes(in []byte, p unsafe.Pointer) ([]byte, error) {
	if n.raw {
		if len(in) < int(n.size) {
			return nil, wire.ErrMalformed
		}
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
		if len(in) < 4 || uint64(binary.LittleEndian.Uint32(in)) > uint64(min(len(in)-4, n.length)) {
			return nil, wire.ErrMalformed
		}
		end := 4 + int(binary.LittleEndian.Uint32(in))
		return in[end:], n.marshaler(p).UnmarshalBinary(in[4:end:end])
	default:
		v, width := binary.Varint(in)
		if width <= 0 {
			return nil, wire.ErrMalformed
		}
		n.word.store(p, v)
		in = in[width:]
	}
	return in, err
}

func (n *node) readCounted(in []byte, p unsafe.Pointer) ([]byte, error) {
	count, width := binary.Uvarint(in)
	if width <= 0 || count > uint64(n.length) {
		return nil, wire.ErrMalformed
	}
	in = in[width:]
	if count > uint64(len(in)) && (n.kind == kindString || n.elem.size > 0) {
		return nil, wire.ErrMalformed
	}
	if n.kind == kindString {
		*(*string)(p) = string(in[:count])
		return in[count:], nil
	}
	data := n.remake(p, int(count))
	var err error
	for i := 0; i < int(count) && err == nil; i++ {
		in, err = n.elem.readBytes(in, n.item(data, i))
	}
	return in, err
}
