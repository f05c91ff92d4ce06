package draw

import (
	"image/color"
	"math"
)

// Pen adds shapes to a Canvas. Its scratch slice keeps them off the heap.
type Pen struct {
	Canvas
	scratch []Point
}

// Polygon is Fill.
//
//go:noinline
func (p *Pen) Polygon(paint color.NRGBA, corners ...Point) {
	p.scratch = append(p.scratch[:0], corners...)
	p.Fill(p.scratch, paint)
}

// Line is Stroke.
//
//go:noinline
func (p *Pen) Line(width float64, paint color.NRGBA, points ...Point) {
	p.scratch = append(p.scratch[:0], points...)
	p.Stroke(p.scratch, width, paint)
}

// Box fills a rectangle.
func (p *Pen) Box(paint color.NRGBA, low, high Point) {
	p.Polygon(paint, low, Point{high.X, low.Y}, high, Point{low.X, high.Y})
}

// Frame outlines a rectangle.
func (p *Pen) Frame(width float64, paint color.NRGBA, low, high Point) {
	p.Line(width, paint, low, Point{high.X, low.Y}, high, Point{low.X, high.Y}, low)
}

// Ring outlines a circle.
func (p *Pen) Ring(centre Point, radius, width float64, paint color.NRGBA) {
	p.Arc(centre, radius, 0, FullTurn, width, paint)
}

// Disc fills a circle.
func (p *Pen) Disc(centre Point, radius float64, paint color.NRGBA) {
	p.Line(2*radius, paint, centre, centre.Plus(radius/100, 0))
}

// DashedRing starts its first dash at an angle.
func (p *Pen) DashedRing(centre Point, radius, angle, width float64, paint color.NRGBA) {
	const dashes = 8
	for dash := range dashes {
		from := angle + float64(dash)*FullTurn/dashes
		p.Arc(centre, radius, from, from+FullTurn/dashes/2, width, paint)
	}
}

// Refusal is a ring with a stroke through it.
func (p *Pen) Refusal(centre Point, paint color.NRGBA) {
	p.Ring(centre, 0.42, 0.12, paint)
	p.Line(0.12, paint, centre.Plus(-0.29, 0.29), centre.Plus(0.29, -0.29))
}

// Bar is a gauge that starts at left, and is filled to a share from 0 to 1.
func (p *Pen) Bar(left Point, length, width, share float64, paint color.NRGBA) {
	p.Line(width, Faded(White, 0.14), left, left.Plus(length, 0))
	if share > 0 {
		p.Line(width, paint, left, left.Plus(length*min(share, 1), 0))
	}
}

// Sparks shorten and fade as left falls from 1 to 0. The golden ratio scatters
// them, which looks random and needs no state.
func (p *Pen) Sparks(centre Point, radius, left float64, paint color.NRGBA) {
	for i := range 14 {
		angle := centre.X + float64(i)*FullTurn/14
		reach := radius * (0.45 + 0.55*math.Mod(float64(i)*math.Phi, 1))
		p.Line(0.09, Faded(paint, left), centre.Towards(angle, reach), centre.Towards(angle, reach+0.5*left))
	}
}

// Grid rules the whole drawing into squares.
func (p *Pen) Grid() {
	for x := 2.0; x < Width; x += 2 {
		p.Box(GridLine, Point{x - 0.02, 0}, Point{x + 0.02, Height})
	}
	for y := 2.0; y < Height; y += 2 {
		p.Box(GridLine, Point{0, y - 0.02}, Point{Width, y + 0.02})
	}
}

// Banner is a headline on a dark band across the drawing, with a share of its full opacity.
func (p *Pen) Banner(y float64, text string, paint color.NRGBA, share float64) {
	p.Box(Faded(Faded(Black, 0.5), share), Point{0, y - 1.3}, Point{Width, y + 1.3})
	p.Text(Point{Width / 2, y}, 1.3, Centre, text, Faded(paint, share))
}

// Short cuts a name to a length that leaves the game visible.
func Short(name string) string {
	const most = 14
	count := 0
	for i := range name {
		if count++; count > most {
			return name[:i] + "…"
		}
	}
	return name
}
