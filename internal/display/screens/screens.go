//go:build !js

// Package screens streams the examples as video, with the scenes that paint their browser clients.
package screens

import (
	"image"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/examples/duel"
	arenascene "github.com/sametick/sametick/internal/display/arena/scene"
	"github.com/sametick/sametick/internal/display/controls"
	cratesscene "github.com/sametick/sametick/internal/display/crates/scene"
	"github.com/sametick/sametick/internal/display/draw"
	"github.com/sametick/sametick/internal/display/draw/raster"
	duelscene "github.com/sametick/sametick/internal/display/duel/scene"
	"github.com/sametick/sametick/video"
)

// Arena is the shooter's screen.
func Arena(me sametick.Player, tickRate int) video.Screen[arena.State, arena.Input] {
	return screen(arenascene.New(me, tickRate))
}

// Duel is the fighting game's.
func Duel(me sametick.Player, _ int) video.Screen[duel.State, duel.Input] {
	return screen(duelscene.New(me))
}

// Crates is the physics game's.
func Crates(me sametick.Player, _ int) video.Screen[crates.State, crates.Input] {
	return screen(cratesscene.New(me))
}

// scene is what each example's scene package has.
type scene[S, I any] interface {
	Input(view *S, f controls.Frame) I
	Observe(view *S, now time.Duration)
	Draw(c draw.Canvas, view *S)
}

var mouse = map[string]controls.Buttons{"Mouse0": controls.MouseLeft, "Mouse2": controls.MouseRight}

func screen[S, I any](s scene[S, I]) video.Screen[S, I] {
	var canvas raster.Canvas
	var frame controls.Frame
	drawn := false
	return video.Screen[S, I]{
		Input: func(view *S, elapsed time.Duration, events []video.Event) I {
			for _, e := range events {
				if drawn {
					frame.Pointer = canvas.At(e.X, e.Y)
				}
				if button := controls.Key(e.Key) | mouse[e.Key]; e.Down {
					frame.Press(button)
				} else {
					frame.Release(button)
				}
			}
			s.Observe(view, elapsed)
			return s.Input(view, frame.Take())
		},
		Draw: func(dst *image.RGBA, view *S) {
			canvas.Begin(dst)
			s.Draw(&canvas, view)
			drawn = true
		},
	}
}
