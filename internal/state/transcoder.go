package state

import (
	"fmt"
	"slices"
)

// Transcoder carries values between the bytes that an outline describes and
// the memory of a game's type, matching their fields by name.
type Transcoder struct {
	// Field is the game's Table, Events or Commands of the outline's name, if it still has one.
	Field *Field
	// Err says why the game's type cannot take the outline's values.
	Err error

	legs    []leg
	scratch []byte
}

// Transcoders has one for each type of an Outline, in its order.
type Transcoders struct {
	Constants, Globals, Input *Transcoder
	Tables, Events, Commands  []*Transcoder
}

// leg carries one part of a value. Without a node, it skips that part.
type leg struct {
	outline *outline
	node    *node
	offset  uintptr
	run     int   // if not zero, so many bytes are the same in memory as encoded
	bools   bool  // and each of them is a bool
	each    []leg // for the elements of a list
}

// For matches the outline to a plan.
func (o *Outline) For(p *Plan) Transcoders {
	each := func(list []namedOutline, fields []*Field) (all []*Transcoder) {
		for _, named := range list {
			t := new(Transcoder)
			if i := slices.IndexFunc(fields, func(f *Field) bool { return f.Name == named.name }); i >= 0 {
				t = newTranscoder(named.outline, fields[i].node.elem)
				t.Field = fields[i]
			}
			all = append(all, t)
		}
		return all
	}
	return Transcoders{
		Constants: newTranscoder(o.constants, p.root), Globals: newTranscoder(o.globals, p.root),
		Input:  newTranscoder(o.input, p.Input.root),
		Tables: each(o.tables, p.Tables), Events: each(o.events, p.Events), Commands: each(o.commands, p.Commands),
	}
}

func newTranscoder(o *outline, n *node) *Transcoder {
	t := new(Transcoder)
	t.legs = t.compile(nil, o, n, 0)
	return t
}

func (t *Transcoder) compile(legs []leg, o *outline, n *node, offset uintptr) []leg {
	m := leg{outline: o, node: n, offset: offset}
	switch {
	case o.size == 0:
		return legs
	case n == nil:
	case !accepts(n.kind, o.tag):
		t.Err = fmt.Errorf("%s: the replay holds another kind of value here; give the new field a new name", n.path)
	case o.tag == savedStruct:
		for _, f := range o.fields {
			var into field
			if i := slices.IndexFunc(n.fields, func(g field) bool { return g.name == f.name }); i >= 0 {
				into = n.fields[i]
			}
			legs = t.compile(legs, f.outline, into.node, offset+into.offset)
		}
		return legs
	case o.tag == savedList:
		m.each = t.compile(nil, o.elem, n.elem, 0)
		if n.kind == kindArray && o.count == n.length && m.dense() {
			m.run, m.bools = o.size, m.each[0].bools
		}
	case n.kind.scalar() && n.raw && scalarTag(n.kind) == o.tag && int(n.size) == o.count:
		m.run, m.bools = o.count, n.kind == kindBool
	}
	if last := len(legs) - 1; last >= 0 && m.run > 0 {
		if before := &legs[last]; before.run > 0 && before.bools == m.bools && before.offset+uintptr(before.run) == offset {
			before.run += m.run
			return legs
		}
	}
	return append(legs, m)
}

// dense reports that a list's elements lie in memory just as they are encoded.
func (m *leg) dense() bool {
	return len(m.each) == 1 && m.each[0].run > 0 && m.each[0].run == int(m.node.elem.size)
}
