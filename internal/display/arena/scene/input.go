package scene

import (
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
)

// Input reads a frame of the controls. It aims from the player's ship to the pointer.
func (s *Scene) Input(view *arena.State, f controls.Frame) arena.Input {
	var from draw.Point
	if _, ship := view.Ships.OwnedBy(s.me); ship != nil {
		from = draw.At(ship.Pos)
	}
	return arena.Input{
		Move: fixed.V(f.Stick()), Aim: fixed.Float(from.Bearing(f.Pointer)),
		Fire: f.Pressed(controls.MouseLeft), Hold: f.Held(controls.MouseLeft), Rocket: f.Pressed(controls.MouseRight | controls.Space),
	}
}
