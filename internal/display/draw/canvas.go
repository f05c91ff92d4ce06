// Package draw is what the examples' scenes paint with: a Canvas of five methods,
// with no browser in it, and the shapes and colours that they share.
package draw

import (
	"image/color"
	"math"

	"github.com/sametick/sametick/fixed"
)

// The size of every scene's drawing.
const (
	Width  = 40.0
	Height = 24.0
)

// Canvas is what a scene draws on. It paints in the order of the calls, blends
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

// At is the Point with v's coordinates.
func At(v fixed.Vec2) Point { return Point{v.X.Float(), v.Y.Float()} }

// Plus is p moved by x and y.
func (p Point) Plus(x, y float64) Point { return Point{p.X + x, p.Y + y} }

// Towards is p moved at an angle.
func (p Point) Towards(angle, distance float64) Point {
	sin, cos := math.Sincos(angle)
	return p.Plus(cos*distance, sin*distance)
}

// Distance is how far q is from p.
func (p Point) Distance(q Point) float64 { return math.Hypot(q.X-p.X, q.Y-p.Y) }

// Mix is the point a share of the way from p to q.
func (p Point) Mix(q Point, share float64) Point { return p.Plus((q.X-p.X)*share, (q.Y-p.Y)*share) }

// Bearing is the angle at which q lies from p.
func (p Point) Bearing(q Point) float64 { return math.Atan2(q.Y-p.Y, q.X-p.X) }

// FullTurn is the angle of a whole circle.
const FullTurn = 2 * math.Pi
