//go:build !js

package video

import (
	"context"
	"errors"
	"image"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/video/stream"
	"github.com/sametick/sametick/server"
)

type lamp struct {
	Lit    bool
	Secret uint8 `net:"to=host"`
}

var lamps = sametick.Game[lamp, bool]{Name: "lamp", Step: func(s *lamp, t *sametick.Tick[bool]) {
	for _, p := range t.Players() {
		s.Lit = s.Lit || t.Input(p)
	}
	if t.Decides(sametick.Entity{}) {
		s.Secret = 7
	}
}}

func lampScreen(sametick.Player, int) Screen[lamp, bool] {
	var down bool
	return Screen[lamp, bool]{
		Input: func(_ *lamp, _ time.Duration, events []Event) bool {
			for _, e := range events {
				down = e.Key == "KeyL" && e.Down
			}
			return down
		},
		Draw: func(dst *image.RGBA, view *lamp) {
			if dst.Pix[1] = view.Secret; view.Lit {
				dst.Pix[0] = 255
			}
		},
	}
}

func noDelay() time.Duration { return 0 }

func listen(t *testing.T) (*Gateway, *server.Server) {
	t.Helper()
	log := slog.New(slog.DiscardHandler)
	g, err := Listen(Config{Codec: "jpeg", Logger: log})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(g.Close)
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", PublicAddr: "game.invalid", Handler: g, Logger: log})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return g, s
}

func TestOnlyTheGatewaysPlayersJoinAndTheyAreDrawnTheirView(t *testing.T) {
	g, s := listen(t)
	m, err := Host(g, s, &lamps, lampScreen, server.Options[lamp]{Hooks: sametick.Hooks[lamp]{
		Admit: func(_ context.Context, _ sametick.Identity, credential string) (func(*lamp, sametick.Player), error) {
			if credential != "ticket" {
				return nil, errors.New("no ticket")
			}
			return nil, nil
		},
	}})
	if err != nil {
		t.Fatal(err)
	}
	if _, err := client.Join(t.Context(), &lamps, localInvite(s, m), client.Options{Credential: "ticket"}); err == nil || !strings.Contains(err.Error(), "streamed as video") {
		t.Errorf("an ordinary client got %v", err)
	}
	if _, err := g.open(t.Context(), stream.Request{}, noDelay); !errors.Is(err, client.ErrRefused) || !strings.HasSuffix(err.Error(), "no ticket") || strings.Contains(err.Error(), "127.") {
		t.Errorf("a player with no ticket got %v", err)
	}
	if _, err := g.open(t.Context(), stream.Request{Match: "other"}, noDelay); !errors.Is(err, client.ErrNoMatch) {
		t.Errorf("a player of another match got %v", err)
	}
	player, err := g.open(t.Context(), stream.Request{Credential: "ticket"}, noDelay)
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close(false)
	picture, deadline := image.NewRGBA(image.Rect(0, 0, 1, 1)), time.Now().Add(20*time.Second)
	for events := []stream.Event{{Key: "KeyL", Down: true}}; picture.Pix[0] == 0; events = nil {
		if err := player.Step(time.Now(), events); err != nil || time.Now().After(deadline) {
			t.Fatalf("the lamp never lit: %v", err)
		}
		if player.Draw(picture); picture.Pix[1] != 0 {
			t.Fatal("a secret was drawn")
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func TestWhatCannotBeStreamedIsRefused(t *testing.T) {
	g, s := listen(t)
	strategy := lamps
	strategy.Models = []sametick.Model{sametick.Lockstep}
	_, unsuited := Host(g, s, &strategy, lampScreen, server.Options[lamp]{})
	_, other := Host(g, s, &lamps, lampScreen, server.Options[lamp]{Sync: sametick.Rollback})
	_, plain := server.Host(s, &lamps, server.Options[lamp]{Sync: sametick.Video})
	_, screenless := Host(g, s, &lamps, nil, server.Options[lamp]{})
	if _, err := Host(g, s, &lamps, func(sametick.Player, int) (none Screen[lamp, bool]) { return }, server.Options[lamp]{}); err != nil {
		t.Fatal(err)
	}
	player, err := g.open(t.Context(), stream.Request{}, noDelay)
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close(false)
	for want, err := range map[string]error{
		"each player's Screen": screenless, "no Draw": player.Step(time.Now(), nil),
		"does not run under video": unsuited, "use server.Host": other, "video.Host": plain,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, and got %v", want, err)
		}
	}
}
