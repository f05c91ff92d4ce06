//go:build !js

package commands

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
	"github.com/sametick/sametick/server"
)

// VideoFlags are serve's and lab's under the model video.
type VideoFlags struct {
	Addr, PublicIP, Codec, FFmpeg     string
	Width, Height, FrameRate, Bitrate int
	MaxPlayers                        int
	// Server is the config that the flags have given.
	Server server.Config

	size string
}

// Stream is a game's video gateway. It is an interface so that a program that has none links none of it.
type Stream[S any] interface {
	http.Handler
	Host(s *server.Server, opts server.Options[S]) (*server.Match, error)
	Close()
}

// OpenStream opens one.
type OpenStream[S any] func(VideoFlags) (Stream[S], error)

// Film gives the lab a game's pictures.
type Film[S any] func(VideoFlags, *slog.Logger) lab.Video[S]

// ForStreaming is For, for a game that serve and lab can also stream.
func ForStreaming[S, I any](game *sametick.Game[S, I], hooks sametick.Hooks[S], open OpenStream[S], film Film[S]) Game {
	g := For(game, hooks)
	g.streams = true
	g.serve = func(cmd *cobra.Command, f *serveFlags) error { return serve(cmd, f, game, hooks, open) }
	g.lab = func(cmd *cobra.Command, f *labFlags) error { return runLab(cmd, f, game, hooks, film) }
	return g
}

// streaming reports whether a program with these games has a use for VideoFlags.
func streaming(games []Game) bool {
	return slices.ContainsFunc(games, func(g Game) bool { return g.streams })
}

func (v *VideoFlags) add(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&v.Addr, "video-addr", "", "the UDP `HOST:PORT` for pictures, under video (default a free port on the host of --addr)")
	v.addPicture(cmd)
}

func (v *VideoFlags) addPicture(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&v.size, "video-size", "640x360", "the picture's `WIDTHxHEIGHT`, under video")
	flags.IntVar(&v.FrameRate, "video-fps", 30, "pictures a second, under video")
	flags.IntVar(&v.Bitrate, "video-bitrate", 2_000_000, "the most `BITS` a second for one player, under video")
	flags.StringVar(&v.Codec, "video-codec", "", "the `CODEC`, under video: vp8, h264 or jpeg (default the first that works)")
	flags.StringVar(&v.FFmpeg, "ffmpeg", "", "the `PATH` of ffmpeg, under video (default to look it up)")
}

func (v *VideoFlags) parsePicture() error {
	width, height, _ := strings.Cut(strings.ToLower(v.size), "x")
	v.Width, _ = strconv.Atoi(width)
	if v.Height, _ = strconv.Atoi(height); v.Width <= 0 || v.Height <= 0 {
		return fmt.Errorf("--video-size %q: write it as WIDTHxHEIGHT, such as 640x360", v.size)
	}
	return cmp.Or(positive("video-fps", v.FrameRate), positive("video-bitrate", v.Bitrate))
}

// openStream completes the flags from the server's.
func openStream[S any](f *serveFlags, game string, open OpenStream[S]) (Stream[S], error) {
	v := f.video
	switch {
	case open == nil:
		return nil, fmt.Errorf("this program cannot draw %q, so it cannot stream it; choose another --sync, or build it with videocli.Main", game)
	case len(f.fleet.Lobby) > 0:
		return nil, errors.New("a lobby does not place matches under video; leave out --lobby")
	}
	if err := v.parsePicture(); err != nil {
		return nil, err
	}
	if host, _, err := net.SplitHostPort(f.config.Addr); v.Addr == "" && err == nil {
		v.Addr = net.JoinHostPort(host, "0")
	}
	public := f.config.PublicAddr
	if host, _, err := net.SplitHostPort(public); err == nil {
		public = host
	}
	if _, err := netip.ParseAddr(public); err == nil {
		v.PublicIP = public
	}
	v.Server, v.MaxPlayers = f.config, f.matches*f.maxPlayers
	return open(v)
}
