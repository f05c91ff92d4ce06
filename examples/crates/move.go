package crates

import (
	"math"
	"time"

	"github.com/jakecoffman/cp/v2"
)

const (
	// leastRate is the fewest steps in a second with which nothing at topSpeed passes through a crate.
	leastRate = 60
	// A crate at rest wakes if a step gives it this share of the speed that it would gain in free fall.
	wakeShare, auditShare = 0.8, 0.35
	// It rests again once it has been slower than calmSpeed for calmFor. Below dragSpeed it is helped to.
	calmSpeed, dragSpeed, drag = 0.12, 0.4, 12
	calmFor                    = 250 * time.Millisecond
	// One that rocks or creeps below fidgetSpeed takes so many times as long, but does rest.
	fidgetSpeed, fidgeting = 1.2, 6
	// spread is how many resting crates deep a moving body is felt within one step.
	spread = 2
	// auditEvery is how often the host checks that a resting crate still has something under it.
	auditEvery = 500 * time.Millisecond
)

// move runs the physics. The engine is given what this peer moves and all that
// lies near it, whoever simulates that. Only this peer's rows take the outcome,
// with the crates that they set moving, and so ownership spreads by touch.
func (s *State) move(t *tick) {
	steps := (leastRate + t.Rate() - 1) / t.Rate()
	dt := t.Seconds().Float() / float64(steps)
	for range steps {
		w := borrowWorld()
		s.survey(t, w)
		w.gather()
		w.advance(dt)
		for _, b := range w.loose {
			switch {
			case b.docker != nil:
				if b.mine {
					b.settleDocker(dt)
				}
			case b.mine && b.crate.Awake:
				s.claim(b)
				s.settleCrate(b, dt)
			case b.disturbed(dt) && s.claim(b):
				b.crate.wake()
				s.settleCrate(b, dt)
			}
		}
		w.giveBack()
	}
}

// survey lists the rows as bodies, and stirs those from which movement starts.
func (s *State) survey(t *tick, w *world) {
	for id, d := range s.Dockers.All() {
		w.bodies = append(w.bodies, body{id: id, Motion: &d.Motion, docker: d, half: Radius})
	}
	for id, c := range s.Crates.All() {
		w.bodies = append(w.bodies, body{id: id, Motion: &c.Motion, crate: c, angle: c.Angle, half: halfExtent(c.Angle)})
	}
	next := 0
	mine := func(m *Motion) *body {
		for w.bodies[next].Motion != m { // Simulated keeps the order of All
			next++
		}
		w.bodies[next].mine = true
		return &w.bodies[next]
	}
	for id, d := range s.Dockers.Simulated() {
		b, p := mine(&d.Motion), s.Dockers.Owner(id)
		b.running = t.Input(p).Run != 0
		w.stir(b, p, d.Vel != cp.Vector{})
	}
	period := uint64(t.Ticks(auditEvery))
	for id, c := range s.Crates.Simulated() {
		b, p := mine(&c.Motion), s.Crates.Owner(id)
		switch {
		case c.Held:
			if c.Calm == 0 { // just lifted, so what lay on it must fall
				w.stir(b, p, true)
				c.Calm++
			}
		case c.Awake:
			w.stir(b, p, c.Calm < 2*fidgeting)
		case p != 0:
			s.Crates.SetOwner(id, 0)
		case (t.Number()+uint64(next))%period == 0:
			if footing := w.footing(b); footing != c.Footing {
				c.Footing, b.audited = footing, true
				w.stir(b, 0, false)
			}
		}
	}
}

// claim gives a crate that nobody owns to the player whose body set it moving,
// and reports whether this peer may move it.
func (s *State) claim(b *body) bool {
	return b.by != 0 && s.Crates.Owner(b.id) == 0 && s.Crates.Touch(b.id, b.by) || b.mine
}

func (b *body) follow() {
	b.Pos, b.Vel = inYard(b.body.Position(), 0.4), b.body.Velocity().Clamp(topSpeed)
}

// travel is how fast the step has moved a body, and velocity how fast it is set to go.
// One that bears weight has only the second, and one that is wedged only the first.
func (b *body) travel(dt float64) float64 {
	return (b.body.Position().Distance(b.Pos) + math.Abs(b.body.Angle()-b.angle)/2) / dt
}

func (b *body) velocity() float64 {
	return b.body.Velocity().Length() + math.Abs(b.body.AngularVelocity())/2
}

func (b *body) disturbed(dt float64) bool {
	share := b.velocity() / (gravity * dt)
	return share > wakeShare || b.audited && share > auditShare
}

func (b *body) settleDocker(dt float64) {
	b.docker.Grounded, b.docker.Clinging = b.supported, b.clinging
	if b.supported && !b.running && b.travel(dt) < calmSpeed {
		b.Vel = cp.Vector{}
		return
	}
	b.follow()
}

func (s *State) settleCrate(b *body, dt float64) {
	c, speed := b.crate, min(b.travel(dt), b.velocity())
	b.follow()
	c.Angle, c.Spin = math.Remainder(b.body.Angle(), 2*math.Pi), cp.Clamp(b.body.AngularVelocity(), -topSpeed, topSpeed)
	if speed < dragSpeed {
		c.Vel, c.Spin = c.Vel.Mult(1-drag*dt), c.Spin*(1-drag*dt)
	}
	switch {
	case speed < calmSpeed:
		c.Calm += fidgeting
	case speed < fidgetSpeed:
		c.Calm++
	default:
		c.Calm = 0
	}
	if float64(c.Calm)*dt < fidgeting*calmFor.Seconds() {
		return
	}
	worth := worthAt(c.Pos)
	if worth > c.Worth {
		s.Stacked.Emit(b.id, Stacked{c.Pos, worth})
	}
	c.Awake, c.Calm, c.Vel, c.Spin, c.Worth = false, 0, cp.Vector{}, 0, worth
}

// halfExtent is half the width of the upright square around a crate.
func halfExtent(angle float64) float64 {
	sin, cos := math.Sincos(angle)
	return (math.Abs(sin) + math.Abs(cos)) / 2
}
