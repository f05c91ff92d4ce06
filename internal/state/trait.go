package state

import "slices"

// Trait is what a coder may assume about one word of a record.
type Trait struct {
	// Moves says that the word is worth extrapolating linearly.
	Moves bool
	// Group counts from zero, without gaps. The words that come from the same
	// field of an array's elements share one.
	Group int
}

// Traits has one entry for each word. It must not be changed.
func (l *Layout) Traits() []Trait { return l.traits }

// source is where in a type a word comes from.
type source struct {
	field *node
	place int // within a rotation
}

func (s source) moves() bool {
	switch t := s.field.tags; s.field.kind {
	case kindInt, kindUint:
		return true
	case kindFixed, kindFloat:
		isIndex := t.has(optRotation) && t.has(optPrecision) && s.place == 0
		return !isIndex && !t.has(optDiscrete)
	}
	return false
}

func (l *Layout) addTrait(s source) {
	group := slices.Index(l.groups, s)
	if group < 0 {
		group, l.groups = len(l.groups), append(l.groups, s)
	}
	l.traits = append(l.traits, Trait{s.moves(), group})
}
