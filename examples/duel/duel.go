// Package duel is a fighting game for two, written on Sametick's public API alone.
//
// The first to win two rounds takes the bout. Further players wait in line, and
// the next replaces the loser. With nobody waiting, the two may have a rematch.
// As in any fighter, time is counted in frames, so another tick rate changes its speed.
package duel

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// Game is the duel's rules.
var Game = sametick.Game[State, Input]{
	Name: "duel", Version: "1", TickRate: FrameRate,
	Models: []sametick.Model{sametick.Rollback, sametick.Lockstep, sametick.Bucket, sametick.Snapshots},
	Step:   step, Bot: newBot,
}

// Input is a stick and two buttons. Holding away from the opponent blocks.
type Input struct {
	X     int8 `net:"min=-1,max=1"` // 1 is right
	Y     int8 `net:"min=-1,max=1"` // 1 jumps, and -1 crouches
	Light bool `net:"press"`
	Heavy bool `net:"press"`
}

// State is the whole match. Lengths are in metres, and times in frames.
type State struct {
	Bout     Bout
	Fighters sametick.Table[Fighter] `net:"rewind"`
	Entrants sametick.Table[Entrant] `net:"unpredicted"`

	Hits sametick.Events[Hit]
}

// Bout is the contest between the two fighters.
type Bout struct {
	Phase Phase
	// Clock runs down to the end of the phase.
	Clock uint16
	// Round counts from 1.
	Round uint8
	// Winner took the last round. It is zero after a draw.
	Winner sametick.Player
}

// Phase is a part of a bout.
type Phase uint8

// The phases, in order. A lone fighter may move about while Waiting.
const (
	Waiting   Phase = 0
	Countdown Phase = 1
	Fighting  Phase = 2
	RoundOver Phase = 3
	BoutOver  Phase = 4
)

// Fighter is the body of one of the two players on the stage.
type Fighter struct {
	// Pos is between the feet. X is zero mid-stage, and Y is the height above the floor.
	Pos fixed.Vec2 `net:"precision=0.005,position"`
	Vel fixed.Vec2 `net:"precision=0.005"` // a frame

	// Corner is -1 for the one who starts each round on the left, and 1 for the other.
	Corner int8
	// Facing is 1 for right and -1 for left.
	Facing int8
	Stance Stance `net:"max=2"`
	Action Action
	// Frame counts the frames of an attack, from zero.
	Frame uint8
	// Stun is the frames left of Reeling or Blocking.
	Stun uint8
	// Freeze holds both fighters still for a moment after a hit.
	Freeze uint8
	// Spent says that this attack has already landed.
	Spent bool
	// Guard says that the stick is held away from the opponent.
	Guard bool
	// Queued is an attack that starts as soon as it can, within Patience frames.
	Queued   Action
	Patience uint8

	Health uint8
	// Combo counts the hits taken without a chance to act between them.
	Combo uint8
	// Rounds are those won in this bout.
	Rounds uint8
	// Rematch says that the player has asked for another bout.
	Rematch bool
}

// Stance is how a fighter holds their body. It picks the attack that a button gives.
type Stance uint8

// The stances.
const (
	Standing  Stance = 0
	Crouching Stance = 1
	Airborne  Stance = 2
)

// Action is what a fighter is busy with.
type Action uint8

// Only a fighter who is Free follows the stick.
const (
	Free     Action = 0
	Light    Action = 1
	Heavy    Action = 2
	Reeling  Action = 3
	Blocking Action = 4
	Down     Action = 5
)

// Entrant is a player, on the stage or in line for it.
type Entrant struct {
	Name string `net:"max=32"`
	// Since is the tick on which they last went to the back of the line.
	Since        uint64
	Wins, Losses uint16
}

// Hit is an attack of the source fighter meeting the other.
type Hit struct {
	At      fixed.Vec2 `net:"precision=0.05"`
	Heavy   bool
	Blocked bool
}

type tick = sametick.Tick[Input]

func step(s *State, t *tick) {
	if t.Decides(sametick.Entity{}) {
		s.enrol(t)
		s.referee(t)
	}
	for id, f := range s.Fighters.Simulated() {
		var in Input
		if s.Bout.Phase == Fighting || s.Bout.Phase == Waiting {
			in = t.Input(s.Fighters.Owner(id))
		}
		f.act(in)
	}
	if left, right := s.corner(-1), s.corner(1); left.Fighter != nil && right.Fighter != nil {
		jostle(left.Fighter, right.Fighter)
		if s.Bout.Phase == Fighting {
			s.trade(t, left, right)
		}
	}
}

// contender is a fighter's row. Its Fighter is nil for an empty corner.
type contender struct {
	*Fighter
	id     sametick.Entity
	player sametick.Player
}

func (s *State) corner(corner int8) contender {
	for id, f := range s.Fighters.All() {
		if f.Corner == corner {
			return contender{f, id, s.Fighters.Owner(id)}
		}
	}
	return contender{}
}
