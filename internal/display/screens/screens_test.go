//go:build !js

package screens

import (
	"image"
	"math"
	"testing"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/video"
)

func TestTheMouseAimsAndFires(t *testing.T) {
	var view arena.State
	view.Ships.Spawn(1, arena.Ship{Pos: fixed.Vec2{X: arena.Width / 2, Y: arena.Height / 2}})
	s := Arena(1, 60)
	s.Draw(image.NewRGBA(image.Rect(0, 0, 64, 36)), &view)
	below := s.Input(&view, 0, []video.Event{{Key: "Mouse0", Down: true, X: 0.5, Y: 1}})
	right := s.Input(&view, 0, []video.Event{{Key: "Mouse0", X: 1, Y: 0.5}, {Key: "Mouse2", Down: true, X: 1, Y: 0.5}})
	if !below.Fire || below.Rocket || math.Abs(below.Aim.Float()-math.Pi/2) > 0.01 || right.Hold || !right.Rocket || math.Abs(right.Aim.Float()) > 0.01 {
		t.Errorf("the inputs are %+v and %+v", below, right)
	}
}
