//go:build !js

package client_test

import (
	"log/slog"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/server"
)

func TestTickIsThatOfTheViewsGlobalFields(t *testing.T) {
	type clock struct{ Now uint64 }
	game := sametick.Game[clock, bool]{
		Name: "clock", Models: []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Rollback, sametick.Owners},
		Step: func(s *clock, t *sametick.Tick[bool]) {
			if t.Decides(sametick.Entity{}) {
				s.Now = t.Number()
			}
		},
	}
	s := must(server.Listen(server.Config{Addr: "127.0.0.1:0", WebTransportAddr: server.Off, Logger: slog.New(slog.DiscardHandler)}))
	t.Cleanup(s.Close)
	for _, sync := range game.Models {
		t.Run(sync.String(), func(t *testing.T) {
			t.Parallel()
			match := must(server.Host(s, &game, server.Options[clock]{Sync: sync}))
			for match.Stats().Tick < 3 {
				time.Sleep(10 * time.Millisecond)
			}
			session := must(client.Join(t.Context(), &game, match.Invite(), client.Options{Link: "delay=40ms"}))
			defer session.Close()
			if session.Tick() < session.View().Now {
				t.Errorf("the first View, of tick %d, has the tick %d", session.View().Now, session.Tick())
			}
			for first := session.View().Now; session.View().Now < first+30; time.Sleep(10 * time.Millisecond) {
				if check(t, session.Update(time.Now())); session.Tick() < session.View().Now || sync != sametick.Owners && session.Tick() > session.View().Now {
					t.Fatalf("the View of tick %d has the tick %d", session.View().Now, session.Tick())
				}
			}
		})
	}
}
