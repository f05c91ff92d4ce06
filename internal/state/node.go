package state

import (
	"encoding"
	"fmt"
	"reflect"
	"unsafe"
)

// The numbers of kinds are in Plan.Schema, which replays store, so they never change.
type kind uint8

const (
	kindBool kind = iota
	kindInt
	kindUint
	kindPlayer
	kindEntity
	kindFixed
	kindFloat // the last kind that fits a word
	kindStruct
	kindArray
	kindString
	kindSlice
	kindBinary
	kindTable // the first kind that is a header
	kindEvents
	kindCommands
)

func (k kind) scalar() bool { return k <= kindFloat }
func (k kind) header() bool { return k >= kindTable }

// kinds is a set, with the bit 1<<k for the kind k.
type kinds uint16

const (
	scalarKinds kinds = 1<<(kindFloat+1) - 1
	headerKinds kinds = 1<<kindTable | 1<<kindEvents | 1<<kindCommands
)

// maxBlob is the most bytes in one string, slice, large array or marshaler.
const maxBlob = 16 << 20

// node describes one field's type, with the tags that reach it.
type node struct {
	kind     kind
	size     uintptr
	typ      reflect.Type
	path     string // for errors, such as arena.Ship.Items
	tags     tags
	word     word    // scalars
	fields   []field // structs
	elem     *node   // arrays, slices and headers
	length   int     // of an array; the limit of a string, slice or marshaler
	words    int     // scalars that it flattens to
	holds    kinds   // of the leaves at or under it
	constant bool    // tagged const, or inside a field that is
	posts    bool    // a table that is a Posts field
	flat     bool    // holds no pointer, so that a shallow copy is a deep one
	deep     bool    // holds a slice or a marshaler, whose memory no copy may share
	// raw says that on this machine its memory is its encoding. The encoding
	// itself is the same on every machine.
	raw bool
	// The fewest and the most bytes in its encoding. The most stops at maxBlob.
	least, most int64
	packed      *packing // made on first use
}

type field struct {
	name   string
	offset uintptr
	node   *node
}

type marshaler interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

func (n *node) marshaler(p unsafe.Pointer) marshaler {
	m, _ := reflect.NewAt(n.typ, p).Interface().(marshaler)
	return m
}

// unmarshal starts from a zero value, since the old one may share memory with
// another field. The data may be hostile, so a panic becomes an error.
func (n *node) unmarshal(p unsafe.Pointer, data []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("UnmarshalBinary panicked: %v", cause)
		}
		if err != nil {
			n.zero(p)
		}
	}()
	n.zero(p)
	if err := n.marshaler(p).UnmarshalBinary(data); err != nil {
		return fmt.Errorf("UnmarshalBinary: %w", err)
	}
	return nil
}

// plain reports that the memory is the encoding, and any bytes are a valid value.
func (n *node) plain() bool { return n.raw && n.holds&(1<<kindBool) == 0 }

type sliceHeader struct {
	data     unsafe.Pointer
	len, cap int
}

// items returns where an array's or a slice's elements are, and how many.
func (n *node) items(p unsafe.Pointer) (unsafe.Pointer, int) {
	if n.kind == kindSlice {
		h := (*sliceHeader)(p)
		return h.data, h.len
	}
	return p, n.length
}

func (n *node) item(data unsafe.Pointer, i int) unsafe.Pointer {
	return unsafe.Add(data, uintptr(i)*n.elem.size)
}

// remake points the slice at p to new memory. Reusing the old could write
// through to another slice that the game assigned it from.
func (n *node) remake(p unsafe.Pointer, count int) unsafe.Pointer {
	h := sliceHeader{}
	if count > 0 {
		h = sliceHeader{reflect.MakeSlice(n.typ, count, count).UnsafePointer(), count, count}
	}
	*(*sliceHeader)(p) = h
	return h.data
}

func (n *node) zero(p unsafe.Pointer) {
	if n.flat {
		clear(memory(p, n.size))
		return
	}
	reflect.NewAt(n.typ, p).Elem().SetZero()
}

// leaves calls visit for everything of the wanted kinds under p. It looks inside
// structs, arrays and slices, and not inside tables.
func (n *node) leaves(p unsafe.Pointer, wanted kinds, visit func(*node, unsafe.Pointer)) {
	if n.holds&wanted == 0 {
		return
	}
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			f.node.leaves(unsafe.Add(p, f.offset), wanted, visit)
		}
	case kindArray, kindSlice:
		data, count := n.items(p)
		for i := range count {
			n.elem.leaves(n.item(data, i), wanted, visit)
		}
	default:
		visit(n, p)
	}
}

func memory(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
