package crates

import (
	"math"
	"time"

	"github.com/jakecoffman/cp/v2"

	"github.com/sametick/sametick"
)

const (
	// Radius is a docker's.
	Radius = 0.48
	// Reach is how far from a docker's middle the hand goes.
	Reach = 3.6

	runSpeed, runForce, airForce = 8.0, 70.0, 35.0
	jumpSpeed, climbSpeed        = 11.5, 7.0
	handSpeed, throwSpeed        = 18.0, 19.0
	// A crate is grabbed if its middle is within grip of the hand.
	grip = 0.9
	// A shove catches what is within shoveRadius of a point shoveReach from the docker.
	shoveSpeed, shoveReach, shoveRadius = 11.0, 1.2, 1.3

	dazedFor, windedFor = 400 * time.Millisecond, 500 * time.Millisecond
)

// Hand is where an aim puts the docker's hand.
func (d *Docker) Hand(aim cp.Vector) cp.Vector { return inYard(d.Pos.Add(aim.Clamp(Reach)), 0.5) }

func inYard(p cp.Vector, margin float64) cp.Vector {
	return cp.Vector{X: cp.Clamp(p.X, margin, Width-margin), Y: cp.Clamp(p.Y, margin, sky)}
}

// Carried returns the crate that p holds, or nil. Only the crate records that,
// so a grab that the host refuses leaves nothing to undo.
func (s *State) Carried(p sametick.Player) (sametick.Entity, *Crate) {
	for id, c := range s.Crates.All() {
		if c.Held && s.Crates.Owner(id) == p {
			return id, c
		}
	}
	return sametick.Entity{}, nil
}

// InGrip returns the crate that a hand would grab, or nil.
func (s *State) InGrip(hand cp.Vector) (id sametick.Entity, nearest *Crate) {
	least := grip * grip
	for other, c := range s.Crates.All() {
		if distance := c.Pos.DistanceSq(hand); !c.Held && distance < least {
			id, nearest, least = other, c, distance
		}
	}
	return id, nearest
}

// HasRoom reports whether a crate in hand is clear enough of the others to be let go.
func (s *State) HasRoom(held *Crate) bool {
	const room = 0.88
	for _, c := range s.Crates.All() {
		if apart := c.Pos.Sub(held.Pos); !c.Held && math.Abs(apart.X) < room && math.Abs(apart.Y) < room {
			return false
		}
	}
	return true
}

// work follows a player's input.
func (s *State) work(t *tick, id sametick.Entity, d *Docker) {
	p := s.Dockers.Owner(id)
	in := t.Input(p)
	if d.Winded > 0 {
		d.Winded--
	}
	if d.Dazed > 0 {
		d.Dazed--
		return
	}
	force := airForce
	if d.Grounded {
		if force = runForce; in.Jump {
			d.Vel.Y = jumpSpeed
		}
	} else if d.Clinging && in.Jump {
		d.Vel.Y = max(d.Vel.Y, climbSpeed)
	}
	d.Vel.X = cp.LerpConst(d.Vel.X, float64(in.Run)*runSpeed, force*t.Seconds().Float())
	if !in.Grab && !in.Shove {
		return
	}
	switch _, held := s.Carried(p); {
	case held == nil && in.Grab:
		if crate, c := s.InGrip(d.Hand(in.Aim)); c != nil && s.Crates.Grab(crate, p) {
			c.wake()
			c.By, c.Worth = p, 0
		}
	case held == nil && d.Winded == 0:
		s.shove(t, id, d, in.Aim.Normalize())
	case held != nil && in.Shove && s.HasRoom(held):
		held.wake()
		held.Held, held.Vel, held.Spin = false, in.Aim.Normalize().Mult(throwSpeed), -in.Aim.X
		s.Shoves.Emit(id, Shove{held.Pos})
	}
}

// shove moves at once what the player can take over, and posts a knock to the rest.
func (s *State) shove(t *tick, id sametick.Entity, d *Docker, way cp.Vector) {
	p, at := s.Dockers.Owner(id), d.Pos.Add(way.Mult(shoveReach))
	knock := Knock{way.Add(cp.Vector{Y: 0.35}).Mult(shoveSpeed)}
	d.Winded = uint16(t.Ticks(windedFor))
	s.Shoves.Emit(id, Shove{at})
	for crate, c := range s.Crates.All() {
		switch {
		case c.Held || !c.Pos.Near(at, shoveRadius):
		case s.Crates.Touch(crate, p):
			s.knock(t, crate, knock)
			c.By = p
		default:
			s.Knocks.Post(id, crate, knock)
		}
	}
	for docker, other := range s.Dockers.All() {
		if other.Crew != d.Crew && other.Pos.Near(at, shoveRadius) {
			s.Knocks.Post(id, docker, knock)
		}
	}
}

func (s *State) knock(t *tick, id sametick.Entity, k Knock) {
	if d := s.Dockers.Get(id); d != nil {
		d.Vel, d.Dazed = k.Vel, uint16(t.Ticks(dazedFor))
	} else if c := s.Crates.Get(id); c != nil && !c.Held {
		c.wake()
		c.Vel = k.Vel
	}
}

// carry draws a crate to its holder's hand, and squares it up. One that is let
// go inside others rises until it is clear of them.
func (s *State) carry(t *tick, id sametick.Entity, c *Crate) {
	p, dt := s.Crates.Owner(id), t.Seconds().Float()
	_, d := s.Dockers.OwnedBy(p)
	in, to := t.Input(p), c.Pos.Add(cp.Vector{Y: 0.5})
	if d != nil && d.Dazed == 0 && in.Hold {
		to = d.Hand(in.Aim)
	} else if s.HasRoom(c) || c.Pos.Y >= sky {
		c.wake()
		c.Held, c.Vel = false, c.Vel.Mult(0.3)
		return
	}
	c.Vel = to.Sub(c.Pos).Mult(min(20, 1/dt)).Clamp(handSpeed)
	c.Pos = inYard(c.Pos.Add(c.Vel.Mult(dt)), 0.5)
	c.Angle, c.Spin = cp.LerpConst(c.Angle, math.Round(c.Angle/(math.Pi/2))*math.Pi/2, 6*dt), 0
}

func (c *Crate) wake() { c.Awake, c.Calm = true, 0 }
