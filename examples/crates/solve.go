package crates

import (
	"cmp"
	"math"
	"slices"

	"github.com/jakecoffman/cp/v2"
)

const (
	// slop is how far bodies at rest sink into each other, and stiffness the share of any more that a step undoes.
	slop, stiffness = 0.02, 0.15
	passes          = 16
)

// contact is where a loose body touches one of lower rank, or the yard.
type contact struct {
	cp.Arbiter
	points [cp.MAX_CONTACTS_PER_ARBITER]cp.Contact
	upper  *body
}

// advance moves the loose bodies' parts on by dt seconds.
func (w *world) advance(dt float64) {
	w.boxesUsed, w.ballsUsed, w.touching = 0, 0, 0
	slices.SortStableFunc(w.loose, func(a, b *body) int { return cmp.Compare(a.Pos.Y, b.Pos.Y) })
	for i, b := range w.loose {
		b.rank = i + 1
		w.embody(b)
		for _, wall := range w.walls {
			if wall.BB().Intersects(b.shape.BB()) {
				w.collide(b, nil, wall)
			}
		}
	}
	for _, p := range w.pairs {
		if w.embody(p.b); p.a.rank < p.b.rank {
			p.a, p.b = p.b, p.a
		}
		w.collide(p.a, p.b, p.b.shape)
	}
	contacts := w.contacts[:w.touching]
	// From the top down, so that one pass carries a stack's weight to the floor.
	slices.SortStableFunc(contacts, func(a, b *contact) int { return b.upper.rank - a.upper.rank })
	for _, c := range contacts {
		c.PreStep(dt, slop, stiffness)
	}
	for _, b := range w.loose {
		b.body.UpdateVelocity(cp.Vector{Y: -gravity}, 1, dt)
	}
	for range passes {
		for _, c := range contacts {
			c.ApplyImpulse()
		}
	}

	for _, b := range w.loose {
		cp.BodyUpdatePosition(b.body, dt)
	}
}

func (w *world) collide(upper, lower *body, shape *cp.Shape) {
	if w.touching == len(w.contacts) {
		w.contacts = append(w.contacts, new(contact))
	}
	c := w.contacts[w.touching]
	info := cp.Collide(upper.shape, shape, 0, c.points[:])
	if c.Init(upper.shape, shape).Update(&info, w.space); c.Count() == 0 {
		return
	}
	c.upper = upper
	w.touching++
	if upper.feel(-c.Normal().Y, lower != nil); lower != nil {
		lower.feel(c.Normal().Y, true)
	}
}

// feel notes a contact whose push has this much of an upward direction.
func (b *body) feel(up float64, climbable bool) {
	b.supported = b.supported || up > 0.5
	b.clinging = b.clinging || climbable && math.Abs(up) <= 0.5
}
