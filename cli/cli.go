//go:build !js

// Package cli gives a game's own binary the commands serve, bots, lab, check, replay and review.
package cli

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/commands"
)

// Options are the options of Main.
type Options[S any] struct {
	// Hooks are the host's, under serve and in the lab alike.
	Hooks sametick.Hooks[S]
}

// Main runs the command that the process's arguments name, and exits.
func Main[S, I any](game *sametick.Game[S, I], opts Options[S]) {
	commands.Main(commands.Own(commands.For(game, opts.Hooks)))
}
