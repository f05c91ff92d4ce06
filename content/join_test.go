//go:build !js

package content_test

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

func TestAPlayerWithOneByteChangedIsRefused(t *testing.T) {
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	game := arena.Game
	game.Version = version(t, tree("walls.txt", "###\n"))
	match, err := server.Host(s, &game, server.Options[arena.State]{})
	if err != nil {
		t.Fatal(err)
	}
	for walls, want := range map[string]error{"###\r\n": nil, "#.#\n": client.ErrWrongVersion} {
		theirs := arena.Game
		theirs.Version = version(t, tree("walls.txt", walls))
		session, err := client.Join(t.Context(), &theirs, match.Invite(), client.Options{})
		if !errors.Is(err, want) {
			t.Errorf("%q gave %v", walls, err)
		}
		if err == nil {
			session.Close()
		}
	}
}
