package duel

import (
	"math/rand/v2"
	"time"

	"github.com/sametick/sametick"
)

// bot plays from its own View, as a person would: it looks at the fight a few
// times a second, and holds the stick as it is until it looks again.
type bot struct {
	me     sametick.Player
	random *rand.Rand

	held     Input
	nextLook time.Duration
}

func newBot(me sametick.Player, seed uint64) func(*State, time.Duration) Input {
	return (&bot{me: me, random: rand.New(rand.NewPCG(seed, uint64(me)))}).play
}

func (b *bot) play(view *State, now time.Duration) Input {
	if b.held.Light, b.held.Heavy = false, false; now >= b.nextLook {
		b.held, b.nextLook = b.look(view), now+time.Duration(170+b.random.IntN(230))*time.Millisecond
	}
	return b.held
}

func (b *bot) chance(percent int) bool { return b.random.IntN(100) < percent }

func (b *bot) look(view *State) Input {
	_, me := view.Fighters.OwnedBy(b.me)
	if me == nil {
		return Input{}
	}
	foe := view.corner(-me.Corner)
	if view.Bout.Phase != Fighting || foe.Fighter == nil {
		return Input{Light: view.Bout.Phase == BoutOver && !me.Rematch}
	}
	gap, ahead := (foe.Pos.X-me.Pos.X).Abs()-halfWidth, me.Facing
	jab, kick := attacks[Standing][0].Reach, attacks[Standing][1].Reach
	var in Input
	switch {
	case me.Stance == Airborne:
		in.Heavy = gap < 2*kick
	case gap > 2*kick:
		if in.X = ahead; b.chance(20) {
			in.X = 0
		}
	case foe.Attack() != nil && !foe.Spent && b.chance(60), b.chance(15):
		if in.X = -ahead; foe.Stance != Airborne && b.chance(50) {
			in.Y = -1
		}
	case gap > kick:
		if in.X = ahead; b.chance(20) {
			in.Y = 1
		}
	default:
		in.Light = gap < jab && b.chance(65)
		if in.Heavy = !in.Light; b.chance(35) || in.Light && foe.Stance == Crouching {
			in.Y = -1
		}
	}
	return in
}
