// Package crates is a physics playground, written on Sametick's public API and
// the cp engine. Two crews take crates from one heap, and stack them on their docks.
//
// It is made for the owners model: whoever sets a crate moving simulates it, and
// all that it strikes, until they rest. The engine computes with floats, which
// differ between machines, so the game does not run under the input models.
package crates

import (
	"github.com/jakecoffman/cp/v2"

	"github.com/sametick/sametick"
)

// Game is the rules of crates.
var Game = sametick.Game[State, Input]{
	Name: "crates", Version: "1",
	Models: []sametick.Model{sametick.Owners, sametick.Snapshots},
	Setup:  setup, Step: step, Bot: newBot,
	Suspension: sametick.Suspension{Policy: sametick.SuspendBot},
}

// Input is a player's legs and hand.
type Input struct {
	Run  int8 `net:"min=-1,max=1"` // 1 is right
	Jump bool
	// Aim is where the hand is wanted, from the docker's middle. It gets no further than Reach.
	Aim cp.Vector `net:"precision=0.02,min=-4,max=4"`
	// Grab picks up the crate at the hand, which stays there for as long as Hold does.
	Grab bool `net:"press"`
	Hold bool
	// Shove throws the crate in hand, or else knocks away what lies towards Aim.
	Shove bool `net:"press"`
}

// State is the whole match. Lengths are in metres, from the foot of the left wall, and Y is up.
type State struct {
	// Points are what the crates on each crew's dock are worth.
	Points [2]uint16

	Dockers sametick.Table[Docker]
	Crates  sametick.Table[Crate]
	Tallies sametick.Table[Tally] `net:"by=host"`

	Knocks sametick.Posts[Knock]

	Shoves   sametick.Events[Shove]
	Stacked  sametick.Events[Stacked]
	Shipping sametick.Events[Shipment]
}

// Motion is where a body is, and how fast it goes. The bounds keep another peer's numbers fit for the engine.
type Motion struct {
	Pos cp.Vector `net:"precision=0.01,position,min=0,max=40"`
	Vel cp.Vector `net:"precision=0.1,min=-20,max=20"`
}

// Docker is a player's body.
type Docker struct {
	Motion
	// Crew is 0 for the left dock and 1 for the right.
	Crew uint8 `net:"max=1"`
	// Grounded says that it stands on something, and Clinging that it is against the side of a crate.
	Grounded, Clinging bool
	// Dazed counts down the ticks after a knock, and Winded those until the next shove.
	Dazed  uint16
	Winded uint16 `net:"to=owner"`
}

// Crate is a box of one metre. Its owner simulates it, and at rest it has none.
type Crate struct {
	Motion
	Angle float64 `net:"precision=0.01,angle"`
	Spin  float64 `net:"precision=0.1,min=-20,max=20"`
	// Awake is set while it moves, and Calm grows while it hardly does.
	Awake bool
	Calm  uint16
	// Held says that its owner carries it. It then passes through everything.
	Held bool `net:"held"`
	// Worth is its tier on a dock, from 1, as of when it last came to rest. Elsewhere it is zero.
	Worth uint8 `net:"max=40"`
	// Footing sums up where it and its neighbours were when the host last found it steady.
	Footing uint8
	// By is who last grabbed or shoved it.
	By sametick.Player
}

// Tally is a player's line on the scoreboard.
type Tally struct {
	Name string `net:"max=32"`
	Crew uint8
	// Points and Crates are their share of what is on their crew's dock.
	Points, Crates uint16
	Wins           uint16
}

// Knock is a shove on its way to whoever simulates the crate or the docker that it met.
type Knock struct {
	Vel cp.Vector `net:"precision=0.1,min=-20,max=20"`
}

// Shove is the source docker shoving or throwing.
type Shove struct {
	At cp.Vector `net:"precision=0.05"`
}

// Stacked is the source crate coming to rest on a dock, and gaining in worth.
type Stacked struct {
	At    cp.Vector `net:"precision=0.05"`
	Worth uint8
}

// Shipment is a crew winning a round.
type Shipment struct{ Crew uint8 }

type tick = sametick.Tick[Input]

func step(s *State, t *tick) {
	if t.Decides(sametick.Entity{}) {
		s.enrol(t)
		s.referee(t)
	}
	for id, d := range s.Dockers.Simulated() {
		s.work(t, id, d)
	}
	for id, knock := range s.Knocks.Take() {
		s.knock(t, id, knock)
	}
	for id, c := range s.Crates.Simulated() {
		if c.Held {
			s.carry(t, id, c)
		}
	}
	s.move(t)
}
