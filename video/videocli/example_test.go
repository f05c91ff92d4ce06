//go:build !js

package videocli_test

import (
	"image"
	"image/color"
	"os"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/cli"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/video"
	"github.com/sametick/sametick/video/videocli"
)

// This is the main function of a game that can be streamed, given a command line.
func Example() {
	defer func(args []string) { os.Args = args }(os.Args)
	os.Args = []string{"arena", "check", "--for", "2s"}

	radar := func(sametick.Player, int) video.Screen[arena.State, arena.Input] {
		return video.Screen[arena.State, arena.Input]{Draw: func(dst *image.RGBA, view *arena.State) {
			clear(dst.Pix)
			for _, ship := range view.Ships.All() {
				dst.Set(int(15*ship.Pos.X.Float()), int(15*ship.Pos.Y.Float()), color.White)
			}
		}}
	}
	videocli.Main(&arena.Game, radar, cli.Options[arena.State]{})
	// Output:
	// arena, seed 1: ticks 120, Steps 1508, joins 5, leaves 2, commands 0
	//
	// arena was deterministic
}
