package skirmish

import (
	"math/rand/v2"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// bot gives an order every second or two, by the clock alone. It sends a squad
// or two against a flag that it lacks, or now and then pulls them back to one that it holds.
type bot struct {
	me        sametick.Player
	random    *rand.Rand
	nextOrder time.Duration
}

func newBot(me sametick.Player, seed uint64) func(*State, time.Duration) Input {
	return (&bot{me: me, random: rand.New(rand.NewPCG(seed, uint64(me)))}).play
}

func (b *bot) play(view *State, now time.Duration) Input {
	if now < b.nextOrder {
		return Input{}
	}
	// Each order draws the same numbers, so that nothing in the View changes when the next comes.
	b.nextOrder = now + time.Duration(800+b.random.IntN(1600))*time.Millisecond
	squads := uint8(1) << b.random.IntN(Squads)
	squads |= 1 << b.random.IntN(Squads)
	first, second := &view.Flags[b.random.IntN(len(view.Flags))], &view.Flags[b.random.IntN(len(view.Flags))]
	retreats, aside := b.random.IntN(3) == 0, fixed.Dir(2*fixed.Pi/256*fixed.Num(b.random.IntN(256)))
	if _, army := view.Armies.OwnedBy(b.me); army != nil {
		if b.cost(army, second) < b.cost(army, first) {
			first = second
		}
		to := first.At.Add(aside.Scale(view.FlagRadius() / 3))
		_ = view.Orders.Send(Order{Squads: squads, To: to, Attack: first.Holder != b.me || !retreats}) // another follows soon
	}
	return Input{}
}

// cost is lowest for a flag that is near home and not yet the bot's.
func (b *bot) cost(army *Army, flag *Flag) fixed.Num {
	distance := flag.At.Sub(army.Home).Len()
	if flag.Holder == b.me {
		return 3 * distance
	}
	return distance
}
