package rules

import (
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

// A Sim steps the rules with no network at all.
func TestTheLastCoinWinsTheRound(t *testing.T) {
	sim, err := sametick.NewSim(&Game, sametick.SimOptions{})
	if err != nil {
		t.Fatal(err)
	}
	ann := sim.Join(sametick.Identity{Name: "Ann"})
	if err := sim.Step(); err != nil {
		t.Fatal(err)
	}
	_, skater := sim.State().Skaters.OwnedBy(ann)
	skater.Pos, skater.Coins = sim.State().Coin, Goal-1
	if err := sim.Step(); err != nil {
		t.Fatal(err)
	}
	winner := ""
	for win := range sim.State().Wins.All() {
		winner = win.Value.Name
	}
	if coins := score(sim.State(), ann); winner != "Ann" || coins != 0 {
		t.Errorf("the winner is %q, and Ann starts the next round with %d coins", winner, coins)
	}
}

// The lab has bots play a minute on a simulated network, in virtual time.
func TestPlaysWellOnABadLink(t *testing.T) {
	for _, model := range []sametick.Model{sametick.Snapshots, sametick.Rollback} {
		t.Run(model.String(), func(t *testing.T) {
			report, err := lab.Run(&Game, lab.Options[State]{Sync: model, Players: 4, Link: "delay=50ms,jitter=5ms,loss=5%"})
			if err != nil {
				t.Fatal(err)
			}
			if err := report.Err(); err != nil {
				t.Error(err)
			}
			if report.InputDelay.P50 > 70 {
				t.Errorf("an input takes %.0f ms to show", report.InputDelay.P50)
			}
			if *report.Score < 10 {
				t.Errorf("the bots took only %d coins", *report.Score)
			}
		})
	}
}

// Lockstep and rollback need every machine to get the same State from the same inputs.
func TestIsDeterministic(t *testing.T) {
	report, err := lab.Check(&Game, lab.CheckOptions[State]{})
	if err != nil {
		t.Fatal(err)
	}
	if err := report.Err(); err != nil {
		t.Error(err)
	}
}
