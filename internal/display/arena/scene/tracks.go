package scene

import (
	"image/color"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	trailLife = 350 * time.Millisecond
	// trailStep keeps a fast display from making a trail dearer.
	trailStep = 15 * time.Millisecond
	// trailBreak is a jump, in metres, too long to draw as movement.
	trailBreak = 3
	flashLife  = 140 * time.Millisecond
)

// track is the recent past of a ship or a rocket, as the viewer saw it.
type track struct {
	paint color.NRGBA
	width float64
	trail []crumb
	seen  time.Duration
	// absent says that the last View lacked it, so a wound that it comes back with is old.
	absent bool
	// fadeEnds is when it stops showing, unless it is in sight again by then.
	fadeEnds time.Duration
	// health is a ship's, and flashEnds is when its last wound stops showing.
	health    uint8
	flashEnds time.Duration
}

type crumb struct {
	at   draw.Point
	time time.Duration
}

func (s *Scene) follow(view *arena.State) {
	s.placeEye(view)
	for id, ship := range view.Ships.All() {
		t := s.track(id, draw.Faded(s.colour(view.Ships.Owner(id)), 0.3), 0.4)
		if ship.Health < t.health && !t.absent {
			t.flashEnds = s.now + flashLife
			if ship.Health == 0 {
				s.add(effect{kind: wreck, at: draw.At(ship.Pos), paint: s.colour(view.Ships.Owner(id))})
			}
		}
		if t.health = ship.Health; ship.Health > 0 && (ship.Shielded || s.sees(view, ship.Pos)) {
			t.extend(draw.At(ship.Pos), s.now)
		}
	}
	for id, rocket := range view.Rockets.All() {
		if t := s.track(id, draw.Faded(draw.Flame, 0.6), 0.26); view.Rockets.Owner(id) == s.me || s.sees(view, rocket.Pos) {
			t.extend(draw.At(rocket.Pos), s.now)
		}
	}
	for id, t := range s.tracks {
		t.trail = slices.DeleteFunc(t.trail, func(c crumb) bool { return s.now-c.time >= trailLife })
		t.absent = t.seen != s.now
		if s.now-t.seen >= trailLife {
			delete(s.tracks, id)
		}
	}
}

func (s *Scene) track(id sametick.Entity, paint color.NRGBA, width float64) *track {
	t := s.tracks[id]
	if t == nil {
		t = &track{paint: paint, width: width}
		s.tracks[id] = t
	}
	t.seen = s.now
	return t
}

// extend notes a place at which it is in sight.
func (t *track) extend(to draw.Point, now time.Duration) {
	t.fadeEnds = now + fadeLife
	if n := len(t.trail); n == 0 || now-t.trail[n-1].time >= trailStep {
		t.trail = append(t.trail, crumb{to, now})
	}
}

// drawTrails paints each trail as one ribbon that narrows with age.
func (s *Scene) drawTrails() {
	for _, t := range s.tracks {
		trail := t.trail
		for i := len(trail) - 1; i > 0; i-- {
			if trail[i].at.Distance(trail[i-1].at) > trailBreak {
				trail = trail[i:]
				break
			}
		}
		if len(trail) < 2 {
			continue
		}
		ribbon := slices.Grow(s.ribbon[:0], 2*len(trail))[:2*len(trail)]
		for i, c := range trail {
			from, to := trail[max(i-1, 0)].at, trail[min(i+1, len(trail)-1)].at
			half := t.width / 2 * (1 - s.progress(c.time, trailLife)) / max(from.Distance(to), 0.05)
			x, y := (from.Y-to.Y)*half, (to.X-from.X)*half
			ribbon[i], ribbon[len(ribbon)-1-i] = c.at.Plus(x, y), c.at.Plus(-x, -y)
		}
		s.ribbon = ribbon
		s.pen.Fill(ribbon, t.paint)
	}
}
