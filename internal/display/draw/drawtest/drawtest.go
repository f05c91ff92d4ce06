// Package drawtest lets a test read what a scene draws.
package drawtest

import (
	"image/color"
	"math"
	"testing"

	"github.com/sametick/sametick/internal/display/draw"
)

// Recorder is a Canvas that keeps a drawing's texts, and fails T on a shape that no canvas could paint.
type Recorder struct {
	T     testing.TB
	Texts []string
}

func (r *Recorder) check(size float64, points ...draw.Point) {
	for _, p := range points {
		if sum := p.X + p.Y + size; math.IsNaN(sum) || math.IsInf(sum, 0) || size < 0 {
			r.T.Fatalf("a shape of size %g at %v", size, p)
		}
	}
}

// Fill checks a polygon.
func (r *Recorder) Fill(corners []draw.Point, _ color.NRGBA) { r.check(0, corners...) }

// Stroke checks a line.
func (r *Recorder) Stroke(points []draw.Point, width float64, _ color.NRGBA) {
	r.check(width, points...)
}

// Glow checks a disc.
func (r *Recorder) Glow(centre draw.Point, radius float64, _ color.NRGBA) { r.check(radius, centre) }

// Arc checks part of a circle.
func (r *Recorder) Arc(centre draw.Point, radius, _, _, width float64, _ color.NRGBA) {
	r.check(min(radius, width), centre)
}

// Text checks a text, and keeps it.
func (r *Recorder) Text(at draw.Point, height float64, _ draw.Align, text string, _ color.NRGBA) {
	r.check(height, at)
	r.Texts = append(r.Texts, text)
}
