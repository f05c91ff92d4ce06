package arena

import (
	"math/bits"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

const (
	// A player sees others from where their own ship will be, a round trip and
	// the client's buffers later. The host looks from leadSteps points along the way.
	leadSteps, leadStepsASecond = 3, 10
	// linger is the least time that a row is still sent after it was last in sight.
	linger = 100 * time.Millisecond
)

// seats is how many players are told apart. Players whose numbers differ by a
// multiple of it share a seat, and each is sent what either sees.
const seats = 128

func seatOf(p sametick.Player) int { return int(p % seats) }

type seatSet [seats / 64]uint64

func (s *seatSet) add(seat int)      { s[seat/64] |= 1 << (seat % 64) }
func (s *seatSet) has(seat int) bool { return s[seat/64]>>(seat%64)&1 != 0 }

// watchers are those who had a row in sight during this linger, and the one before.
type watchers struct{ now, before seatSet }

func (w *watchers) add(seat int)      { w.now.add(seat) }
func (w *watchers) has(seat int) bool { return w.now.has(seat) || w.before.has(seat) }

func relevance(s *State, viewer sametick.Player, id sametick.Entity) sametick.Relevance {
	var sent bool
	if ship := s.Ships.Get(id); ship != nil {
		// A ship that cannot be hurt cannot hide either.
		sent = ship.Shielded || ship.watchers.has(seatOf(viewer))
	} else if rocket := s.Rockets.Get(id); rocket != nil {
		sent = rocket.watchers.has(seatOf(viewer)) || s.Rockets.Owner(id) == viewer
	} else {
		// A client does not predict its score, which others' shots change.
		return sametick.Relevance{Priority: 0.25, Predict: sametick.PredictNever}
	}
	if !sent {
		return sametick.Relevance{}
	}
	return sametick.Relevance{Priority: 1}
}

// introduce shows a shooter and their target to each other. With rewind, a hit
// can land after either has gone behind a wall.
func (s *State) introduce(t *tick, shooter, target sametick.Entity) {
	if a, b := s.Ships.Get(shooter), s.Ships.Get(target); a != nil && b != nil && t.Decides(target) {
		a.watchers.add(seatOf(s.Ships.Owner(target)))
		b.watchers.add(seatOf(s.Ships.Owner(shooter)))
	}
}

// look notes who has each ship and rocket in sight, so that relevance only tests a bit.
func (s *State) look(t *tick) {
	lines := levelSightlines()
	surveyed := slices.Equal(s.Walls, lines.walls)
	var all outlooks
	for id, ship := range s.Ships.All() {
		seat := seatOf(s.Ships.Owner(id))
		// The dead may respawn anywhere, and their client gets there first.
		if ship.Health == 0 || !surveyed {
			all.everywhere.add(seat)
			continue
		}
		if t.Decides(id) {
			ship.watchers.add(seat)
		}
		all.taken.add(seat)
		lines.outlook(&all.regions[seat], ship)
	}
	forget := t.Number()%uint64(t.Ticks(linger)) == 0
	for _, ship := range s.Ships.Simulated() {
		all.watch(&ship.watchers, ship.Pos, forget)
	}
	for _, rocket := range s.Rockets.Simulated() {
		all.watch(&rocket.watchers, rocket.Pos, forget)
	}
}

// outlook adds to seen what a ship might see, here or further along its course.
func (l *sightlines) outlook(seen *region, ship *Ship) {
	pos, at := ship.Pos, cellAt(ship.Pos)
	seen.merge(&l.from[at.y][at.x])
	// A step of a cell at most cannot pass a wall.
	step := fixed.Vec2{X: ship.Vel.X / leadStepsASecond, Y: ship.Vel.Y / leadStepsASecond}.Limit(fixed.One)
	for range leadSteps {
		for _, along := range [...]fixed.Vec2{{X: step.X}, {Y: step.Y}} {
			if l.floor.has(cellAt(pos.Add(along))) {
				pos = pos.Add(along)
			}
		}
		if next := cellAt(pos); next != at {
			at = next
			seen.merge(&l.from[at.y][at.x])
		}
	}
}

// outlooks is what each seat has in sight on one tick.
type outlooks struct {
	taken, everywhere seatSet
	regions           [seats]region
}

func (o *outlooks) watch(w *watchers, pos fixed.Vec2, forget bool) {
	at := cellAt(pos)
	for word, taken := range o.taken {
		w.now[word] |= o.everywhere[word]
		for ; taken != 0; taken &= taken - 1 {
			if seat := 64*word + bits.TrailingZeros64(taken); o.regions[seat].has(at) {
				w.add(seat)
			}
		}
	}
	if forget {
		*w = watchers{before: w.now}
	}
}
