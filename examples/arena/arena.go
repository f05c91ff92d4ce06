// Package arena is a top-down shooter, written on Sametick's public API alone.
//
// Ships have a hitscan gun and a rocket. The first to ten kills wins the round.
// A player is not sent the ships and rockets that walls hide from them.
// Its one setting is harmless=true, which turns off damage and knock-back.
package arena

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// Game is the arena's rules.
var Game = sametick.Game[State, Input]{
	Name: "arena", Version: "1", TickRate: 60,
	Models: []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback, sametick.Owners},
	Setup:  setup, Step: step, Relevance: relevance, Bot: newBot, Score: kills, Cheats: cheats,
	Suspension: sametick.Suspension{Policy: sametick.SuspendBot},
}

// Input is what a player does on a tick.
type Input struct {
	Move   fixed.Vec2 `net:"precision=0.125,min=-1,max=1"`
	Aim    fixed.Num  `net:"precision=0.002,angle"`
	Fire   bool       `net:"press"`
	Hold   bool       // keeps the gun firing
	Rocket bool       `net:"press"`
}

// State is the whole match. Lengths are in metres, and timers in ticks.
type State struct {
	Walls    []Wall `net:"const,max=32"`
	Harmless bool   `net:"const"`

	Ships   sametick.Table[Ship] `net:"rewind"`
	Rockets sametick.Table[Rocket]
	Pilots  sametick.Table[Pilot] `net:"by=host"`

	Blows  sametick.Posts[blow]
	Deaths sametick.Posts[Kill]

	Shots  sametick.Events[Shot] `net:"unreliable"`
	Hits   sametick.Events[Hit]
	Blasts sametick.Events[Blast]
	Kills  sametick.Events[Kill]
	Lines  sametick.Events[Line]

	Splashes sametick.Events[Hit]

	Chat sametick.Commands[Say] `net:"rate=2"`
}

// Ship is a player's body. It is dead while its Health is zero.
type Ship struct {
	Pos      fixed.Vec2 `net:"precision=0.01,position"`
	Aim      fixed.Num  `net:"precision=0.05,angle"`
	Health   uint8
	Shielded bool

	Vel          fixed.Vec2 `net:"to=owner"`
	GunReload    uint16     `net:"to=owner"`
	RocketReload uint16     `net:"to=owner"`
	// Timer runs down to whatever comes next: the respawn, the end of the
	// shield, or a little more health.
	Timer uint16 `net:"to=owner"`

	watchers watchers `net:"to=host"`
}

// Rocket flies straight until it meets something.
type Rocket struct {
	Pos     fixed.Vec2 `net:"precision=0.05,position"`
	Heading fixed.Num  `net:"precision=0.05,angle,discrete"`

	watchers watchers `net:"to=host"`
}

// Pilot is a player's line on the scoreboard.
type Pilot struct {
	Name                string `net:"max=32"`
	Kills, Deaths, Wins uint16
}

// blow is what a shot or a blast does to a ship.
type blow struct {
	By     sametick.Player
	Damage uint8
	Push   fixed.Vec2 `net:"min=-24,max=24"`
}

// Shot is the gun of the source ship going off.
type Shot struct {
	Aim    fixed.Num `net:"precision=0.01,angle"`
	Length fixed.Num `net:"precision=0.25"`
}

// Hit is the gun of the source ship striking another. In Splashes, which go
// to the shooter alone, it is the blast of the source rocket catching one.
type Hit struct{ Target sametick.Entity }

// Blast is the source rocket going off.
type Blast struct {
	At fixed.Vec2 `net:"precision=0.25"`
}

// Kill is one player destroying another's ship, perhaps to win the round.
type Kill struct {
	Killer, Victim sametick.Player
	Wins           bool
}

// MaxChat is the most bytes in a line of chat.
const MaxChat = 120

// Say is a line of chat on its way to the host.
type Say struct {
	Text string `net:"max=120"`
}

// Line is a line of chat on its way to everyone.
type Line struct {
	From sametick.Player
	Text string `net:"max=120"`
}

// kills counts those of the rounds that a player has won, and of this one.
func kills(s *State, p sametick.Player) int64 {
	if _, pilot := s.Pilots.OwnedBy(p); pilot != nil {
		return int64(pilot.Wins)*KillsToWin + int64(pilot.Kills)
	}
	return 0
}

func setup(s *State, match *sametick.Setup) error {
	s.Harmless = match.Bool("harmless", false)
	s.Walls = walls()
	levelSightlines() // surveyed now, so that no tick waits for it
	return nil
}
