//go:build !js

package cli_test

import (
	"os"

	"github.com/sametick/sametick/cli"
	"github.com/sametick/sametick/examples/arena"
)

// Main is the whole of a game's main function. This one is given a command line.
func Example() {
	defer func(args []string) { os.Args = args }(os.Args)
	os.Args = []string{"arena", "check", "--for", "2s"}

	cli.Main(&arena.Game, cli.Options[arena.State]{})
	// Output:
	// arena, seed 1: ticks 120, Steps 1508, joins 5, leaves 2, commands 0
	//
	// arena was deterministic
}
