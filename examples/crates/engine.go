package crates

import (
	"math"
	"sync"

	"github.com/jakecoffman/cp/v2"
)

const (
	gravity, topSpeed = 26.0, 20.0
	friction          = 0.7
	dockerMass        = 2.5
	// lightening is how much lighter a body counts for each metre of height. A solver
	// that starts each step from nothing cannot hold up a tall stack of equal weights.
	lightening = 1.5
)

// engine drives cp's collision tests and contact solver. It does without
// Space.Step, since a Space remembers contacts from one step to the next, and
// orders them by its history. Step may depend only on the State.
type engine struct {
	space *cp.Space // an Arbiter looks up its callbacks there
	walls [3]*cp.Shape
	// boxes and balls are spare parts, of which the first so many are in use.
	boxes, balls         []part
	boxesUsed, ballsUsed int
	// contacts are likewise spare, but for the first so many that are touching.
	contacts []*contact
	touching int
}

type part struct {
	body  *cp.Body
	shape *cp.Shape
}

// numbering guards the counter from which cp numbers every new body in the process.
var numbering sync.Mutex

func newEngine() (e engine) {
	numbering.Lock()
	defer numbering.Unlock()
	e.space = cp.NewSpace()
	const thick = 5
	for i, bb := range [...]cp.BB{
		{L: -thick, B: -thick, R: Width + thick}, {L: -thick, T: 2 * sky}, {L: Width, R: Width + thick, T: 2 * sky},
	} {
		e.walls[i] = cp.NewBox2(e.space.StaticBody, bb, 0)
		e.walls[i].CacheBB()
	}
	e.walls[0].SetFriction(1)
	return e
}

func newPart(round bool) part {
	numbering.Lock()
	defer numbering.Unlock()
	body := cp.NewBody(1, 1)
	// A crate's bevel lets it slide over the seam between two others. A docker is a box that is
	// nearly all bevel, since cp misjudges how deep a circle is in a bevelled shape.
	half, bevel := 0.5, 0.04
	if round {
		half, bevel = Radius, 0.4
	}
	return part{body, cp.NewBox(body, 2*(half-bevel), 2*(half-bevel), bevel)}
}

// embody gives a body its part, set up from its row.
func (e *engine) embody(b *body) {
	if b.body != nil {
		return
	}
	spare, used := &e.boxes, &e.boxesUsed
	if b.docker != nil {
		spare, used = &e.balls, &e.ballsUsed
	}
	if *used == len(*spare) {
		*spare = append(*spare, newPart(b.docker != nil))
	}
	b.part = (*spare)[*used]
	*used++

	mass, moment, grip, spin := math.Pow(lightening, -b.Pos.Y), math.Inf(1), math.Sqrt(friction), 0.0
	switch {
	case !b.loose:
		mass = math.Inf(1)
	case b.crate != nil:
		moment, spin = cp.MomentForBox(mass, 1, 1), b.crate.Spin
	default:
		if mass *= dockerMass; b.Vel.X != 0 {
			grip = 0
		}
	}
	b.body.SetMass(mass)
	b.body.SetMoment(moment)
	if b.body.SetPosition(b.Pos); b.audited {
		b.body.SetPosition(b.Pos.Sub(cp.Vector{Y: slop}))
	}
	b.body.SetAngle(b.angle)
	b.body.SetVelocityVector(b.Vel)
	b.body.SetAngularVelocity(spin)
	b.shape.SetFriction(grip)
	b.shape.CacheBB()
}
