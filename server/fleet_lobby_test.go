//go:build !js

package server_test

import (
	"context"
	"errors"
	"log/slog"
	"net/http/httptest"
	"path/filepath"
	"sync"
	"testing"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/server"
)

func TestARealLobbysMatchChangesItsLadder(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	service, err := lobby.New(ctx, lobby.Config{DB: filepath.Join(t.TempDir(), "lobby.db"), Secret: fleetSecret, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer service.Close()
	web := httptest.NewServer(service)
	defer web.Close()
	defer service.Interrupt()
	s, enlisted := listen(t, server.Config{}), make(chan error, 1)
	go func() {
		enlisted <- server.Enlist(context.Background(), s, &contestGame, server.Fleet{Lobby: []string{web.URL}, Secret: fleetSecret}, nil)
	}()

	var visits [2]*client.Lobby[contest, move]
	var players [2]*contestant
	var errs [2]error
	var queued sync.WaitGroup
	for i, name := range []string{"Loser", "Winner"} {
		if visits[i], err = client.OpenLobby(ctx, &contestGame, client.LobbyOptions{URLs: []string{web.URL}, Name: name}); err != nil {
			t.Fatal(err)
		}
		defer visits[i].Close()
		queued.Go(func() { players[i], errs[i] = visits[i].QuickMatch(ctx, "1v1", client.Options{}) })
	}
	if queued.Wait(); errors.Join(errs[:]...) != nil {
		t.Fatal(errs)
	}
	defer players[0].Close()
	defer players[1].Close()
	_, _ = playOut(t, players[1], move{Win: true}), playOut(t, players[0], move{})
	if err := errors.Join(s.Drain(ctx), <-enlisted); err != nil {
		t.Fatal(err)
	}
	ladder, err := visits[0].Ladder(ctx, "1v1", 0, 10)
	if err != nil || len(ladder) != 2 || ladder[0].Name != "Winner" || ladder[0].Won != 1 || ladder[1].Won != 0 {
		t.Errorf("the ladder is %+v, with the error %v", ladder, err)
	}
}
