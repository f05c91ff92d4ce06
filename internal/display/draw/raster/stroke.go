//go:build !js

package raster

import (
	"image/color"
	"math"

	"github.com/sametick/sametick/internal/display/draw"
)

// Stroke paints each pixel once, even where the line crosses itself.
func (c *Canvas) Stroke(points []draw.Point, width float64, paint color.NRGBA) {
	if width, ok := c.length(width); ok && c.surface.dip(paint) {
		c.stroker.stroke(&c.surface, c.trace(points), width/2)
	}
}

// stroker gathers a whole line in a mask before it paints any of it.
type stroker struct {
	// mask has a share for each pixel of the surface. It is all zeros between strokes.
	mask []uint8
	// runs are the parts of mask that were written.
	runs []run
}

type run struct{ y, first, end int }

func (k *stroker) stroke(s *surface, points []draw.Point, radius float64) {
	if len(k.mask) < s.width*s.height {
		k.mask = make([]uint8, s.width*s.height)
	}
	k.runs = k.runs[:0]
	for i := 1; i < len(points); i++ {
		a, b := points[i-1], points[i]
		if length := a.Distance(b); length > 1/far {
			k.gather(s, &segment{a, b, (b.X - a.X) / length, (b.Y - a.Y) / length, length}, radius)
		}
	}
	for _, r := range k.runs {
		shares := k.mask[r.y*s.width:][r.first:r.end]
		s.stencil(r.y, r.first, shares)
		clear(shares)
	}
}

func (k *stroker) gather(s *surface, g *segment, radius float64) {
	// Below this radius, measuring every pixel is quicker than finding those wholly inside.
	const thick = 3
	reach := radius + 0.5
	for y, below := centred(min(g.a.Y, g.b.Y)-reach, max(g.a.Y, g.b.Y)+reach, s.height); y < below; y++ {
		row, middle := k.mask[y*s.width:][:s.width], float64(y)+0.5
		first, end := g.within(reach, middle, s.width)
		if first >= end {
			continue
		}
		k.runs = append(k.runs, run{y, first, end})
		if radius > thick {
			if from, to := g.within(radius-0.5, middle, s.width); from < to {
				g.shade(row, first, from, middle, radius)
				for x := from; x < to; x++ {
					row[x] = 255
				}
				first = to
			}
		}
		g.shade(row, first, end, middle, radius)
	}
}

// segment runs from a to b, in the direction of cos and sin.
type segment struct {
	a, b             draw.Point
	cos, sin, length float64
}

// shade raises a row's shares, from first up to end, to what the segment covers.
func (g *segment) shade(row []uint8, first, end int, y, radius float64) {
	dx, dy := float64(first)+0.5-g.a.X, y-g.a.Y
	along, across := dx*g.cos+dy*g.sin, dx*g.sin-dy*g.cos
	for x := first; x < end; x++ {
		distance := across
		if beyond := along - clamp(along, 0, g.length); beyond != 0 {
			distance = math.Sqrt(beyond*beyond + across*across)
		}
		row[x] = max(row[x], uint8(255*band(distance, radius)+0.5))
		along, across = along+g.cos, across+g.sin
	}
}

// within gives the pixels, out of count at the height y, whose centres are within reach of the segment.
func (g *segment) within(reach, y float64, count int) (first, end int) {
	dy := y - g.a.Y
	left, right := solve(g.sin, -dy*g.cos, -reach, reach)
	from, to := solve(g.cos, dy*g.sin, 0, g.length)
	left, right = g.a.X+max(left, from), g.a.X+min(right, to)
	if left > right {
		left, right = math.Inf(1), math.Inf(-1)
	}
	for _, tip := range [...]draw.Point{g.a, g.b} {
		if half := halfChord(reach, y-tip.Y); half > 0 {
			left, right = min(left, tip.X-half), max(right, tip.X+half)
		}
	}
	return centred(left, right, count)
}

// solve gives the range of x in which slope*x+offset lies between low and high.
func solve(slope, offset, low, high float64) (from, to float64) {
	switch {
	case slope > 0:
		return (low - offset) / slope, (high - offset) / slope
	case slope < 0:
		return (high - offset) / slope, (low - offset) / slope
	case low <= offset && offset <= high:
		return math.Inf(-1), math.Inf(1)
	}
	return math.Inf(1), math.Inf(-1)
}
