package scene

import (
	"image/color"
	"math"

	"github.com/sametick/sametick/fixed"
)

// Canvas is what a Scene draws on. It paints in the order of the calls, blends
// by alpha, and keeps no slice that it is given.
type Canvas interface {
	// Fill paints the inside of a polygon.
	Fill(corners []Point, paint color.NRGBA)
	// Stroke paints a line through the points, with round ends and joints.
	Stroke(points []Point, width float64, paint color.NRGBA)
	// Arc paints part of a circle's edge, clockwise, in radians from the X axis.
	Arc(centre Point, radius, from, to, width float64, paint color.NRGBA)
	// Glow paints a disc that fades to nothing at its edge.
	Glow(centre Point, radius float64, paint color.NRGBA)
	// Text paints one line of the given height, with its middle at the height of at.
	Text(at Point, height float64, align Align, text string, paint color.NRGBA)
}

// Align says which part of a text lies at its point.
type Align uint8

// The alignments.
const (
	Left   Align = 0
	Centre Align = 1
	Right  Align = 2
)

// Point is a place on a Canvas. Y grows downwards.
type Point struct{ X, Y float64 }

func at(v fixed.Vec2) Point { return Point{v.X.Float(), v.Y.Float()} }

func (p Point) plus(x, y float64) Point { return Point{p.X + x, p.Y + y} }

func (p Point) towards(angle, distance float64) Point {
	sin, cos := math.Sincos(angle)
	return p.plus(cos*distance, sin*distance)
}

func (p Point) distance(q Point) float64 { return math.Hypot(q.X-p.X, q.Y-p.Y) }

const fullTurn = 2 * math.Pi

// pen adds shapes to a Canvas. Its scratch slice keeps them off the heap.
type pen struct {
	Canvas
	scratch []Point
}

func (p *pen) polygon(paint color.NRGBA, corners ...Point) {
	p.scratch = append(p.scratch[:0], corners...)
	p.Fill(p.scratch, paint)
}

func (p *pen) line(width float64, paint color.NRGBA, points ...Point) {
	p.scratch = append(p.scratch[:0], points...)
	p.Stroke(p.scratch, width, paint)
}

func (p *pen) box(paint color.NRGBA, low, high Point) {
	p.polygon(paint, low, Point{high.X, low.Y}, high, Point{low.X, high.Y})
}

func (p *pen) frame(width float64, paint color.NRGBA, low, high Point) {
	p.line(width, paint, low, Point{high.X, low.Y}, high, Point{low.X, high.Y}, low)
}

func (p *pen) ring(centre Point, radius, width float64, paint color.NRGBA) {
	p.Arc(centre, radius, 0, fullTurn, width, paint)
}

// bar is a gauge that starts at left, and is filled to a share from 0 to 1.
func (p *pen) bar(left Point, length, width, share float64, paint color.NRGBA) {
	p.line(width, Faded(white, 0.14), left, left.plus(length, 0))
	if share > 0 {
		p.line(width, paint, left, left.plus(length*min(share, 1), 0))
	}
}
