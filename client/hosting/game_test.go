package hosting_test

import (
	"github.com/sametick/sametick"
)

type input struct{ Push, Win bool }

type pusher struct{ Pushes uint32 }

type state struct {
	Age     uint32
	Level   string `net:"max=8"`
	Pushers sametick.Table[pusher]
}

// game counts ticks, and each player's pushes.
var game = sametick.Game[state, input]{
	Name: "push", TickRate: 30, Models: []sametick.Model{sametick.Rollback, sametick.Snapshots, sametick.Owners},
	Setup: func(s *state, setup *sametick.Setup) error {
		s.Level = setup.Text("level", "")
		return nil
	},
	Step: func(s *state, t *sametick.Tick[input]) {
		s.Age++
		for _, p := range t.Joined() {
			s.Pushers.Spawn(p, pusher{})
		}
		for id, row := range s.Pushers.Simulated() {
			owner := s.Pushers.Owner(id)
			if t.Input(owner).Push {
				row.Pushes++
			}
			if t.Input(owner).Win {
				t.End(sametick.Result{Player: owner, Rank: 1})
			}
			for gone := range t.Left() {
				if gone == owner {
					s.Pushers.Remove(id)
				}
			}
		}
	},
}
