package crates

import (
	"math"
	"slices"
	"sync"

	"github.com/sametick/sametick"
)

// world is one Step's scratch memory. Nothing in it counts in the next, which
// may be another peer's or another match's.
type world struct {
	bodies []body
	// loose are the bodies that the engine moves. The rest stand still.
	loose []*body
	pairs []pair
	engine
}

// body is a row, as the engine sees it.
type body struct {
	*Motion
	id     sametick.Entity
	crate  *Crate // one of these two is nil
	docker *Docker
	// half is half the width of the upright square around it.
	angle, half float64

	// mine says that this peer simulates the row.
	mine bool
	// by is the player from whom movement reached it, and depth how many resting crates further that goes.
	by    sametick.Player
	depth int
	// loose is set once it is listed as such, and paired once its neighbours are.
	loose, paired                         bool
	running, supported, clinging, audited bool
	// rank counts the loose bodies from the floor up, and is zero for the rest.
	rank int

	part
}

// pair is two bodies that may touch. The first is loose.
type pair struct{ a, b *body }

var worlds sync.Pool

func borrowWorld() *world {
	if w, ok := worlds.Get().(*world); ok {
		return w
	}
	return &world{engine: newEngine()}
}

func (w *world) giveBack() {
	clear(w.bodies)
	w.bodies, w.loose, w.pairs = w.bodies[:0], w.loose[:0], w.pairs[:0]
	worlds.Put(w)
}

// stir lets a body move. Only a lively one disturbs the crates that rest around it.
func (w *world) stir(b *body, by sametick.Player, lively bool) {
	if b.by, b.loose = by, true; lively {
		b.depth = spread
	}
	w.loose = append(w.loose, b)
}

// gather finds the neighbours of the loose bodies, and lets loose those that are awake or within their depth.
func (w *world) gather() {
	for i := 0; i < len(w.loose); i++ {
		a := w.loose[i]
		a.paired = true
		for j := range w.bodies {
			b := &w.bodies[j]
			if !a.near(b) || a == b || b.held() || a.docker != nil && b.docker != nil {
				continue
			}
			if resting := b.crate != nil && !b.crate.Awake; !b.loose && (!resting || a.depth > 0) {
				b.loose = true
				w.loose = append(w.loose, b)
			}
			if a.depth > 0 && b.by == 0 && (a.mine || !a.awake()) {
				b.by = a.by
			}
			if !b.paired {
				b.depth = max(b.depth, a.depth-1)
			}
			if !b.paired && !a.held() {
				w.pairs = append(w.pairs, pair{a, b})
			}
		}
	}
	w.loose = slices.DeleteFunc(w.loose, (*body).held)
}

func (b *body) held() bool  { return b.crate != nil && b.crate.Held }
func (b *body) awake() bool { return b.crate == nil || b.crate.Awake }

// near allows for what a lifted crate has moved in its first tick.
func (b *body) near(other *body) bool {
	span := b.half + other.half + 0.03
	if b.held() {
		span += 0.5
	}
	return math.Abs(b.Pos.X-other.Pos.X) < span && math.Abs(b.Pos.Y-other.Pos.Y) < span
}

// footing changes, as a rule, when a body or one below it moves by a hand's breadth, comes or goes.
func (w *world) footing(b *body) (sum uint8) {
	for i := range w.bodies {
		if other := &w.bodies[i]; other.Pos.Y <= b.Pos.Y && b.near(other) && !other.held() {
			sum += uint8(1 + int(other.Pos.X*8) + 17*int(other.Pos.Y*8))
		}
	}
	return sum
}
