//go:build !js

package demo

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/server"
)

func startMatches(t *testing.T, opts options) *matches {
	log := slog.New(slog.DiscardHandler)
	s, err := server.Listen(server.Config{Addr: "127.0.0.1:0", WebTransportAddr: server.Off, Logger: log})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	all := newMatches(t.Context(), s, newGames(newGhosts(1)), opts, log)
	t.Cleanup(all.wait)
	return all
}

func ask(all *matches, name, site string) int {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, menu.StartPath+name, nil)
	r.Header.Set("Sec-Fetch-Site", site)
	mux := http.NewServeMux()
	all.route(mux)
	mux.ServeHTTP(w, r)
	return w.Code
}

func TestThereIsOneMatchForEachChoiceAndNoOther(t *testing.T) {
	all, choices := startMatches(t, options{}), 0
	if code := ask(all, menu.Games[1].Best().String(), "cross-site"); code != http.StatusForbidden || len(all.running) > 0 {
		t.Errorf("another site's page got %d", code)
	}
	for _, game := range menu.Games {
		for _, model := range game.Models {
			choice := menu.Choice{Game: game.Name, Model: model}
			code, first := ask(all, choice.String(), "same-origin"), all.running[choice]
			if choices++; code != http.StatusOK || ask(all, choice.String(), "same-origin") != code || all.running[choice] != first {
				t.Errorf("%v got %d, or a second match", choice, code)
			}
		}
	}
	for _, name := range []string{"arena", "arena-", "crowd-snapshots", "skirmish-video", "-"} {
		if code := ask(all, name, "same-origin"); code != http.StatusNotFound {
			t.Errorf("%s got %d", name, code)
		}
	}
	if all.gateway.Load() != nil {
		t.Error("the port for video is open, and nobody picked that")
	}
	if len(all.running) != choices {
		t.Errorf("%d matches run for %d choices", len(all.running), choices)
	}
}

func TestAMatchEndsOnceOnlyBotsAreLeft(t *testing.T) {
	const linger = time.Second
	all, choice := startMatches(t, options{bots: 5, linger: linger}), menu.Games[1].Best()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var m *match
	var person *client.Session[duel.State, duel.Input]
	for err := errors.New("not yet"); err != nil; { // a busy machine may take longer to join than the match waits
		if m, err = all.start(choice); err != nil || ctx.Err() != nil {
			t.Fatal(err, ctx.Err())
		}
		person, err = client.Join(ctx, &duel.Game, m.Invite(), client.Options{})
	}
	defer person.Close()
	for began := time.Now(); time.Since(began) < 2*linger || person.View().Entrants.Len() != 2; time.Sleep(10 * time.Millisecond) {
		if err := person.Update(time.Now(), duel.Input{}); err != nil || ctx.Err() != nil {
			t.Fatalf("with %d players: %v", person.View().Entrants.Len(), err)
		}
	}
	person.Close()
	select {
	case <-m.over.Done():
	case <-ctx.Done():
		t.Fatal("the match went on for its bot")
	}
	if again, err := all.start(choice); err != nil || again == m {
		t.Errorf("it did not start afresh: %v", err)
	}
}

func TestEachSettingGoesToItsOwnGame(t *testing.T) {
	games := newGames(newGhosts(1))
	if err := games.check(map[string]string{"harmless": "true", "units": "500"}); err != nil {
		t.Error(err)
	}
	for key, want := range map[string]string{"units": "from 10 to 20000", "harmless": "true or false", "gravity": "use harmless or units"} {
		if err := games.check(map[string]string{key: "lots"}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s=lots: %v", key, err)
		}
	}
}

func TestBotsJoinAStreamedMatch(t *testing.T) {
	all := startMatches(t, options{bots: 1})
	m, err := all.start(menu.Choice{Game: duel.Game.Name, Model: sametick.Video})
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	second, err := client.Join(ctx, &duel.Game, m.Invite(), client.Options{Credential: all.gateway.Load().Credential(botCredential)})
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	for ; second.View().Entrants.Len() != 2; time.Sleep(10 * time.Millisecond) {
		if err := second.Update(time.Now(), duel.Input{}); err != nil || ctx.Err() != nil {
			t.Fatalf("with %d players: %v", second.View().Entrants.Len(), err)
		}
	}
	if m.company.emptyFor() == 0 {
		t.Error("a bot counts as company")
	}
}
