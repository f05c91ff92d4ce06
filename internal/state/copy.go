package state

import (
	"fmt"
	"reflect"
	"unsafe"
)

// copy makes *dst a deep copy of *src.
func (n *node) copy(dst, src unsafe.Pointer) {
	if n.flat {
		copy(memory(dst, n.size), memory(src, n.size))
		return
	}
	reflect.NewAt(n.typ, dst).Elem().Set(reflect.NewAt(n.typ, src).Elem())
	n.detach(dst)
}

// detach turns a shallow copy into a deep one. Tables become tables that no
// World holds, and events and commands become empty.
func (n *node) detach(p unsafe.Pointer) {
	if n.flat {
		return
	}
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			f.node.detach(unsafe.Add(p, f.offset))
		}
	case kindArray:
		for i := range n.length {
			n.elem.detach(n.item(p, i))
		}
	case kindSlice:
		old, count := n.items(p)
		data := n.remake(p, count)
		if size := uintptr(count) * n.elem.size; n.elem.flat {
			copy(memory(data, size), memory(old, size))
			return
		}
		for i := range count {
			n.elem.copy(n.item(data, i), n.item(old, i))
		}
	case kindBinary:
		data, err := n.marshaler(p).AppendBinary(nil)
		if err == nil {
			err = n.unmarshal(p, data)
		}
		if err != nil {
			panic(fmt.Sprintf("sametick: %s cannot be copied, since it does not marshal and unmarshal: %v", n.path, err))
		}
	case kindTable:
		slot := headerAt[tableHeader](n, p)
		if old := slot.held(); old != nil {
			slot.attach(old.clone(slot.newStore(n.elem)))
		}
	case kindEvents, kindCommands:
		n.zero(p)
	}
}

func (s *Store) clone(into *Store) *Store {
	into.space = s.space
	for i, m := range s.meta {
		if !m.removed {
			dst := into.add(Meta{ID: m.ID, Owner: m.Owner, Jumps: m.Jumps})
			s.row.copy(into.rows.at(dst), s.rows.at(i))
		}
	}
	return into
}

// Clone returns a deep copy of a State of the plan's type.
func Clone[S any](p *Plan, s *S) *S {
	clone := *s
	p.root.detach(unsafe.Pointer(&clone))
	return &clone
}
