// Package rules is the game: race over the ice for the coin, and knock rivals out of the way.
package rules

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// Rink and Radius are in pixels, from the middle of the ice and of a skater. Goal coins win a round.
const Rink, Radius, Goal = 190, 12, 10 //nolint:revive // one comment serves all three

// Game is all that the server, the client and the lab need. A client of another Version is refused.
var Game = sametick.Game[State, Input]{Name: "mygame", Version: "1", Step: step, Bot: bot, Score: score}

// Input is what a player does on one tick. The tags say how each field travels.
type Input struct {
	Move fixed.Vec2 `net:"precision=0.125,min=-1,max=1"`
	Dash bool       `net:"press"`
}

// State is the whole match.
type State struct {
	Skaters sametick.Table[Skater]
	Coin    fixed.Vec2 `net:"discrete"`
	Wins    sametick.Events[Skater]
}

// Skater is one player's piece.
type Skater struct {
	Name        string     `net:"max=32"`
	Pos         fixed.Vec2 `net:"precision=0.1,position"`
	Vel         fixed.Vec2 `net:"precision=1"`
	Coins, Rest int32      // Rest counts the ticks until the next dash
}

// step runs one tick. With only fixed numbers and t.Rand, every machine gets the same result.
func step(s *State, t *sametick.Tick[Input]) {
	for _, p := range t.Joined() {
		s.Skaters.Spawn(p, Skater{Name: t.Identity(p).Name, Pos: anywhere(t.Rand(uint64(p)))})
	}
	for p := range t.Left() {
		id, _ := s.Skaters.OwnedBy(p)
		s.Skaters.Remove(id)
	}
	for id, me := range s.Skaters.Simulated() {
		skate(me, t.Input(s.Skaters.Owner(id)), t)
		for _, rival := range s.Skaters.All() {
			toward := rival.Pos.Sub(me.Pos).Unit()
			if hit := me.Vel.Sub(rival.Vel).Dot(toward); hit > 0 && me.Pos.Within(rival.Pos, fixed.Int(2*Radius)) {
				me.Vel, rival.Vel = me.Vel.Sub(toward.Scale(hit)), rival.Vel.Add(toward.Scale(hit))
			}
		}
		// A client may guess where it skates, but not who gets the coin.
		if t.Decides(id) && me.Pos.Within(s.Coin, fixed.Int(Radius+8)) {
			me.Coins, s.Coin = me.Coins+1, anywhere(t.Rand(0))
			if me.Coins >= Goal {
				s.Wins.Emit(id, *me)
				for _, each := range s.Skaters.All() {
					each.Coins = 0
				}
			}
		}
	}
}

func skate(me *Skater, in Input, t *sametick.Tick[Input]) {
	thrust, drag := in.Move.Limit(fixed.One).Scale(fixed.Int(500)), me.Vel.Scale(fixed.Int(2))
	me.Vel = me.Vel.Add(thrust.Sub(drag).Scale(t.Seconds()))
	if me.Rest = max(me.Rest-1, 0); in.Dash && me.Rest == 0 {
		me.Vel, me.Rest = me.Vel.Add(in.Move.Unit().Scale(fixed.Int(350))), int32(t.Ticks(time.Second))
	}
	next := me.Pos.Add(me.Vel.Scale(t.Seconds()))
	if me.Pos = next.Limit(fixed.Int(Rink - Radius)); me.Pos != next { // bounce off the wall
		me.Vel = me.Vel.Sub(next.Unit().Scale(me.Vel.Dot(next.Unit()) * 3 / 2))
	}
}

func anywhere(r *sametick.Rand) fixed.Vec2 {
	return fixed.Dir(r.Between(-fixed.Pi, fixed.Pi)).Scale(fixed.Int(40 + r.IntN(Rink-60)))
}

func bot(p sametick.Player, _ uint64) func(*State, time.Duration) Input {
	return func(view *State, _ time.Duration) (in Input) {
		if _, me := view.Skaters.OwnedBy(p); me != nil { // at half a player's thrust
			in.Move = view.Coin.Sub(me.Pos).Sub(me.Vel.Div(fixed.Int(4))).Limit(fixed.One / 2)
		}
		return in
	}
}

func score(s *State, p sametick.Player) int64 {
	if _, me := s.Skaters.OwnedBy(p); me != nil {
		return int64(me.Coins)
	}
	return 0
}
