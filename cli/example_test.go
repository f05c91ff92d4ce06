//go:build !js

package cli_test

import (
	"github.com/sametick/sametick/cli"
	"github.com/sametick/sametick/examples/arena"
)

// This is the whole of a game's main function.
func Example() {
	cli.Main(&arena.Game, cli.Options[arena.State]{})
}
