package scene

import (
	"image/color"
	"math"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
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
	return !s.eye.alive || view.InSight(s.eye.pos, pos)
}

// drawShadows darkens the floor behind the walls.
func (s *Scene) drawShadows(view *arena.State) {
	if !s.eye.alive {
		return
	}
	from := at(s.eye.pos)
	beyond := func(p Point) Point { return p.towards(math.Atan2(p.Y-from.Y, p.X-from.X), 10*Width) }
	for _, w := range view.Walls {
		low, high := at(w.Min), at(w.Max)
		// Together the diagonals cast the whole wall's shadow.
		for _, ends := range [...][2]Point{{low, high}, {{low.X, high.Y}, {high.X, low.Y}}} {
			s.pen.polygon(shadow, ends[0], ends[1], beyond(ends[1]), beyond(ends[0]))
		}
	}
}

// whileInSight lets draw paint a ship or a rocket as strongly as it still shows.
func (s *Scene) whileInSight(id sametick.Entity, draw func()) {
	t := s.tracks[id]
	if t == nil || t.fadeEnds <= s.now {
		return
	}
	s.veil = veil{s.pen.Canvas, float64(t.fadeEnds-s.now) / float64(fadeLife)}
	s.pen.Canvas = &s.veil
	draw()
	s.pen.Canvas = s.veil.under
}

// veil is a Canvas that passes on a share of each paint's opacity.
type veil struct {
	under Canvas
	share float64
}

func (v *veil) Fill(corners []Point, paint color.NRGBA) { v.under.Fill(corners, Faded(paint, v.share)) }

func (v *veil) Stroke(points []Point, width float64, paint color.NRGBA) {
	v.under.Stroke(points, width, Faded(paint, v.share))
}

func (v *veil) Arc(centre Point, radius, from, to, width float64, paint color.NRGBA) {
	v.under.Arc(centre, radius, from, to, width, Faded(paint, v.share))
}

func (v *veil) Glow(centre Point, radius float64, paint color.NRGBA) {
	v.under.Glow(centre, radius, Faded(paint, v.share))
}

func (v *veil) Text(at Point, height float64, align Align, text string, paint color.NRGBA) {
	v.under.Text(at, height, align, text, Faded(paint, v.share))
}
