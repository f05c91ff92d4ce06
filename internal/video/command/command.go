//go:build !js

// Package command gives serve and lab a game's video. It is apart from package
// commands so that only a program that streams links WebRTC.
package command

import (
	"log/slog"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/lab"
	"github.com/sametick/sametick/server"
	"github.com/sametick/sametick/video"
)

// maxLabPlayers bounds the subprocesses of one run.
const maxLabPlayers = 32

// For makes a game ready for the commands, streaming included.
func For[S, I any](game *sametick.Game[S, I], hooks sametick.Hooks[S], screen func(sametick.Player, int) video.Screen[S, I]) commands.Game {
	return commands.ForStreaming(game, hooks, func(f commands.VideoFlags) (commands.Stream[S], error) {
		g, err := video.Listen(config(f))
		return stream[S, I]{g, game, screen}, err
	}, func(f commands.VideoFlags, log *slog.Logger) lab.Video[S] {
		f.MaxPlayers, f.Server.Logger = maxLabPlayers, log
		return video.Lab(screen, config(f))
	})
}

func config(f commands.VideoFlags) video.Config {
	return video.Config{
		Addr: f.Addr, PublicIP: f.PublicIP, Origins: f.Server.Origins, Width: f.Width, Height: f.Height, FrameRate: f.FrameRate,
		MaxBitrate: f.Bitrate, MaxPlayers: f.MaxPlayers, Codec: f.Codec, FFmpeg: f.FFmpeg, Logger: f.Server.Logger,
	}
}

type stream[S, I any] struct {
	*video.Gateway
	game   *sametick.Game[S, I]
	screen func(sametick.Player, int) video.Screen[S, I]
}

func (s stream[S, I]) Host(on *server.Server, opts server.Options[S]) (*server.Match, error) {
	return video.Host(s.Gateway, on, s.game, s.screen, opts)
}
