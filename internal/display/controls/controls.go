// Package controls gathers a keyboard and a mouse into frames, which each example's scene reads in its own way.
package controls

import "github.com/sametick/sametick/internal/display/draw"

// Buttons is a set of keys and mouse buttons.
type Buttons uint32

// The buttons that some game uses. Digit1 is followed by the digits up to 5.
const (
	KeyW Buttons = 1 << iota
	KeyA
	KeyS
	KeyD
	KeyJ
	KeyK
	KeyM
	KeyZ
	KeyX
	arrowUp
	arrowLeft
	arrowDown
	arrowRight
	Space
	MouseLeft
	MouseRight
	Digit1
)

var keys = map[string]Buttons{
	"KeyW": KeyW, "KeyA": KeyA, "KeyS": KeyS, "KeyD": KeyD, "Space": Space,
	"KeyJ": KeyJ, "KeyK": KeyK, "KeyM": KeyM, "KeyZ": KeyZ, "KeyX": KeyX,
	"ArrowUp": arrowUp, "ArrowLeft": arrowLeft, "ArrowDown": arrowDown, "ArrowRight": arrowRight,
	"Digit1": Digit1, "Digit2": Digit1 << 1, "Digit3": Digit1 << 2, "Digit4": Digit1 << 3, "Digit5": Digit1 << 4,
}

// Key returns the key at a place on the keyboard, given as a KeyboardEvent's
// code, or zero if no game uses it.
func Key(code string) Buttons { return keys[code] }

// Frame is what a player has done since the last one. The zero value is ready.
type Frame struct {
	// Pointer is where the mouse is in the drawing, and Anchor where its left button last went down.
	Pointer, Anchor draw.Point

	held, pressed Buttons
}

// Press counts for this frame, even if Release comes before its end.
func (f *Frame) Press(b Buttons) {
	f.pressed |= b
	if f.held |= b; b&MouseLeft != 0 {
		f.Anchor = f.Pointer
	}
}

// Release lets go of b.
func (f *Frame) Release(b Buttons) { f.held &^= b }

// ReleaseAll is for when the releases will go elsewhere, as after a loss of focus.
func (f *Frame) ReleaseAll() { f.held = 0 }

// Take returns the frame, and starts the next with the same buttons held.
func (f *Frame) Take() Frame {
	taken := *f
	f.pressed = 0
	return taken
}

// Pressed reports whether any of b went down during the frame.
func (f Frame) Pressed(b Buttons) bool { return f.pressed&b != 0 }

// Held reports whether any of b is still down.
func (f Frame) Held(b Buttons) bool { return f.held&b != 0 }

// Stick is the direction of W, A, S and D and the arrows. Each axis is -1, 0 or 1, and y grows downwards.
func (f Frame) Stick() (x, y int) {
	count := func(b Buttons) int { return int(min((f.pressed|f.held)&b, 1)) }
	return count(KeyD|arrowRight) - count(KeyA|arrowLeft), count(KeyS|arrowDown) - count(KeyW|arrowUp)
}
