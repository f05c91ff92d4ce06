package crowd

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// sight is how far a player sees.
const sight = 20 * fixed.One

const (
	// inSight walkers are within sight of any point, on average. Those who
	// linger in the margin bring a player's view to about 100.
	inSight = 91

	slowest      = 8 * fixed.One / 10 // a second
	fastest      = 18 * fixed.One / 10
	paceChange   = 3 * fixed.One / 10
	sharpestTurn = fixed.Half // radians a second

	shortestCourse = time.Second
	longestCourse  = 7 * time.Second
)

// course is an arc that a walker follows at a steady speed. Its numbers are
// narrow to keep rows small, and to let plain multiplication serve.
type course struct {
	vx, vy int32  // metres a second, with velocityBits of fraction
	turn   int16  // radians a tick, with turnBits of fraction
	ticks  uint16 // until the next course
}

const (
	velocityBits = 24
	turnBits     = 15
)

func (c *course) setVelocity(v fixed.Vec2) {
	c.vx, c.vy = int32(v.X>>(32-velocityBits)), int32(v.Y>>(32-velocityBits))
}

func (c *course) velocity() fixed.Vec2 {
	return fixed.Vec2{X: fixed.Num(c.vx) << (32 - velocityBits), Y: fixed.Num(c.vy) << (32 - velocityBits)}
}

func (s *State) populate(random *sametick.Rand, count int) {
	s.Side = max(sight.Mul(fixed.Pi.Mul(fixed.Ratio(count, inSight)).Sqrt()), sight)
	for range count {
		w := Walker{Pos: fixed.Vec2{X: random.Between(0, s.Side), Y: random.Between(0, s.Side)}}
		w.course.setVelocity(fixed.Dir(random.Between(-fixed.Pi, fixed.Pi)).Scale(random.Between(slowest, fastest)))
		// They set off straight, and do not all choose a course on one tick.
		w.course.ticks = uint16(random.IntN(60))
		s.Walkers.Spawn(0, w)
	}
}

func (s *State) wander(t *tick) {
	seconds, side, random := t.Seconds(), s.Side, t.Rand(0)
	for _, w := range s.Walkers.Simulated() {
		c := &w.course
		if c.ticks == 0 {
			c.change(t, random)
		}
		c.ticks--
		// The second shear uses the result of the first, so the speed does not drift.
		turn := fixed.Num(c.turn)
		vx := fixed.Num(c.vx) - fixed.Num(c.vy)*turn>>turnBits
		vy := fixed.Num(c.vy) + vx*turn>>turnBits
		x, y := w.Pos.X+vx*seconds>>velocityBits, w.Pos.Y+vy*seconds>>velocityBits
		if uint64(x) > uint64(side) || uint64(y) > uint64(side) {
			x, vx = bounce(x, vx, side)
			y, vy = bounce(y, vy, side)
		}
		w.Pos.X, w.Pos.Y, c.vx, c.vy = x, y, int32(vx), int32(vy)
	}
}

// bounce mirrors a walker at the edges, which keeps the crowd evenly spread.
func bounce(at, velocity, side fixed.Num) (fixed.Num, fixed.Num) {
	switch {
	case at < 0:
		return -at, -velocity
	case at > side:
		return 2*side - at, -velocity
	}
	return at, velocity
}

func (c *course) change(t *tick, random *sametick.Rand) {
	v := c.velocity()
	speed := v.Len()
	wanted := random.Between(max(speed-paceChange, slowest), min(speed+paceChange, fastest))
	c.setVelocity(v.Scale(wanted.Div(speed)))
	c.turn = int16(random.Between(-sharpestTurn, sharpestTurn) / fixed.Num(t.Rate()) >> (32 - turnBits))
	c.ticks = uint16(t.Ticks(shortestCourse) + random.IntN(t.Ticks(longestCourse-shortestCourse)))
}
