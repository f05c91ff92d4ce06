package crates

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/jakecoffman/cp/v2"

	"github.com/sametick/sametick"
)

// bot fetches crates from the top of the heap and builds columns on its dock.
// It shoves what is in its way, and now and then throws a crate at the other crew.
type bot struct {
	me     sametick.Player
	random *rand.Rand

	// wanted is the crate that it goes for, until giveUp.
	wanted sametick.Entity
	giveUp time.Duration
	// spiteful says that it will throw that crate.
	spiteful bool
	// was is where it stood at the last look, and stuck says that it has run since and not got far.
	was      cp.Vector
	stuck    bool
	nextLook time.Duration
	last     Input
}

func newBot(me sametick.Player, seed uint64) func(*State, time.Duration) Input {
	return (&bot{me: me, random: rand.New(rand.NewPCG(seed, uint64(me)))}).play
}

func (b *bot) play(view *State, now time.Duration) (in Input) {
	_, d := view.Dockers.OwnedBy(b.me)
	if d == nil {
		return in
	}
	switch _, held := view.Carried(b.me); {
	case held == nil:
		in = b.fetch(view, d, now)
	case !b.last.Hold: // it has let go, and the crate is finding room
	case b.spiteful || now > b.giveUp:
		in, b.wanted = throw(d, held), sametick.Entity{}
	default:
		in, b.wanted = stack(view, d, held), sametick.Entity{}
	}
	if now >= b.nextLook {
		b.stuck = b.last.Run != 0 && math.Abs(d.Pos.X-b.was.X) < 0.5
		b.was, b.nextLook = d.Pos, now+time.Duration(200+b.random.IntN(200))*time.Millisecond
		if aim, ok := b.nuisance(view, d); ok && !in.Hold {
			in.Aim, in.Shove = aim, true
		}
	}
	in.Jump = in.Jump || in.Run != 0 && (b.stuck || d.Clinging)
	in.Grab = in.Grab && !b.last.Grab // a press counts only after a release
	in.Shove = in.Shove && !b.last.Shove
	b.last = in
	return in
}

// nuisance is the way to something that the bot feels like shoving.
func (b *bot) nuisance(view *State, d *Docker) (cp.Vector, bool) {
	for _, other := range view.Dockers.All() {
		if other.Crew != d.Crew && other.Pos.Near(d.Pos, 2*shoveReach) {
			return other.Pos.Sub(d.Pos), b.random.IntN(2) == 0
		}
	}
	atHome := fromWall(d.Crew, d.Pos.X) < DockWidth+2
	if b.stuck {
		return cp.Vector{X: float64(b.last.Run)}, !atHome && b.random.IntN(2) == 0
	}
	_, ahead := view.InGrip(d.Pos.Add(cp.Vector{X: float64(b.last.Run) * shoveReach}))
	return cp.Vector{X: float64(b.last.Run)}, ahead != nil && !atHome && b.random.IntN(4) == 0
}

func (b *bot) fetch(view *State, d *Docker, now time.Duration) Input {
	c := view.Crates.Get(b.wanted)
	if c == nil || c.Held || now > b.giveUp {
		b.choose(view, d, now)
		return Input{}
	}
	aim := c.Pos.Sub(d.Pos)
	if aim.Length() < Reach-1 {
		return Input{Aim: aim, Grab: true, Hold: true}
	}
	return Input{Run: towards(aim.X, 0.5), Jump: math.Abs(aim.X) < 2 && aim.Y > 0, Aim: aim.Clamp(Reach)}
}

// choose prefers a crate that is near and high, and so has little on it.
func (b *bot) choose(view *State, d *Docker, now time.Duration) {
	b.wanted, b.giveUp, b.spiteful = sametick.Entity{}, now+8*time.Second, b.random.IntN(7) == 0
	least := math.Inf(1)
	for id, c := range view.Crates.All() {
		if c.Held || fromWall(d.Crew, c.Pos.X) < DockWidth {
			continue
		}
		if cost := math.Abs(c.Pos.X-d.Pos.X) - 0.9*c.Pos.Y + 2*b.random.Float64(); cost < least {
			b.wanted, least = id, cost
		}
	}
}

// stack fills the dock from the wall outwards, as high as the hand gets from the floor.
func stack(view *State, d *Docker, held *Crate) Input {
	var place cp.Vector
	for x := 0.6; x < DockWidth; x += 1.2 {
		place.X = fromWall(d.Crew, x)
		if place.Y = view.heightAt(place.X, 0.9) + 0.55; place.Y < 4 {
			break
		}
	}
	in := Input{Aim: place.Sub(d.Pos), Hold: !held.Pos.Near(place, 0.1) || held.Vel.Length() > 2}
	if in.Aim.Length() > Reach {
		in.Run, in.Jump = towards(in.Aim.X, 1.6), math.Abs(in.Aim.X) <= 1.6
	} else if in.Aim.Length() < 1.2 {
		in.Run, in.Jump = 1-2*int8(d.Crew), true
	}
	if in.Aim.Length() > Reach+1 {
		in.Aim = cp.Vector{Y: 1.3}
	}
	return in
}

func throw(d *Docker, held *Crate) Input {
	aim := cp.Vector{X: 2 - 4*float64(d.Crew), Y: 2.6}
	return Input{Aim: aim, Hold: true, Shove: held.Pos.Near(d.Hand(aim), 0.3), Jump: true}
}

func towards(distance, tolerance float64) int8 {
	if math.Abs(distance) <= tolerance {
		return 0
	}
	return int8(math.Copysign(1, distance))
}
