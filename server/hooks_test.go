//go:build !js

package server_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"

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
