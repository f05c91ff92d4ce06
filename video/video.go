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
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/engine"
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
	// docs/video.md has their defaults.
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
	matches []*match // oldest first
}

type match struct {
	name string
	join func(ctx context.Context, opts client.Options) (stream.Source, error)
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

// ServeHTTP serves the page, which plays the oldest match, or that of ?match=NAME.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.streams.ServeHTTP(w, r) }

// Close ends every stream and its encoder. The players leave their matches, which go on.
func (g *Gateway) Close() { g.streams.Close() }

// Credential wraps one that Hooks.Admit is to see, so that an ordinary client, such as the server's
// own bot, can join g's matches. That client is sent State, so keep the result from players.
func (g *Gateway) Credential(inner string) string { return g.secret + inner }

func (g *Gateway) open(ctx context.Context, r stream.Request, behind func() time.Duration) (stream.Source, error) {
	g.mu.Lock()
	var found *match
	if i := slices.IndexFunc(g.matches, func(m *match) bool { return r.Match == "" || m.name == r.Match }); i >= 0 {
		found = g.matches[i]
	}
	g.mu.Unlock()
	if found == nil {
		return nil, client.ErrNoMatch
	}
	return found.join(model.WithBehind(ctx, behind), client.Options{Name: r.Name, Key: r.Key, Credential: g.Credential(r.Credential)})
}

var errStreamed = errors.New("this match is streamed as video; open the server's address in a browser")

// Host is server.Host for a match that only g's players can join. It calls
// newScreen for each of them, on that player's own goroutine. Options.Sync must be zero or Video.
func Host[S, I any](g *Gateway, s *server.Server, game *sametick.Game[S, I],
	newScreen func(me sametick.Player, tickRate int) Screen[S, I], opts server.Options[S],
) (*server.Match, error) {
	if opts.Sync != 0 && opts.Sync != sametick.Video {
		return nil, fmt.Errorf("video.Host streams a match, and its Sync is %v; leave that out, or use server.Host", opts.Sync)
	}
	if _, err := engine.Choose(game.Name, game.Models, sametick.Video); err != nil {
		return nil, err
	}
	inner, admit := *game, opts.Hooks.Admit
	inner.Models, opts.Sync = []sametick.Model{sametick.Snapshots}, sametick.Snapshots
	opts.Hooks.Admit = func(ctx context.Context, who sametick.Identity, credential string) (func(*S, sametick.Player), error) {
		switch n := min(len(credential), len(g.secret)); {
		case subtle.ConstantTimeCompare([]byte(credential[:n]), []byte(g.secret)) == 0:
			return nil, errStreamed
		case admit == nil:
			return nil, nil
		default:
			return admit(ctx, who, credential[n:])
		}
	}
	hosted, err := server.Host(s, &inner, opts)
	if err != nil {
		return nil, err
	}
	invite := localInvite(s, hosted)
	m := &match{hosted.Name(), func(ctx context.Context, opts client.Options) (stream.Source, error) {
		session, err := client.Join(ctx, &inner, invite, opts)
		if err != nil {
			return nil, cmp.Or(errors.Unwrap(err), err) // the player did not dial that address
		}
		return &source[S, I]{session: session, newScreen: newScreen}, nil
	}}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.matches = append(g.matches, m)
	go func() {
		_ = hosted.Wait() // that is the caller's to hear
		g.mu.Lock()
		defer g.mu.Unlock()
		g.matches = slices.DeleteFunc(g.matches, func(other *match) bool { return other == m })
	}()
	return hosted, nil
}

// localInvite reaches a match from its own machine, whatever its public address.
func localInvite(s *server.Server, m *server.Match) string {
	addr := netip.MustParseAddrPort(s.Addr())
	if addr.Addr().IsUnspecified() {
		addr = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), addr.Port())
	}
	_, rest, _ := strings.Cut(m.Invite(), "/")
	return addr.String() + "/" + rest
}
