//go:build !js

// Package video streams a game: the server runs and draws it, and a browser sends
// keys and shows pictures. The browser gets none of the game's code or State.
//
// Each player has a session of the Snapshots model on the server, whose View is
// drawn. So any game that runs under that model can be streamed.
package video

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/video/encode"
	"github.com/sametick/sametick/internal/video/stream"
	"github.com/sametick/sametick/server"
)

// Config says how a Gateway streams. The zero value works.
type Config struct {
	// Addr is the UDP host and port for every player's pictures. Empty means a free port on loopback.
	Addr string
	// PublicIP is the address that browsers are told, if another leads to Addr.
	PublicIP string
	// Origins are as in server.Config.
	Origins []string

	// Width, Height and FrameRate are the picture's. Zero means 640, 360 and 30 a second.
	Width, Height, FrameRate int
	// MaxBitrate is the most bits a second for one player, and MaxPlayers how many are streamed to at once.
	// Zero means 2 million, and 16.
	MaxBitrate, MaxPlayers int
	// Codec is "vp8", "h264" or "jpeg". Empty means the first that works. Only the last needs no ffmpeg.
	Codec string
	// FFmpeg is the program's path. Empty means to look it up.
	FFmpeg string
	// Logger is slog.Default if it is nil.
	Logger *slog.Logger
}

// Gateway streams matches to browsers. As a server.Config.Handler it serves the
// page that plays them. Its methods are safe for concurrent use.
type Gateway struct {
	streams *stream.Gateway
	// secret leads the credential of the gateway's own sessions.
	secret string

	mu      sync.Mutex
	matches []match // oldest first
}

// Listen opens the port. Host adds the matches, and Close must follow.
func Listen(cfg Config) (_ *Gateway, err error) {
	g := &Gateway{secret: rand.Text()}
	g.streams, err = stream.NewGateway(stream.Config{
		Open: g.open, Width: cfg.Width, Height: cfg.Height, FrameRate: cfg.FrameRate, MaxBitrate: cfg.MaxBitrate, MaxPlayers: cfg.MaxPlayers,
		Codec: encode.Codec(cfg.Codec), FFmpeg: cfg.FFmpeg, UDPAddr: cfg.Addr, PublicIP: cfg.PublicIP, Origins: cfg.Origins, Log: cmp.Or(cfg.Logger, slog.Default()),
	})
	if err != nil {
		return nil, err
	}
	return g, nil
}

// ServeHTTP serves the page, which plays the oldest match with a free seat, or that of ?match=NAME.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.streams.ServeHTTP(w, r) }

// Close ends every stream and its encoder, and waits for the Screens' calls to return.
// The players leave their matches, which go on.
func (g *Gateway) Close() {
	g.streams.Close()
	for _, m := range g.named("") {
		m.expireSeats()
	}
}

// Credential wraps one that Hooks.Admit is to see, so that an ordinary client, such as the server's
// own bot, can join g's matches. That client is sent State, so keep the result from players.
func (g *Gateway) Credential(inner string) string { return g.secret + inner }

// named lists the match of a name, or with none all of them.
func (g *Gateway) named(name string) []match {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(g.matches), func(m match) bool { return name != "" && m.name() != name })
}

func (g *Gateway) open(ctx context.Context, r stream.Request, behind func() time.Duration) (source stream.Source, err error) {
	matches := g.named(r.Match)
	for _, m := range matches {
		if source = m.resume(r.Key, behind); source != nil {
			return source, nil
		}
	}
	err = client.ErrNoMatch
	for _, m := range matches {
		source, err = m.join(ctx, client.Options{Name: r.Name, Key: r.Key, Credential: g.Credential(r.Credential)}, behind)
		if !errors.Is(err, client.ErrFull) {
			break
		}
	}
	return source, err
}

// list offers a match to players until it is over.
func (g *Gateway) list(m match, hosted *server.Match) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.matches = append(g.matches, m)
	go func() {
		_ = hosted.Wait() // that is the caller's to hear
		m.expireSeats()
		g.mu.Lock()
		defer g.mu.Unlock()
		g.matches = slices.DeleteFunc(g.matches, func(other match) bool { return other == m })
	}()
}
