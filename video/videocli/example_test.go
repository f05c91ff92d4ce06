//go:build !js

package videocli_test

import (
	"github.com/sametick/sametick/cli"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/screens"
	"github.com/sametick/sametick/video/videocli"
)

// This is the whole of the main function of a game that can be streamed.
func Example() {
	videocli.Main(&arena.Game, screens.Arena, cli.Options[arena.State]{})
}
