//go:build !js

// Package cli gives a game's own binary the commands serve, bots, lab, check, replay and review,
// and with a Client, play and web.
package cli

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/commands"
)

// Options are the options of Main.
type Options[S any] struct {
	// Hooks are the host's, under serve, lab and check alike, so one that saves should not do
	// so to live data by default. With serve --matches, several matches call them at once.
	Hooks sametick.Hooks[S]

	// Client, if set, is the directory of the main package of the game's client, from the
	// top of its module, such as "./client". It adds two commands, which need Go and the
	// game's source. play builds the client for browsers, serves it and hosts a match with
	// bots, and web writes the same files to a folder, for serve --web.
	//
	// The files are those in the client's folder web, which must have an index.html, and
	// beside them client.wasm, client.wasm.gz and Go's wasm_exec.js. sametick new writes
	// such a client.
	Client string
}

// Main runs the command that the process's arguments name. It returns if that succeeds,
// so that main's deferred calls run, and otherwise prints the error and exits with status 1.
// It reads os.Args, so call it once, from main.
func Main[S, I any](game *sametick.Game[S, I], opts Options[S]) {
	commands.Main(commands.WithClient(commands.For(game, opts.Hooks), opts.Client))
}
