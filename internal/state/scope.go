package state

import (
	"errors"
	"fmt"
	"reflect"
)

// place is the part of a game in which a type stands.
type place uint8

const (
	inGlobals place = iota
	inRow
	inEvent
	inCommand
	inInput
)

// scope is what surrounds the type being compiled.
type scope struct {
	place   place
	opaque  bool // inside a slice or a large array
	parents []reflect.Type
	input   *node // the game's Input, or nil if that is not known
}

// ofInput reports whether t may be the Input or a part of it. A game can keep
// such values, press tags and all, as in a buffer of past inputs.
func (sc scope) ofInput(t reflect.Type) bool { return sc.input == nil || sc.input.includes(t) }

func (n *node) includes(t reflect.Type) bool {
	for _, f := range n.fields {
		if f.node.includes(t) {
			return true
		}
	}
	return n.typ == t || n.elem != nil && n.elem.includes(t)
}

// allows reports an option that cannot stand on a field of the struct parent.
func (sc scope) allows(t tags, parent reflect.Type) error {
	switch {
	case t.has(optPress) && sc.place != inInput && !sc.ofInput(parent):
		return errors.New("the net option press is for fields of the Input; remove it")
	case t.has(optHeld) && (sc.place != inRow || sc.opaque || t.has(optTo)):
		return errors.New("the net option held is for a field of a Table's row that everyone may know; remove it")
	case t.has(optConst) && sc.place != inGlobals:
		return errors.New("the net option const is for global fields of the State; remove it")
	case t.has(optTo) && sc.place > inRow:
		return errors.New("the net option to is for rows and global fields; to keep an event private, use EmitTo")
	case t.has(optTo|optConst) && sc.opaque:
		return fmt.Errorf("the net option %s cannot single out part of a slice or a large array; tag the whole field",
			t.set&(optTo|optConst))
	}
	return nil
}

// checkRotations reports why the field n, whose own tags include rotation,
// cannot be a rotation or an array of them.
func (n *node) checkRotations(own tags, sc scope) error {
	one := n
	for one.kind == kindArray && one.words > 4 {
		one = one.elem
	}
	switch precision := n.tags.precision; {
	case sc.opaque || one.kind == kindSlice || n.kind == kindArray && n.words > maxArrayWords:
		return fmt.Errorf("the net option rotation does not work in a slice, or in an array of over %d numbers; "+
			"use smaller arrays or a Table", maxArrayWords)
	case one.words != 4 || one.holds&^(1<<kindFixed|1<<kindFloat) != 0:
		return fmt.Errorf("a %s is no rotation; tag a struct or an array of exactly four floats or fixed numbers, "+
			"or an array of those", n.typ)
	case own.has(optPerNumber):
		return fmt.Errorf("the net option %s means nothing for a rotation; remove it", own.set&optPerNumber)
	case n.tags.has(optPrecision) && (precision < finestRotation || precision > coarsestRotation):
		return fmt.Errorf("precision=%v does not suit a rotation; give this field one from %v to %v, such as 0.001",
			precision, finestRotation, coarsestRotation)
	}
	return nil
}

func appliesTo(idle option) string {
	switch idle & -idle {
	case optMin, optMax:
		return "it bounds numbers, and max also bounds the length of a string or a slice"
	case optPress, optHeld:
		return "it applies to a bool"
	case optRewind, optBy, optUnpredicted:
		return "it applies to a Table"
	case optUnreliable:
		return "it applies to Events"
	case optRate:
		return "it applies to Commands"
	}
	return "it applies to floats and fixed numbers, outside slices"
}
