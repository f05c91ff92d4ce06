package state

import (
	"encoding"
	"reflect"
	"unsafe"
)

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

// MaxBlob is the most bytes in one string, slice, large array or marshaler.
const MaxBlob = 16 << 20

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
	constant bool    // tagged const, or inside a field that is
	flat     bool    // holds no pointer, so that a shallow copy is a deep one
	raw      bool    // its memory is its encoding
}

type field struct {
	name   string
	offset uintptr
	node   *node
}

// Ref points at a value whose type a Layout describes.
type Ref struct{ p unsafe.Pointer }

// RefTo refers to *v.
func RefTo[T any](v *T) Ref { return Ref{unsafe.Pointer(v)} }

type marshaler interface {
	encoding.BinaryAppender
	encoding.BinaryUnmarshaler
}

func (n *node) marshaler(p unsafe.Pointer) marshaler {
	m, _ := reflect.TypeAssert[marshaler](reflect.NewAt(n.typ, p))
	return m
}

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

// leaves calls visit for everything under p that is not a struct, an array or
// a slice. It does not look inside tables.
func (n *node) leaves(p unsafe.Pointer, visit func(*node, unsafe.Pointer)) {
	switch n.kind {
	case kindStruct:
		for _, f := range n.fields {
			f.node.leaves(unsafe.Add(p, f.offset), visit)
		}
	case kindArray, kindSlice:
		data, count := n.items(p)
		for i := range count {
			n.elem.leaves(n.item(data, i), visit)
		}
	default:
		visit(n, p)
	}
}

func memory(p unsafe.Pointer, size uintptr) []byte { return unsafe.Slice((*byte)(p), size) }

func asString(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Retype views a slice of players as a slice of another player type.
func Retype[To ~uint32](players []Player) []To {
	return unsafe.Slice((*To)(unsafe.Pointer(unsafe.SliceData(players))), len(players))
}

// Handle makes a public type whose only field is an unexported *World.
func Handle[H any](w *World) *H {
	t := reflect.TypeFor[H]()
	if t.Kind() != reflect.Struct || t.NumField() != 1 || t.Field(0).Type != reflect.TypeFor[*World]() {
		panic("state: " + t.String() + " is not a handle on a World")
	}
	h := new(H)
	*(**World)(unsafe.Pointer(h)) = w
	return h
}

// Wrap makes a public type whose only field is an unexported ID. The caller
// vouches for that, since this runs for every row.
func Wrap[E any](id ID) E { return *(*E)(unsafe.Pointer(&id)) }

// As returns what r refers to, which must be a T.
func As[T any](r Ref) *T { return (*T)(r.p) }
