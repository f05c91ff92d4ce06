//go:build !js

// Package videocli is package cli for a game that can be streamed. It is apart from
// cli so that other games link no WebRTC and no encoder.
package videocli

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/cli"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/video/command"
	"github.com/sametick/sametick/video"
)

// Main is cli.Main, and its serve and lab also take --sync video. newScreen is as for video.Host.
func Main[S, I any](game *sametick.Game[S, I], newScreen func(me sametick.Player, tickRate int) video.Screen[S, I], opts cli.Options[S]) {
	commands.Main(commands.WithClient(command.For(game, opts.Hooks, newScreen), opts.Client))
}
