package lab

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
)

// visitors counts each player's ticks with a key down, and ends after 5 s.
type visitors struct {
	Rows sametick.Table[struct{ Held uint16 }]
	Over bool
}

var visiting = sametick.Game[visitors, bool]{
	Name: "visiting", TickRate: 20,
	Step: func(s *visitors, t *sametick.Tick[bool]) {
		for _, p := range t.Joined() {
			s.Rows.Spawn(p, struct{ Held uint16 }{})
		}
		var results []sametick.Result
		for id, row := range s.Rows.Simulated() {
			if t.Input(s.Rows.Owner(id)) {
				row.Held++
			}
			results = append(results, sametick.Result{Player: s.Rows.Owner(id), Score: int64(row.Held)})
		}
		if s.Over = t.Number() >= 100; s.Over {
			t.End(results...)
		}
	},
	Bot: func(sametick.Player, uint64) func(*visitors, time.Duration) bool {
		return func(*visitors, time.Duration) bool { return true }
	},
}

func runVisitors(t *testing.T, opts Options[visitors]) *Report {
	t.Helper()
	opts.Link, opts.For = "delay=20ms", 6*time.Second
	r, err := Run(&visiting, opts)
	if err != nil || r.Err() != nil {
		t.Fatalf("%v: %+v", err, r)
	}
	return r
}

func TestHooksSeeEachVisitOfAClientAsItWasDescribed(t *testing.T) {
	for _, sync := range []sametick.Model{sametick.Snapshots, sametick.Rollback} {
		var seen []string
		r := runVisitors(t, Options[visitors]{Sync: sync, Players: 2, Clients: map[int]Client{
			2: {Name: "Ann", Account: "ann", Credential: "ticket", Team: 2, Visits: []Visit{{Leave: time.Millisecond}, {time.Second, 2 * time.Second}, {Join: 3 * time.Second}}},
		}, Hooks: sametick.Hooks[visitors]{
			Admit: func(_ context.Context, who sametick.Identity, credential string) (func(*visitors, sametick.Player), error) {
				seen = append(seen, fmt.Sprintf("%s on %d with %q", who.Name, who.Team, credential))
				return nil, nil
			},
			Leave: func(_ *visitors, _ sametick.Player, who sametick.Identity, why sametick.LeaveReason) func(context.Context) error {
				if who.Account == "ann" {
					seen = append(seen, why.String())
				}
				return nil
			},
		}})
		if got := strings.Join(seen, "; "); got != `Bot 1 on 0 with ""; Ann on 2 with "ticket"; quit; Ann on 2 with "ticket"; match ended` {
			t.Errorf("under %v the hooks saw %s", sync, got)
		}
		if stays, visits := r.Players[0], r.Players[1]; !slices.Equal(visits.Seats, []sametick.Player{2, 3}) || visits.Updates < stays.Updates*0.7 || visits.Updates > stays.Updates*1.1 {
			t.Errorf("under %v the visitor had %+v, and the other %+v", sync, visits, stays)
		}
		if len(r.Results) != 3 || r.Results[1].Score < 3 || r.Results[1].Score > 20 || r.Results[2].Score < 21 || r.Results[2].Score > 40 {
			t.Errorf("under %v, visits of 20 and 40 ticks gave %v", sync, r.Results)
		}
	}
}

func TestCompanionsPlayAndASpectatorWatchesToTheEnd(t *testing.T) {
	sawTheEnd := map[int]sametick.Player{}
	r := runVisitors(t, Options[visitors]{
		Sync: sametick.Rollback, Players: 3, Turns: sametick.Turns{MaxSpectators: 1},
		Clients: map[int]Client{1: {Companions: []string{"Bo"}}, 3: {Spectator: true}},
		Watch: func(n int, me sametick.Player, view *visitors) {
			if view.Over {
				sawTheEnd[n] = me
			}
		},
	})
	if len(r.Results) != 3 || slices.ContainsFunc(r.Results, func(r sametick.Result) bool { return r.Score < 80 }) {
		t.Errorf("not all three played: %v", r.Results)
	}
	if len(r.Players[0].Seats) != 2 || len(r.Players[2].Seats) != 0 || len(sawTheEnd) != 3 || sawTheEnd[2] != r.Players[1].Seats[0] || sawTheEnd[3] != 0 {
		t.Errorf("the end was seen by %v, of %+v", sawTheEnd, r.Players)
	}
}

func TestAHostingPlayerLearnsTheTeams(t *testing.T) {
	teams := map[string]int{}
	runVisitors(t, Options[visitors]{Topology: Hosted, Players: 2, Clients: map[int]Client{1: {Account: "a", Team: 1}, 2: {Account: "b", Team: 2}},
		Hooks: sametick.Hooks[visitors]{Admit: func(_ context.Context, who sametick.Identity, _ string) (func(*visitors, sametick.Player), error) {
			teams[who.Account] = who.Team
			return nil, nil
		}}})
	if teams["a"] != 1 || teams["b"] != 2 {
		t.Errorf("the teams are %v", teams)
	}
}

func TestClientsThatCannotBeAreRefused(t *testing.T) {
	for want, clients := range map[string]map[int]Client{
		"no such player":  {5: {}},
		"its own":         {1: {Account: "a"}, 2: {Account: "a"}},
		"Team must":       {1: {Team: -1}},
		"a lobby's match": {1: {Team: 1}, 2: {Spectator: true}},
		"under snapshots": {1: {Companions: []string{""}}},
		"before the next": {1: {Visits: []Visit{{}, {Join: time.Second}}}},
		"after it starts": {1: {Visits: []Visit{{2 * time.Second, time.Second}}}},
		"outside the run": {1: {Visits: []Visit{{Join: time.Hour}}}},
		"cannot be shown": {1: {Name: "a\nb"}},
	} {
		if _, err := Run(&visiting, Options[visitors]{Clients: clients}); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), "client ") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
