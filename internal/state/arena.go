package state

import (
	"cmp"
	"fmt"
	"unsafe"
)

// arena is the memory of the slices that were copied into a World. A field's
// old slice cannot be reused instead: the game may have pointed it anywhere.
type arena map[*node]*shelf

// shelf holds the elements of one slice field, for all rows.
type shelf struct {
	sliceHeader // len counts the elements given out
}

// reset takes back every slice.
func (a arena) reset() {
	for _, s := range a {
		s.len = 0
	}
}

// remake is node.remake with memory that may hold old values. A nil arena allocates.
func (a arena) remake(n *node, p unsafe.Pointer, count int) unsafe.Pointer {
	if a == nil || count == 0 {
		return n.remake(p, count)
	}
	s := a[n]
	if s == nil {
		s = new(shelf)
		a[n] = s
	}
	if count > s.cap-s.len {
		n.remake(unsafe.Pointer(&s.sliceHeader), 2*s.cap+count)
		s.len = 0
	}
	data := n.item(s.data, s.len)
	s.len += count
	*(*sliceHeader)(p) = sliceHeader{data, count, count}
	return data
}

// assign makes *dst a deep copy of *src, which holds no header. After an error
// the two still share no memory.
func (p *Plan) assign(n *node, dst, src unsafe.Pointer, a arena) (err error) {
	switch {
	case n.flat:
		copy(memory(dst, n.size), memory(src, n.size))
	case n.kind == kindString:
		*(*string)(dst) = *(*string)(src)
	case n.kind == kindStruct:
		for _, f := range n.fields {
			err = cmp.Or(err, p.assign(f.node, unsafe.Add(dst, f.offset), unsafe.Add(src, f.offset), a))
		}
	case n.kind == kindBinary:
		data, err := p.encode(0, n, src)
		if err != nil {
			n.zero(dst)
			return err
		}
		if err := n.unmarshal(dst, data[4:len(data):len(data)]); err != nil {
			return fmt.Errorf("%s: %w", n.path, err)
		}
	default:
		from, count := n.items(src)
		if n.kind == kindSlice {
			dst = a.remake(n, dst, count)
		}
		if size := uintptr(count) * n.elem.size; n.elem.flat {
			copy(memory(dst, size), memory(from, size))
			return nil
		}
		for i := range count {
			err = cmp.Or(err, p.assign(n.elem, n.item(dst, i), n.item(from, i), a))
		}
	}
	return err
}

func (p *Plan) assignParts(parts []part, dst, src unsafe.Pointer, a arena) (err error) {
	for _, t := range parts {
		err = cmp.Or(err, p.assign(t.node, t.in(dst), t.in(src), a))
	}
	return err
}
