package state

import (
	"fmt"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// PackCommand packs a command, unless it breaks its tags.
func (l *Layout) PackCommand(dst Record, command Ref) error {
	if err := l.Validate(command); err != nil {
		return err
	}
	return l.Pack(dst, command, Coarse, dst)
}

// Accept unpacks a coarse record from a client, within its bounds.
func (l *Layout) Accept(dst Ref, r Record) error {
	err := l.Unpack(dst, r, Coarse)
	l.clamp(dst)
	return err
}

// PackInput packs an input after bringing it within its bounds.
func (l *Layout) PackInput(dst Record, input Ref) {
	l.clamp(input)
	_ = l.Pack(dst, input, Coarse, dst) // only blobs fail, and an input has none
}

// UnpackInput is Accept for an input, which cannot fail.
func (l *Layout) UnpackInput(dst Ref, r Record) { _ = l.Accept(dst, r) }

// clamp brings every number of v outside its blobs within its bounds, and
// every rotation to length one or to zero.
func (l *Layout) clamp(v Ref) {
	for i := range l.rotations {
		l.rotations[i].normalise(v.p)
	}
	l.Confine(v)
}

// Confine brings each number of v outside its blobs within its bounds, and makes it finite.
func (l *Layout) Confine(v Ref) {
	for i := range l.words {
		w := &l.words[i]
		w.store(v.p, w.clamp(w.load(v.p)))
	}
}

// ConfinePlace is Confine for the position alone.
func (l *Layout) ConfinePlace(v Ref) {
	for _, i := range l.axes {
		w := &l.words[i]
		w.store(v.p, w.clamp(w.load(v.p)))
	}
}

// Validate reports a number out of bounds or not finite, or text that is not UTF-8.
func (l *Layout) Validate(v Ref) (err error) {
	l.root.leaves(v.p, scalarKinds|1<<kindString, func(n *node, p unsafe.Pointer) {
		switch {
		case err != nil:
		case n.kind == kindString && !utf8.ValidString(*(*string)(p)):
			err = fmt.Errorf("%s: the text is not valid UTF-8", n.path)
		case n.kind.scalar() && n.word.clamp(n.word.load(p)) != n.word.load(p):
			err = fmt.Errorf("%s: the value is not finite, or is outside its min and max", n.path)
		}
	})
	return err
}

// Presses lists the words that are tagged press.
func (l *Layout) Presses() []int { return l.presses }

// Pressed reports whether an input holds a press.
func (l *Layout) Pressed(input Record) bool {
	return slices.ContainsFunc(l.presses, func(i int) bool { return input.Words[i] != 0 })
}

// Release clears an input's presses.
func (l *Layout) Release(input Record) {
	for _, i := range l.presses {
		input.Words[i] = 0
	}
}

// ForgetPlayersAbove zeroes the players in a client's value who do not exist
// yet. Kept in the State, they would use up the numbers below them.
func (l *Layout) ForgetPlayersAbove(v Ref, last Player) {
	l.root.leaves(v.p, 1<<kindPlayer, func(_ *node, p unsafe.Pointer) {
		if *(*Player)(p) > last {
			*(*Player)(p) = 0
		}
	})
}
