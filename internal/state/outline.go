package state

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math/bits"
	"slices"
)

// Limits on an outline that is read from a file.
const (
	maxOutlineDepth = 64
	maxOutlineTypes = 1 << 16
	maxOutlineSize  = 1 << 30 // bytes in a value of one type
)

var errOutline = errors.New("the description of the game's types is malformed or too large")

// outline is a type as a replay knows it: names and widths, and nothing that
// needs the game. docs/formats.md gives its encoding, and that of its values.
type outline struct {
	tag    uint64 // as in a save
	count  int    // a number's bytes or an array's elements; zero for a slice
	elem   *outline
	fields []namedOutline
	size   int // of every value, or varies
}

const varies = -1

type namedOutline struct {
	name string
	*outline
}

// Outline describes all of a game's types.
type Outline struct {
	constants, globals, input *outline
	tables, events, commands  []namedOutline
}

// Outline describes the plan's types.
func (p *Plan) Outline() *Outline {
	all := func(*node) bool { return true }
	each := func(fields []*Field) (list []namedOutline) {
		for _, f := range fields {
			list = append(list, namedOutline{f.Name, outlineOf(f.node.elem, all)})
		}
		return list
	}
	return &Outline{
		constants: outlineOf(p.root, func(n *node) bool { return n.constant }),
		globals:   outlineOf(p.root, func(n *node) bool { return !n.constant }),
		input:     outlineOf(p.Input.root, all),
		tables:    each(p.Tables), events: each(p.Events), commands: each(p.Commands),
	}
}

// outlineOf describes the leaves of n that it is told to keep. With none, it is an empty struct.
func outlineOf(n *node, keep func(*node) bool) *outline {
	o := &outline{tag: savedStruct}
	switch {
	case n.kind == kindStruct:
		for _, f := range n.fields {
			if inner := outlineOf(f.node, keep); inner.size != 0 {
				o.fields = append(o.fields, namedOutline{f.name, inner})
			}
		}
		// Patches work on 8-byte words, so wide numbers go first, and what can shift its neighbours last.
		slices.SortStableFunc(o.fields, func(a, b namedOutline) int { return cmp.Compare(b.alignment(), a.alignment()) })
	case n.kind == kindArray:
		if elem := outlineOf(n.elem, keep); elem.size != 0 && n.length > 0 {
			o.tag, o.count, o.elem = savedList, n.length, elem
		}
	case n.kind.header() || !keep(n):
	case n.kind == kindSlice:
		o.tag, o.elem = savedList, outlineOf(n.elem, func(*node) bool { return true })
	case n.kind.scalar():
		o.tag, o.count = scalarTag(n.kind), int(n.least)
	default:
		o.tag = savedBytes
	}
	o.measure()
	return o
}

func scalarTag(k kind) uint64 {
	return [...]uint64{
		kindBool: savedBool, kindInt: savedInt, kindUint: savedUint, kindPlayer: savedUint,
		kindEntity: savedEntity, kindFixed: savedFixed, kindFloat: savedFloat,
	}[k]
}

func (o *outline) alignment() int {
	if o.size == varies {
		return varies
	}
	return min(bits.TrailingZeros(uint(o.size)), 3)
}

// measure sets the size from the parts' sizes, and reports whether it is within the limit.
func (o *outline) measure() bool {
	size := int64(o.count)
	switch {
	case o.tag == savedBytes, o.tag == savedList && (o.count == 0 || o.elem.size == varies):
		size = varies
	case o.tag == savedList:
		size *= int64(o.elem.size)
	case slices.ContainsFunc(o.fields, func(f namedOutline) bool { return f.size == varies }):
		size = varies
	default:
		for _, f := range o.fields {
			size += int64(f.size)
		}
	}
	o.size = int(min(size, maxOutlineSize))
	return size <= maxOutlineSize
}

// Append encodes the outline.
func (o *Outline) Append(out []byte) []byte {
	sv := saver{out: out}
	for _, one := range []*outline{o.constants, o.globals, o.input} {
		sv.outline(one)
	}
	for _, list := range [][]namedOutline{o.tables, o.events, o.commands} {
		sv.out = binary.AppendUvarint(sv.out, uint64(len(list)))
		sv.namedOutlines(list)
	}
	return sv.out
}

func (sv *saver) outline(o *outline) {
	sv.tagged(byte(o.tag), uint64(o.count+len(o.fields)))
	if sv.namedOutlines(o.fields); o.elem != nil {
		sv.outline(o.elem)
	}
}

func (sv *saver) namedOutlines(list []namedOutline) {
	for _, f := range list {
		sv.text(f.name)
		sv.outline(f.outline)
	}
}

// ReadOutline decodes what Outline.Append wrote, which may be hostile.
func ReadOutline(data []byte) (*Outline, error) {
	ld := loader{in: data, room: maxOutlineTypes}
	o := &Outline{constants: ld.outline(0), globals: ld.outline(0), input: ld.outline(0)}
	for _, list := range []*[]namedOutline{&o.tables, &o.events, &o.commands} {
		if *list = ld.namedOutlines(ld.uvarint(), 0); len(*list) > maxFields {
			ld.fail(errOutline)
		}
	}
	if ld.err != nil || len(ld.in) > 0 {
		return nil, errOutline
	}
	return o, nil
}

// outline refuses parts that take no bytes, so that the work on a value is bounded by its size.
func (ld *loader) outline(depth int) *outline {
	tag, n := ld.uvarint(), ld.uvarint()
	if ld.err != nil || depth > maxOutlineDepth || ld.room == 0 || n > maxOutlineSize {
		ld.fail(errOutline)
		return &outline{}
	}
	ld.room--
	o, sound := &outline{tag: tag, count: int(n)}, false
	switch tag {
	case savedBool:
		sound = n == 1
	case savedInt, savedUint:
		sound = n == 1 || n == 2 || n == 4 || n == 8
	case savedFloat:
		sound = n == 4 || n == 8
	case savedFixed, savedEntity:
		sound = n == 8
	case savedBytes:
		sound = n == 0
	case savedList:
		o.elem = ld.outline(depth + 1)
		sound = n == 0 || o.elem.size != 0
	case savedStruct:
		o.count, o.fields = 0, ld.namedOutlines(n, depth+1)
		sound = !slices.ContainsFunc(o.fields, func(f namedOutline) bool { return f.size == 0 })
	}
	if !sound || !o.measure() {
		ld.fail(errOutline)
	}
	return o
}

func (ld *loader) namedOutlines(count uint64, depth int) (list []namedOutline) {
	named := map[string]bool{}
	for ; count > 0 && ld.err == nil; count-- {
		name := string(ld.take(ld.count()))
		if named[name] {
			ld.fail(errOutline)
		}
		named[name], list = true, append(list, namedOutline{name, ld.outline(depth)})
	}
	return list
}

// Names lists the outline's Table, Events and Commands fields.
func (o *Outline) Names() (tables, events, commands []string) {
	names := func(list []namedOutline) (names []string) {
		for _, f := range list {
			names = append(names, f.name)
		}
		return names
	}
	return names(o.tables), names(o.events), names(o.commands)
}
