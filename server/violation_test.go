//go:build !js

package server_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/server"
)

func TestReportsOfPlayersAndLeaversBanOnRealSockets(t *testing.T) {
	var match atomic.Pointer[server.Match]
	s, heard := listen(t, server.Config{}), make(chan sametick.Violation, 8)
	m := host(t, s, tallying(0), server.Options[tally]{Sync: sametick.Bucket, Hooks: sametick.Hooks[tally]{
		Violation: func(v sametick.Violation) sametick.Sanction {
			heard <- v
			return sametick.Sanction{Ban: time.Hour}
		},
		Leave: func(_ *tally, p sametick.Player, _ sametick.Identity, why sametick.LeaveReason) func(context.Context) error {
			if why == sametick.Quit || why == sametick.MatchEnded {
				match.Load().Report(p, why.String(), "")
			}
			return nil
		},
	}})
	match.Store(m)
	join := func(key string, companions ...string) (*client.Session[tally, push], error) {
		session, err := client.Join(t.Context(), tallying(0), m.Invite(), client.Options{Key: key, Companions: companions})
		if err == nil {
			t.Cleanup(session.Close)
		}
		return session, err
	}
	hear := func(p sametick.Player, kind string) {
		t.Helper()
		eventually(t, "a violation of the kind "+kind, func() bool { return len(heard) > 0 })
		if v := <-heard; v.Player != p || v.Kind != kind || v.Count != 1 || v.Who.Account == "" {
			t.Fatalf("want %s by player %d, and heard %+v", kind, p, v)
		}
	}

	couch, err := join("couch", "Two")
	if err != nil {
		t.Fatal(err)
	}
	m.Report(couch.Players()[1], "gold", "too rich")
	hear(couch.Players()[1], "gold")
	eventually(t, "the ban", func() bool { return errors.Is(couch.Update(time.Now(), push{}, push{}), client.ErrBanned) })
	if _, err := join("couch", "Two"); !errors.Is(err, client.ErrBanned) {
		t.Errorf("a banned companion came back: %v", err)
	}

	quitter, err := join("quitter")
	if err != nil {
		t.Fatal(err)
	}
	quitter.Close()
	hear(quitter.Player(), "quit")
	if _, err := join("quitter"); !errors.Is(err, client.ErrBanned) {
		t.Errorf("one who was banned for leaving came back: %v", err)
	}

	stayer, err := join("stayer")
	if err != nil {
		t.Fatal(err)
	}
	if count := metric(t, s.Addr(), "violations_total"); count != 2 {
		t.Errorf("the metrics count %v violations", count)
	}
	m.Stop()
	hear(stayer.Player(), "match ended")
}
