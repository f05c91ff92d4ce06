package scene

import (
	"testing"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/controls"
	"github.com/sametick/sametick/internal/display/draw"
)

func expect(t *testing.T, c *controls.Frame, want arena.Input) {
	t.Helper()
	if got := New(1, 60).Input(&arena.State{}, c.Take()); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTapsBetweenFramesCountOnce(t *testing.T) {
	var c controls.Frame
	for _, b := range []controls.Buttons{controls.MouseLeft, controls.MouseRight, controls.Key("KeyW")} {
		c.Press(b)
		c.Release(b)
	}
	expect(t, &c, arena.Input{Move: fixed.V(0, -1), Fire: true, Rocket: true})
	expect(t, &c, arena.Input{})
}

func TestHoldingLastsUntilTheFocusIsLost(t *testing.T) {
	var c controls.Frame
	c.Press(controls.MouseLeft | controls.Key("KeyD") | controls.Key("ArrowRight") | controls.Key("Space"))
	expect(t, &c, arena.Input{Move: fixed.V(1, 0), Fire: true, Hold: true, Rocket: true})
	c.Release(controls.Key("KeyD"))
	expect(t, &c, arena.Input{Move: fixed.V(1, 0), Hold: true})
	c.ReleaseAll()
	expect(t, &c, arena.Input{})
}

func TestAimIsFromTheShipToThePointer(t *testing.T) {
	c := controls.Frame{Pointer: draw.Point{X: 5, Y: 9}}
	var view arena.State
	view.Ships.Spawn(1, arena.Ship{Pos: fixed.V(5, 2)})
	if aim := New(1, 60).Input(&view, c).Aim; (aim - fixed.Pi/2).Abs() > fixed.One/1000 {
		t.Errorf("straight down is %v", aim)
	}
}
