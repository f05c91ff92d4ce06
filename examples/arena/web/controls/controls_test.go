package controls

import (
	"testing"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/arena/scene"
	"github.com/sametick/sametick/fixed"
)

func expect(t *testing.T, c *Controls, want arena.Input) {
	t.Helper()
	if got := c.Input(fixed.Vec2{}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestTapsBetweenFramesCountOnce(t *testing.T) {
	var c Controls
	for _, b := range []Buttons{MouseLeft, MouseRight, Key("KeyW")} {
		c.Press(b)
		c.Release(b)
	}
	expect(t, &c, arena.Input{Move: fixed.V(0, -1), Fire: true, Rocket: true})
	expect(t, &c, arena.Input{})
}

func TestHoldingLastsUntilTheFocusIsLost(t *testing.T) {
	var c Controls
	c.Press(MouseLeft | Key("KeyD") | Key("ArrowRight") | Key("Space"))
	expect(t, &c, arena.Input{Move: fixed.V(1, 0), Fire: true, Hold: true, Rocket: true})
	c.Release(Key("KeyD"))
	expect(t, &c, arena.Input{Move: fixed.V(1, 0), Hold: true})
	c.ReleaseAll()
	expect(t, &c, arena.Input{})
}

func TestAimIsFromTheShipToThePointer(t *testing.T) {
	c := Controls{Pointer: scene.Point{X: 5, Y: 9}}
	if aim := c.Input(fixed.V(5, 2)).Aim; (aim - fixed.Pi/2).Abs() > fixed.One/1000 {
		t.Errorf("straight down is %v", aim)
	}
}

func TestFitCountsBytesAndKeepsCharactersWhole(t *testing.T) {
	for text, want := range map[string]string{"abcde": "abcde", "ééé": "éé", "a\nb\u202e": "ab", "😀😀": "😀", "a\u200db": "a\u200db"} {
		if got := Fit(text, 5); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}
