//go:build !js

package server_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/server"
)

type tally struct {
	Sum   [8]int32 // by player
	Quirk int32
}

type push struct {
	By int8 `net:"min=0,max=9"`
}

// tallying is a game whose Step adds quirk once the first player has pushed.
func tallying(quirk int32) *sametick.Game[tally, push] {
	return &sametick.Game[tally, push]{Name: "tally", Step: func(s *tally, t *sametick.Tick[push]) {
		for _, p := range t.Players() {
			s.Sum[p] = max(s.Sum[p], int32(t.Input(p).By))
		}
		if s.Sum[1] > 0 && s.Quirk == 0 {
			s.Quirk = quirk
		}
	}}
}

func TestCouchPlayASpectatorAndADesyncOnRealSockets(t *testing.T) {
	for _, model := range []sametick.Model{sametick.Lockstep, sametick.Bucket, sametick.Rollback} {
		s, found := listen(t, server.Config{}), make(chan string, 8)
		m := host(t, s, tallying(1), server.Options[tally]{
			Sync: model, Turns: sametick.Turns{MaxSpectators: 1},
			Hooks: sametick.Hooks[tally]{Desync: func(d sametick.Desync[tally]) { found <- d.Text }},
		})
		join := func(quirk int32, opts client.Options) *client.Session[tally, push] {
			session, err := client.Join(t.Context(), tallying(quirk), m.Invite(), opts)
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(session.Close)
			return session
		}
		couch, odd, spectator := join(1, client.Options{Companions: []string{"Two"}}), join(2, client.Options{}), join(1, client.Options{Spectator: true})
		want := tally{Sum: [8]int32{0, 4, 5, 6}, Quirk: 1}
		for deadline := time.Now().Add(20 * time.Second); *couch.View() != want || *odd.View() != want || *spectator.View() != want || len(found) == 0; {
			now := time.Now()
			if err := errors.Join(couch.Update(now, push{4}, push{5}), odd.Update(now, push{6}), spectator.Update(now)); err != nil || now.After(deadline) {
				t.Fatalf("under %v: %v, with the Views %v, %v and %v", model, err, couch.View(), odd.View(), spectator.View())
			}
			time.Sleep(5 * time.Millisecond)
		}
		d, _ := odd.Desync()
		if text := <-found; text != "Quirk: 1 here, 2 on player 3" || d.Client.Quirk != 2 || couch.Stats().Desyncs != 0 {
			t.Errorf("under %v the host was told %q", model, text)
		}
		if _, metrics := get(t, s.Addr(), "/metrics"); couch.Model() != model || len(couch.Players()) != 2 || spectator.Player() != 0 ||
			!strings.Contains(metrics, "sametick_desyncs_total 1\n") || !strings.Contains(metrics, "sametick_players 3\n") {
			t.Errorf("under %v the couch has %v, and the metrics are\n%s", model, couch.Players(), metrics)
		}
	}
}

func TestSnapshotsTakeNoCompanionsOrSpectators(t *testing.T) {
	m := host(t, listen(t, server.Config{}), tallying(1), server.Options[tally]{})
	for _, opts := range []client.Options{{Companions: []string{""}}, {Spectator: true}} {
		if _, err := client.Join(t.Context(), tallying(1), m.Invite(), opts); !errors.Is(err, client.ErrRefused) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
}
