package scene

import (
	"image/color"
	"math"
	"strconv"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/crates"
	"github.com/sametick/sametick/internal/display/draw"
)

var (
	wood     = color.NRGBA{112, 98, 84, 255}
	concrete = color.NRGBA{36, 47, 70, 255}
)

func crewColour(crew uint8, me *crates.Docker) color.NRGBA {
	if me != nil && me.Crew == crew {
		return draw.Green
	}
	return draw.Red
}

func (s *Scene) drawYard(view *crates.State, me *crates.Docker) {
	p := &s.pen
	p.Box(draw.Floor, draw.Point{}, draw.Point{X: draw.Width, Y: draw.Height})
	p.Grid()
	p.Box(concrete, draw.Point{Y: ground}, draw.Point{X: draw.Width, Y: draw.Height})
	for crew, left := range [...]float64{0, crates.Width - crates.DockWidth} {
		paint, middle, title := crewColour(uint8(crew), me), left+crates.DockWidth/2, "THEIR DOCK"
		if paint == draw.Green {
			title = "YOUR DOCK"
		}
		p.Box(draw.Faded(paint, 0.05), draw.Point{X: left}, draw.Point{X: left + crates.DockWidth, Y: ground})
		p.Box(paint, draw.Point{X: left, Y: ground}, draw.Point{X: left + crates.DockWidth, Y: ground + 0.15})
		p.Text(draw.Point{X: middle, Y: 2}, 0.6, draw.Centre, title, paint)
		p.Text(draw.Point{X: middle, Y: 3.2}, 1.3, draw.Centre, strconv.Itoa(int(view.Points[crew])), draw.White)
		p.Bar(draw.Point{X: left + 1, Y: 4.3}, crates.DockWidth-2, 0.25, float64(view.Points[crew])/crates.PointsToWin, paint)
	}
	p.Text(draw.Point{X: 0.6, Y: ground + 0.85}, 0.55, draw.Left, "A moving crate has the colour of whoever simulates it. White is the host.", draw.Grey)
}

func corners(c *crates.Crate, half float64) (all [4]draw.Point) {
	for i := range all {
		all[i] = place(c.Pos).Towards((float64(i)+0.5)*math.Pi/2-c.Angle, half*math.Sqrt2)
	}
	return all
}

func (s *Scene) drawCrate(view *crates.State, c *crates.Crate, owner sametick.Player) {
	paint := wood
	if owner != 0 {
		paint = s.colour(owner)
	} else if c.Awake {
		paint = draw.White
	}
	face := draw.Mixed(paint, draw.Black, 0.45)
	if c.Held {
		face = draw.Faded(face, 0.6)
		if _, d := view.Dockers.OwnedBy(owner); d != nil {
			s.pen.Line(0.07, draw.Faded(paint, 0.6), place(d.Pos), place(c.Pos))
		}
	}
	q := corners(c, 0.44)
	s.pen.Polygon(face, q[:]...)
	s.pen.Line(0.1, paint, q[0], q[1], q[2], q[3], q[0], q[2])
}

func (s *Scene) drawDocker(view *crates.State, d *crates.Docker, owner sametick.Player) {
	p, at, paint := &s.pen, place(d.Pos), s.colour(owner)
	_, me := view.Dockers.OwnedBy(s.me)
	p.Glow(at, 1.2, draw.Faded(paint, 0.3))
	p.Disc(at, crates.Radius, paint)
	p.Arc(at, crates.Radius-0.08, -2.6, -0.54, 0.26, crewColour(d.Crew, me)) // a hard hat
	for _, side := range [...]float64{-0.15, 0.15} {
		p.Disc(at.Plus(side+max(min(d.Vel.X/40, 0.2), -0.2), 0), 0.075, draw.Black)
	}
	if d.Dazed > 0 {
		p.DashedRing(at, 0.75, 8*s.now.Seconds(), 0.08, draw.White)
	}
	if _, tally := view.Tallies.OwnedBy(owner); tally != nil {
		p.Text(at.Plus(0, -1.05), 0.55, draw.Centre, draw.Short(tally.Name), paint)
	}
}

// drawHand outlines the crate that a click would grab, or warns that the one in hand has no room.
func (s *Scene) drawHand(view *crates.State, me *crates.Docker) {
	hand := me.Hand(s.aim)
	_, c := view.Carried(s.me)
	paint := draw.Red
	if c == nil {
		s.pen.Ring(place(hand), 0.16, 0.07, draw.Own)
		_, c = view.InGrip(hand)
		paint = draw.Own
	} else if view.HasRoom(c) {
		return
	}
	if c != nil {
		q := corners(c, 0.56)
		s.pen.Line(0.07, paint, q[0], q[1], q[2], q[3], q[0])
	}
}
