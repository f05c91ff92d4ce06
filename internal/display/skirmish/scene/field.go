package scene

import (
	"math"
	"time"

	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/display/draw"
)

const (
	campRadius = 3
	tracerLife = 120 * time.Millisecond
)

func (s *Scene) drawCamps(view *skirmish.State) {
	p := &s.pen
	for _, army := range view.Armies.All() {
		home, paint := s.place(army.Home), s.side(army.Camp).paint
		p.Glow(home, 1.5*campRadius, draw.Faded(paint, 0.16))
		p.Ring(home, campRadius, 0.05, draw.Faded(paint, 0.2))
		p.Arc(home, campRadius, -math.Pi/2, draw.FullTurn*min(float64(army.Score)/skirmish.ScoreToWin, 1)-math.Pi/2, 0.12, draw.Faded(paint, 0.8))
		p.Text(home, 0.54, draw.Centre, draw.Short(army.Name), paint)
	}
}

func (s *Scene) drawFlags(view *skirmish.State) {
	p, radius := &s.pen, view.FlagRadius().Float()*s.metre
	for _, flag := range view.Flags {
		at, paint := s.place(flag.At), draw.Grey
		if flag.Holder != 0 {
			paint = draw.Colour(s.me, flag.Holder)
		}
		p.Disc(at, radius, draw.Faded(paint, 0.07))
		p.DashedRing(at, radius, s.now.Seconds()/8, 0.06, draw.Faded(paint, 0.55))
		p.Line(0.09, draw.White, at.Plus(0, 0.2), at.Plus(0, -1.2))
		p.Polygon(paint, at.Plus(0.05, -1.2), at.Plus(1, -0.9+0.06*math.Sin(4*s.now.Seconds()+at.X)), at.Plus(0.05, -0.55))
	}
}

// unitSize shrinks less than the field does, so that a unit stays visible among thousands.
func (s *Scene) unitSize() float64 { return 0.34 * math.Pow(s.metre, 0.75) }

func (s *Scene) drawUnits(view *skirmish.State) {
	p, size := &s.pen, s.unitSize()
	for _, u := range view.Units.All() {
		side, at := s.side(u.Camp), s.place(u.Pos)
		post := s.place(side.goals[u.Squad()].To.Add(u.Post))
		heading := at.Bearing(post)
		if u.Engaged {
			aim := s.place(u.Aim)
			if heading = at.Bearing(aim); skirmish.Reload-time.Duration(u.Reload)*s.tick < tracerLife {
				p.Line(size/5, draw.Faded(side.paint, 0.6), at, aim)
			}
		} else if at.Distance(post) < s.metre/2 {
			heading = at.Bearing(draw.Point{X: draw.Width / 2, Y: draw.Height / 2})
		}
		if side.player == s.me && s.selection.has(u.Squad()) {
			p.Disc(at, 1.15*size, draw.Faded(draw.White, 0.2))
		}
		paint := draw.Faded(side.paint, 0.4+0.6*float64(u.Health)/skirmish.FullHealth)
		p.Polygon(paint, at.Towards(heading, size), at.Towards(heading+2.4, size), at.Towards(heading, -0.35*size), at.Towards(heading-2.4, size))
	}
}

func (s *Scene) drawFalls() {
	for _, f := range s.falls {
		left := 1 - float64(s.now-f.born)/float64(fallLife)
		s.pen.Ring(s.place(f.At), s.unitSize()*(2.2-1.7*left*left), s.unitSize()*left/3, draw.Faded(s.side(f.Camp).paint, left))
	}
}
