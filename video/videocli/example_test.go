//go:build !js

package videocli_test

import (
	"image"
	"image/color"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/cli"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/video"
	"github.com/sametick/sametick/video/videocli"
)

// This is the whole of the main function of a game that can be streamed.
func Example() {
	radar := func(sametick.Player, int) video.Screen[arena.State, arena.Input] {
		return video.Screen[arena.State, arena.Input]{Draw: func(dst *image.RGBA, view *arena.State) {
			clear(dst.Pix)
			for _, ship := range view.Ships.All() {
				dst.Set(int(15*ship.Pos.X.Float()), int(15*ship.Pos.Y.Float()), color.White)
			}
		}}
	}
	videocli.Main(&arena.Game, radar, cli.Options[arena.State]{})
}
