package arena

import (
	"math/rand/v2"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// duelRange is how far from its target a bot likes to be.
const duelRange = 8 * fixed.One

// bot plays from its own View, as a person would: it circles the nearest ship
// that it can see, and shoots at a random point across that ship's whole width.
type bot struct {
	me     sametick.Player
	random *rand.Rand

	target sametick.Entity
	aside  fixed.Num // where on the target the next shot goes
	sense  fixed.Num // which way it circles: 1 or -1
	wander fixed.Vec2
	aim    fixed.Num

	nextTurn, nextShot, nextRocket time.Duration
}

func newBot(me sametick.Player, seed uint64) func(*State, time.Duration) Input {
	b := &bot{me: me, random: rand.New(rand.NewPCG(seed, uint64(me))), sense: fixed.One}
	b.nextRocket = b.between(2000, 6000)
	return b.play
}

func (b *bot) between(lowMs, highMs int) time.Duration {
	return time.Duration(lowMs+b.random.IntN(highMs-lowMs)) * time.Millisecond
}

// signed is a number from -limit to limit.
func (b *bot) signed(limit fixed.Num) fixed.Num {
	return fixed.Num(b.random.Int64N(int64(2*limit+1))) - limit
}

var boasts = [...]string{"gg", "too easy", "who is next?", "blame your ping", "saw that coming", "stay down", "nice try", "lucky shot"}

func (b *bot) play(view *State, now time.Duration) Input {
	for kill := range view.Kills.All() {
		if kill.Value.Killer == b.me && (kill.Value.Wins || b.random.IntN(12) == 0) {
			_ = view.Chat.Send(Say{Text: boasts[b.random.IntN(len(boasts))]}) // a boast can be spared
		}
	}
	own, ship := view.Ships.OwnedBy(b.me)
	if ship == nil || ship.Health == 0 {
		return Input{Aim: b.aim}
	}
	if now >= b.nextTurn {
		b.nextTurn, b.sense, b.wander = now+b.between(400, 1300), -b.sense, fixed.Dir(b.signed(fixed.Pi))
	}
	id, target := b.choose(view, own, ship.Pos)
	if id != b.target {
		b.target, b.nextShot = id, max(b.nextShot, now+b.between(300, 600)) // time to react
	}
	in := Input{Move: b.wander}
	b.aim = b.wander.Angle()
	if target != nil {
		to := target.Pos.Sub(ship.Pos)
		ahead := to.Unit()
		across := fixed.Vec2{X: -ahead.Y, Y: ahead.X}
		closing := ((to.Len() - duelRange) / 6).Clamp(-fixed.One, fixed.One)
		in.Move = across.Scale(b.sense).Add(ahead.Scale(closing)).Unit()
		b.aim = to.Add(across.Scale(b.aside)).Angle()
	}
	if view.reach(ship.Pos, in.Move) < 2*ShipRadius { // about to scrape a wall
		b.nextTurn = min(b.nextTurn, now+100*time.Millisecond)
	}
	in.Aim = b.aim
	// With nobody in sight it still fires now and then.
	if now >= b.nextShot && (target != nil || now >= b.nextShot+time.Second) {
		in.Fire, b.nextShot, b.aside = true, now+b.between(450, 850), b.signed(ShipRadius)
	}
	if now >= b.nextRocket {
		in.Rocket, b.nextRocket = true, now+b.between(4000, 9000)
	}
	return in
}

// choose keeps to the same target while it can, and otherwise takes the nearest.
func (b *bot) choose(view *State, own sametick.Entity, from fixed.Vec2) (sametick.Entity, *Ship) {
	visible := func(ship *Ship) bool {
		to := ship.Pos.Sub(from)
		return ship.Health > 0 && view.reach(from, to.Unit()) >= to.Len()
	}
	if ship := view.Ships.Get(b.target); ship != nil && visible(ship) {
		return b.target, ship
	}
	var best sametick.Entity
	least := fixed.Max
	for id, ship := range view.Ships.All() {
		if distance := ship.Pos.Sub(from).Len(); id != own && distance < least && visible(ship) {
			best, least = id, distance
		}
	}
	return best, view.Ships.Get(best)
}
