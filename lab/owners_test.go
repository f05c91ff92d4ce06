package lab_test

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/lab"
)

// Converging means one decider for each crate, and the same bits everywhere for those at rest.
func TestCratesPlayWithNoLagInAMeshAndComeToOneRest(t *testing.T) {
	var awake, count int
	r, err := lab.Run(&crates.Game, lab.Options[crates.State]{
		Sync: sametick.Owners, Topology: lab.Mesh, Link: "delay=75ms,loss=5%", For: 8 * time.Second, Seed: 1,
		Hooks: sametick.Hooks[crates.State]{AfterTick: func(s *crates.State, _ uint64) {
			moving := 0
			for id := range s.Crates.All() {
				if s.Crates.Owner(id) != 0 {
					moving++
				}
			}
			awake, count = max(awake, moving), s.Crates.Len()
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if !r.Converged || r.Disconnects > 0 || r.InputDelay.P99 > 1000.0/60+1 || awake < 5 || count < 100 {
		t.Errorf("players had up to %d of %d crates, in %+v", awake, count, r)
	}
}

func TestArenaKeepsScoreUnderOwnersAndDiscardsNothing(t *testing.T) {
	var kills, deaths int
	r, err := lab.Run(&arena.Game, lab.Options[arena.State]{
		Sync: sametick.Owners, Turns: sametick.Turns{WaiveSecrets: true}, Link: "delay=50ms,loss=5%", For: 20 * time.Second, Seed: 1,
		Hooks: sametick.Hooks[arena.State]{AfterTick: func(s *arena.State, _ uint64) {
			for range s.Kills.All() {
				kills++
			}
			deaths = 0
			for _, pilot := range s.Pilots.All() {
				deaths += int(pilot.Deaths)
			}
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if hits := r.Events["Hits"]; !r.Converged || r.DiscardedWrites > 0 || kills == 0 || deaths != kills || hits.Predicted == 0 || hits.Cancelled > 0 {
		t.Errorf("%d kills and %d deaths, in %+v", kills, deaths, r)
	}
}

func TestWritesThatOwnersThrowsAwayAreReported(t *testing.T) {
	careless := arena.Game
	careless.Step = func(s *arena.State, t *sametick.Tick[arena.Input]) {
		arena.Game.Step(s, t)
		for _, ship := range s.Ships.All() {
			ship.Aim++
		}
	}
	r, err := lab.Run(&careless, lab.Options[arena.State]{Sync: sametick.Owners, Turns: sametick.Turns{WaiveSecrets: true}, For: time.Second})
	if err != nil || r.DiscardedWrites < 100 || r.DiscardedIn["Ships"] != r.DiscardedWrites {
		t.Errorf("%v, %+v", err, r)
	}
}

func TestUnderOwnersTheLabSeesWhatReckoningSlowFramesAndOutagesCost(t *testing.T) {
	opts := options{Sync: sametick.Owners, Link: "delay=75ms", For: 10 * time.Second, Turns: sametick.Turns{WaiveSecrets: true}}
	usual := run(t, &arena.Game, opts)
	opts.Off = sametick.Extrapolate
	if late := run(t, &arena.Game, opts); usual.PositionError.P50 == 0 || late.PositionError.P50 < 1.5*usual.PositionError.P50 {
		t.Errorf("the error is %+v with dead reckoning, and %+v without", usual.PositionError, late.PositionError)
	}
	opts.Off, opts.FrameRate = 0, 3
	if slow := run(t, &arena.Game, opts); usual.Stalled != 0 || slow.Stalled < 0.5 {
		t.Errorf("%v of ticks stall at 60 frames a second, and %v at 3", usual.Stalled, slow.Stalled)
	}
	opts.FrameRate, opts.Fault = 0, lab.Outage
	if cut := run(t, &arena.Game, opts); usual.InputDelay.P99 > 17 || cut.InputDelay.P99 < 100 {
		t.Errorf("the input delay is %+v as a rule, and %+v with an outage", usual.InputDelay, cut.InputDelay)
	}
}
