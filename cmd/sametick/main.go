//go:build !js

// Sametick runs the example games: in a browser, on a server, with bots, or in the lab.
package main

import (
	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/examples/crowd"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/demo"
	"github.com/sametick/sametick/internal/display/screens"
	"github.com/sametick/sametick/internal/lobby/command"
	"github.com/sametick/sametick/internal/starter"
	traffic "github.com/sametick/sametick/internal/traffic/command"
	streaming "github.com/sametick/sametick/internal/video/command"
)

const firstSteps = `  # Start here: play in a browser, at the address that it prints
  sametick demo
  # Write a game of your own
  sametick new mygame
  # See how a game feels on a bad network
  sametick lab --players 16 --link bungie`

func main() { commands.Main(newRoot()) }

func newRoot() *cobra.Command {
	root := commands.Root("sametick", "Multiplayer netcode for Go",
		streaming.For(&arena.Game, sametick.Hooks[arena.State]{}, screens.Arena).WaivingSecrets(),
		streaming.For(&crates.Game, sametick.Hooks[crates.State]{}, screens.Crates),
		commands.For(&crowd.Game, sametick.Hooks[crowd.State]{}),
		streaming.For(&duel.Game, sametick.Hooks[duel.State]{}, screens.Duel),
		commands.For(&skirmish.Game, sametick.Hooks[skirmish.State]{}))
	root.AddCommand(demo.Command(), starter.Command(), commands.Proxy(), commands.Probe(), traffic.New(), command.New())
	if review, _, err := root.Find([]string{"review"}); err == nil {
		review.AddCommand(demo.WatchCommand())
	}
	root.Example = firstSteps
	return root
}
