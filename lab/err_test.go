package lab

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
)

func TestErrNamesWhatWentWrong(t *testing.T) {
	for want, opts := range map[string]Options[visitors]{
		"player 2 lost their seat": {LinkFor: map[int]string{2: "loss=100%"}, TickRate: 5, For: 12 * time.Second},
		"before its fault":         {Fault: Outage},
		"1 of the players":         {For: 3 * time.Second, Clients: map[int]Client{2: {Visits: []Visit{{Leave: time.Second}, {Join: 2 * time.Second, Leave: 2001 * time.Millisecond}}}}},
		"had not finished joining": {Link: "delay=400ms", For: time.Second},
		"desynced: ":               {Sync: sametick.Rollback, TickRate: 10, Fault: Desync, For: time.Second},
	} {
		opts.Players = 2
		r, err := Run(&visiting, opts)
		if err != nil || r.Err() == nil || !strings.Contains(r.Err().Error(), want) {
			t.Errorf("want %q, and got %v and %+v", want, err, r)
		}
	}
	if err := (&Report{Flagged: 1}).Err(); err == nil || !strings.Contains(err.Error(), "violation") || !strings.Contains(err.Error(), "agree") {
		t.Errorf("got %v", err)
	}
	leaky, calls := visiting, 0
	leaky.Step = func(s *visitors, _ *sametick.Tick[bool]) { calls++; s.Over = calls%3 == 0 }
	if r, err := Check(&leaky, CheckOptions[visitors]{For: time.Second}); err != nil || r.Err() == nil || !strings.Contains(r.Err().Error(), "Over") {
		t.Errorf("got %v and %+v", err, r)
	}
}

func TestJoiningTakesItsRoundTrips(t *testing.T) {
	join := func(link string) float64 {
		r, err := Run(&visiting, Options[visitors]{Players: 1, Link: link, For: 4 * time.Second, Clients: map[int]Client{1: {Visits: []Visit{{Join: time.Second}}}}})
		if err != nil {
			t.Fatal(err)
		}
		return r.Join.P50
	}
	if near, far := join("perfect"), join("delay=100ms"); near <= 0 || near > 500 || far < near+400 {
		t.Errorf("joining took %v ms, and at a round trip of 200 ms, %v", near, far)
	}
}

func TestAHookThatCannotSaveFailsTheRun(t *testing.T) {
	full := errors.New("the disk is full")
	for name, hooks := range map[string]sametick.Hooks[visitors]{
		"Stop": {Stop: func(*visitors, []sametick.Result) error { return full }},
		"Leave": {Leave: func(*visitors, sametick.Player, sametick.Identity, sametick.LeaveReason) func(context.Context) error {
			return func(context.Context) error { return full }
		}},
	} {
		_, ran := Run(&visiting, Options[visitors]{For: time.Second, Hooks: hooks})
		_, checked := Check(&visiting, CheckOptions[visitors]{For: time.Second, Hooks: hooks})
		if !errors.Is(ran, full) || !errors.Is(checked, full) {
			t.Errorf("from %s, Run got %v and Check %v", name, ran, checked)
		}
	}
}

func TestEmitToEveryoneReachesThoseWhoCannotSeeItsSource(t *testing.T) {
	type alarm struct {
		Hidden sametick.Table[struct{ N uint8 }] `net:"to=host"`
		Rings  sametick.Events[uint8]
	}
	game := sametick.Game[alarm, bool]{
		Name: "alarm",
		Step: func(s *alarm, t *sametick.Tick[bool]) {
			if t.Number() == 60 && t.Decides(sametick.Entity{}) {
				s.Rings.EmitTo(s.Hidden.Spawn(0, struct{ N uint8 }{}), 1, 1, sametick.Everyone)
			}
		},
		Bot: func(sametick.Player, uint64) func(*alarm, time.Duration) bool {
			return func(*alarm, time.Duration) bool { return false }
		},
	}
	rings := 0
	if _, err := Run(&game, Options[alarm]{Players: 3, For: 2 * time.Second, Watch: func(_ int, _ sametick.Player, view *alarm) {
		for range view.Rings.All() {
			rings++
		}
	}}); err != nil || rings != 3 {
		t.Errorf("three players heard %d rings: %v", rings, err)
	}
}
