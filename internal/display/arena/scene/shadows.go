package scene

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/display/draw"
)

// fadeLife is how long a ship takes to fade once a wall hides it. The host sends
// more than a player can see, and drawing all of that would show it come and go.
const fadeLife = 120 * time.Millisecond

// eye is where the viewer looks from. One who has no living ship sees everything.
type eye struct {
	pos   fixed.Vec2
	alive bool
}

func (s *Scene) placeEye(view *arena.State) {
	s.eye = eye{}
	if _, ship := view.Ships.OwnedBy(s.me); ship != nil {
		s.eye = eye{ship.Pos, ship.Health > 0}
	}
}

func (s *Scene) sees(view *arena.State, pos fixed.Vec2) bool {
	return s.Unveiled || !s.eye.alive || view.InSight(s.eye.pos, pos)
}

// drawShadows darkens the floor behind the walls.
func (s *Scene) drawShadows(view *arena.State) {
	if !s.eye.alive {
		return
	}
	from := draw.At(s.eye.pos)
	beyond := func(p draw.Point) draw.Point { return p.Towards(from.Bearing(p), 10*draw.Width) }
	for _, w := range view.Walls {
		low, high := draw.At(w.Min), draw.At(w.Max)
		// Together the diagonals cast the whole wall's shadow.
		for _, ends := range [...][2]draw.Point{{low, high}, {{X: low.X, Y: high.Y}, {X: high.X, Y: low.Y}}} {
			s.pen.Polygon(shadow, ends[0], ends[1], beyond(ends[1]), beyond(ends[0]))
		}
	}
}

// whileInSight lets paint draw a ship or a rocket as strongly as it still shows.
func (s *Scene) whileInSight(id sametick.Entity, paint func()) {
	t := s.tracks[id]
	if t == nil || t.fadeEnds <= s.now {
		return
	}
	s.veil = veil{s.pen.Canvas, float64(t.fadeEnds-s.now) / float64(fadeLife)}
	s.pen.Canvas = &s.veil
	paint()
	s.pen.Canvas = s.veil.under
}
