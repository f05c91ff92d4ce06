package crowd

import (
	"math/rand/v2"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// bot strolls. It looks at its View only when it turns, so a thousand are cheap.
type bot struct {
	me       sametick.Player
	random   *rand.Rand
	input    Input
	nextTurn time.Duration
}

func newBot(me sametick.Player, seed uint64) func(*State, time.Duration) Input {
	return (&bot{me: me, random: rand.New(rand.NewPCG(seed, uint64(me)))}).play
}

func (b *bot) play(view *State, now time.Duration) Input {
	if now < b.nextTurn || view.Side == 0 {
		return b.input
	}
	seconds := 2 + b.random.IntN(4)
	b.nextTurn = now + time.Duration(seconds)*time.Second - time.Duration(b.random.Int64N(int64(time.Second/2)))
	move := fixed.Dir(fixed.Num(b.random.Int64N(int64(2 * fixed.Pi)))).Scale(fixed.Ratio(50+b.random.IntN(40), 100))
	if _, avatar := view.Avatars.OwnedBy(b.me); avatar != nil {
		low, high := view.grounds()
		goal := avatar.Pos.Add(move.Scale(avatarSpeed * fixed.Num(seconds)))
		if goal.X < low || goal.X > high {
			move.X = -move.X
		}
		if goal.Y < low || goal.Y > high {
			move.Y = -move.Y
		}
	}
	b.input.Move = move
	return b.input
}
