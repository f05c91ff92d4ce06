package lab_test

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/lab"
)

func TestTheScoreOutlastsRoundsOrComesFromTheResults(t *testing.T) {
	type state struct{ Points int64 }
	game := sametick.Game[state, struct{ On bool }]{
		Name: "rounds",
		Step: func(s *state, t *sametick.Tick[struct{ On bool }]) {
			switch n := t.Number(); {
			case n == 1 || n == 105:
				s.Points = 50
			case n > 100 && n <= 110:
				s.Points++
			case n == 150:
				t.End(sametick.Result{Player: 1, Score: 3}, sametick.Result{Player: 2, Score: 4})
			}
		},
		Bot: func(sametick.Player, uint64) func(*state, time.Duration) struct{ On bool } {
			return func(*state, time.Duration) (in struct{ On bool }) { return in }
		},
	}
	score := func(length time.Duration) int64 {
		r := run(t, &game, lab.Options[state]{Players: 2, For: length})
		if r.PositionError.Samples != 0 {
			t.Errorf("a game with no positions has the error %+v", r.PositionError)
		}
		if r.Score == nil {
			return -1
		}
		return *r.Score
	}
	unfinished, ended := score(2*time.Second), score(3*time.Second)
	game.Score = func(s *state, _ sametick.Player) int64 { return s.Points }
	if rises := score(3 * time.Second); unfinished != -1 || ended != 7 || rises != 2*9 {
		t.Errorf("the scores are %d, %d and %d", unfinished, ended, rises)
	}
}

func TestRollbackShowsOthersAstrayAndLockstepDoesNot(t *testing.T) {
	distance := func(sync sametick.Model, link string) lab.Distances {
		return play(t, options{Sync: sync, Link: link, Players: 2, For: 5 * time.Second, Seed: 1, Turns: sametick.Turns{WaiveSecrets: true}}).PositionError
	}
	near, far, exact := distance(sametick.Rollback, "delay=30ms"), distance(sametick.Rollback, "delay=100ms"), distance(sametick.Lockstep, "delay=100ms")
	if exact.Samples == 0 || exact.Max > 0.001 || far.P99 < 2*near.P99 || far.P99 < arena.ShipRadius.Float()/4 {
		t.Errorf("seed 1: %+v and %+v under rollback, and %+v under lockstep", near, far, exact)
	}
}
