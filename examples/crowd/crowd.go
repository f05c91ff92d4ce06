// Package crowd is a large world of walkers, written on Sametick's public API alone.
//
// The walkers wander, and each player strolls among them and sees about a
// hundred. Or they replay a recording, and every player sees them all.
// docs/examples.md has the settings and the format of a recording.
package crowd

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// Game is the crowd's rules.
var Game = sametick.Game[State, Input]{
	Name: "crowd", Version: "1", TickRate: 30,
	Setup: setup, Step: step, AllowMove: allowMove, Bot: newBot,
}

// Input is what a player does on a tick.
type Input struct {
	Move fixed.Vec2 `net:"precision=0.0625,min=-1,max=1"`
}

// State is the whole match. Lengths are in metres.
type State struct {
	// Side is that of the square, which has a corner at the origin. It is zero in a replay.
	Side fixed.Num `net:"const"`

	Walkers sametick.Table[Walker]
	Avatars sametick.Table[Avatar]

	tape     tape     `net:"const,to=host"`
	playhead playhead `net:"to=host"`
}

// Walker is one of the crowd.
type Walker struct {
	Pos fixed.Vec2 `net:"precision=0.01,position"`

	course course `net:"to=host"`
	// sample is, in a replay, the last of its samples that it has reached.
	sample int32 `net:"to=host"`
}

// Avatar is a player's body.
type Avatar struct {
	Pos fixed.Vec2 `net:"precision=0.01,position"`
}

type tick = sametick.Tick[Input]

func step(s *State, t *tick) {
	if s.Side == 0 {
		s.replay(t)
		return
	}
	s.steerAvatars(t)
	s.wander(t)
}
