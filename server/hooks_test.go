//go:build !js

package server_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"

	"github.com/sametick/sametick/client"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

func TestAWorldThatCannotBeSavedIsRunsError(t *testing.T) {
	full := errors.New("the disk is full")
	ctx, stop := context.WithCancel(t.Context())
	stop()
	err := server.Run(ctx, &arena.Game, server.Config{Addr: "127.0.0.1:0", WebTransportAddr: server.Off, Logger: slog.New(slog.DiscardHandler)},
		server.Options[arena.State]{Hooks: sametick.Hooks[arena.State]{Stop: func(*arena.State, []sametick.Result) error { return full }}})
	if !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

func TestASaveThatFailsHidesNoLaterError(t *testing.T) {
	down, full := errors.New("the database is down"), errors.New("the disk is full")
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", WebTransportAddr: server.Off, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	m, err := server.Host(s, &arena.Game, server.Options[arena.State]{Hooks: sametick.Hooks[arena.State]{
		Leave: func(*arena.State, sametick.Player, sametick.Identity, sametick.LeaveReason) func(context.Context) error {
			return func(context.Context) error { return down }
		},
		Stop: func(*arena.State, []sametick.Result) error { return full },
	}})
	for i := 0; i < 2 && err == nil; i++ {
		var player *client.Session[arena.State, arena.Input]
		if player, err = client.Join(t.Context(), &arena.Game, m.Invite(), client.Options{}); err == nil {
			player.Close()
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	m.Stop()
	if err := m.Wait(); !errors.Is(err, down) || !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}
