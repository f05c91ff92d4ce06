package state

import (
	"reflect"
	"unsafe"
)

// Ref points at a value whose type a Layout describes.
type Ref struct{ p unsafe.Pointer }

// RefTo refers to *v.
func RefTo[T any](v *T) Ref { return Ref{unsafe.Pointer(v)} }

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
