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

func (l *Layout) addTrait(field *node, moves bool) {
	group := slices.Index(l.groups, field)
	if group < 0 {
		group, l.groups = len(l.groups), append(l.groups, field)
	}
	l.traits = append(l.traits, Trait{moves, group})
}
