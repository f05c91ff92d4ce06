// Package controls turns a keyboard and a mouse into the arena's Input.
package controls

import (
	"math"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/arena/scene"
	"github.com/sametick/sametick/fixed"
)

// Buttons is a set of keys and mouse buttons.
type Buttons uint16

const (
	keyW Buttons = 1 << iota
	keyA
	keyS
	keyD
	arrowUp
	arrowLeft
	arrowDown
	arrowRight
	space
	// MouseLeft fires the gun.
	MouseLeft
	// MouseRight fires a rocket.
	MouseRight
)

var keys = map[string]Buttons{
	"KeyW": keyW, "KeyA": keyA, "KeyS": keyS, "KeyD": keyD, "Space": space,
	"ArrowUp": arrowUp, "ArrowLeft": arrowLeft, "ArrowDown": arrowDown, "ArrowRight": arrowRight,
}

// Key returns the key at a place on the keyboard, given as a KeyboardEvent's
// code, or zero if the game does not use it.
func Key(code string) Buttons { return keys[code] }

// Controls gather what a player does between two frames. The zero value is ready.
type Controls struct {
	// Pointer is where the mouse is, in the arena's metres.
	Pointer scene.Point

	held, pressed Buttons
}

// Press counts for the next Input, even if Release comes first.
func (c *Controls) Press(b Buttons) {
	c.pressed |= b
	c.held |= b
}

// Release lets go of b.
func (c *Controls) Release(b Buttons) { c.held &^= b }

// ReleaseAll is for when the releases will go elsewhere, as after a loss of focus.
func (c *Controls) ReleaseAll() { c.held = 0 }

// Input uses up the presses since the last call, and aims from the ship's position.
func (c *Controls) Input(ship fixed.Vec2) arena.Input {
	pressed, down := c.pressed, c.pressed|c.held
	c.pressed = 0
	count := func(b Buttons) int { return int(min(down&b, 1)) }
	return arena.Input{
		Move:   fixed.V(count(keyD|arrowRight)-count(keyA|arrowLeft), count(keyS|arrowDown)-count(keyW|arrowUp)),
		Aim:    fixed.Float(math.Atan2(c.Pointer.Y-ship.Y.Float(), c.Pointer.X-ship.X.Float())),
		Fire:   pressed&MouseLeft != 0,
		Hold:   c.held&MouseLeft != 0,
		Rocket: pressed&(MouseRight|space) != 0,
	}
}
