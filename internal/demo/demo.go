//go:build !js

// Package demo hosts the examples with bots, and serves the page that plays them in a browser.
package demo

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/display/arena/scene"
	"github.com/sametick/sametick/server"
)

const seats = 64

type options struct {
	addr, source string
	bots         int
	settings     map[string]string
	// linger replaces defaultLinger, unless it is zero.
	linger time.Duration
	// operators are the lobby's. Only tests have any.
	operators map[string]string
}

// run returns nil once ctx ends, whatever it was doing.
func run(ctx context.Context, opts options, stdout, stderr io.Writer) error {
	log := slog.New(slog.NewTextHandler(stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	mux, ghosts := http.NewServeMux(), newGhosts(seats)
	defer ghosts.close()
	games := newGames(ghosts)
	if err := games.check(opts.settings); err != nil {
		return err
	}
	mux.Handle("GET "+scene.GhostsPath, ghosts)
	built := make(chan struct{})
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-built:
			mux.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	})
	// Listening comes first, so that a busy port does not wait for the build.
	s, err := server.Listen(server.Config{Addr: opts.addr, PublicAddr: publicHost(opts.addr), Handler: handler, Logger: log})
	if err != nil {
		return err
	}
	defer s.Close()
	clients := newClients(ctx, opts.source, stderr)
	defer clients.close()
	page, err := clients.site()
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}

	playing, stop := context.WithCancel(ctx)
	all := newMatches(playing, s, games, opts, log)
	defer all.wait()
	defer stop()
	first, err := all.start(menu.Games[0].Best())
	if ctx.Err() != nil {
		return nil
	}
	if err != nil {
		return err
	}
	closeLobby, err := openLobby(playing, s, mux, games, opts, log)
	if err != nil {
		return err
	}
	defer closeLobby()
	all.route(mux)
	mux.Handle("GET /", page)
	mux.Handle("GET "+clientPath, clients)
	close(built)
	fmt.Fprintf(stdout, "play at %s\n", browserURL(s.Addr()))
	return first.Wait()
}

// publicHost is what the lobby names for a server that listens everywhere, and else empty. Loopback
// serves pages on any machine, since a page joins a placed match at the address that it came from.
func publicHost(addr string) string {
	if host, _, err := net.SplitHostPort(addr); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		return "127.0.0.1"
	}
	return ""
}

// browserURL names loopback for a server that listens everywhere.
func browserURL(addr string) string {
	if host, port, err := net.SplitHostPort(addr); err == nil && net.ParseIP(host).IsUnspecified() {
		addr = net.JoinHostPort("127.0.0.1", port)
	}
	return "http://" + addr
}
