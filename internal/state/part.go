package state

import (
	"bytes"
	"slices"
	"unsafe"
)

// part is a piece of a row or of the globals that is compared, hashed and
// patched as one: a field, or a chunk of a large one. It is flat, or else holds
// no Table, Events or Commands. Every machine cuts a type into the same parts.
type part blob

func (t part) in(base unsafe.Pointer) unsafe.Pointer { return unsafe.Add(base, t.offset) }

// parts lists the fields under n that are const, or those that are not.
func (n *node) parts(list []part, offset uintptr, constant bool) []part {
	whole := n.holds&headerKinds == 0 && (n.constant || !n.hasConstant())
	switch {
	case n.kind.header() || n.least == 0 && whole:
	case n.kind == kindStruct && (!whole || !n.flat):
		for _, f := range n.fields {
			list = f.node.parts(list, offset+f.offset, constant)
		}
	case !whole:
		for i := range n.length {
			list = n.elem.parts(list, offset+uintptr(i)*n.elem.size, constant)
		}
	case n.constant != constant:
	case n.flat:
		for _, b := range n.chunks(offset) {
			list = append(list, part(b))
		}
	default:
		list = append(list, part{offset, n})
	}
	return list
}

func (n *node) hasConstant() bool {
	return n.constant || n.kind == kindArray && n.elem.hasConstant() ||
		slices.ContainsFunc(n.fields, func(f field) bool { return f.node.hasConstant() })
}

// identical reports that count values of n are surely equal, from their own memory alone.
func (n *node) identical(a, b unsafe.Pointer, count int) bool {
	size := n.size * uintptr(count)
	return !n.deep && bytes.Equal(memory(a, size), memory(b, size))
}

// same reports whether two values have one encoding.
func (p *Plan) same(n *node, a, b unsafe.Pointer) bool {
	if identical := n.identical(a, b, 1); identical || n.verbatim() {
		return identical
	}
	x, errA := p.encode(0, n, a)
	y, errB := p.encode(1, n, b)
	return errA == nil && errB == nil && bytes.Equal(x, y)
}

func (p *Plan) sameParts(parts []part, a, b unsafe.Pointer) bool {
	for _, t := range parts {
		if !p.same(t.node, t.in(a), t.in(b)) {
			return false
		}
	}
	return true
}

// encode returns a value's bytes in one of the plan's two scratch buffers.
func (p *Plan) encode(buffer int, n *node, v unsafe.Pointer) (data []byte, err error) {
	p.scratch[buffer], err = n.appendBytes(p.scratch[buffer][:0], v)
	return p.scratch[buffer], err
}
