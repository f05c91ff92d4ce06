//go:build !js

package raster

import (
	"image/color"
	"math"

	"github.com/sametick/sametick/internal/display/draw"
)

// Arc has flat ends. It is a whole ring if to is a full turn or more after from.
func (c *Canvas) Arc(centre draw.Point, radius, from, to, width float64, paint color.NRGBA) {
	centre, placed := c.place(centre)
	radius, round := c.length(radius)
	width, wide := c.length(width)
	s := &c.surface
	if !placed || !round || !wide || !finite(to-from) || from == to || !s.dip(paint) {
		return
	}
	slice, ink := newWedge(from, to), s.ink
	outer, inner := radius+width/2+0.5, radius-width/2-0.5
	for y, below := centred(centre.Y-outer, centre.Y+outer, s.height); y < below; y++ {
		dy := float64(y) + 0.5 - centre.Y
		rim, hole := halfChord(outer, dy), halfChord(inner, dy)
		first, end := centred(centre.X-rim, centre.X+rim, s.width)
		holeFirst, holeEnd := centred(centre.X-hole, centre.X+hole, s.width)
		row := s.row(y, 0, s.width)
		for x := first; x < end; x++ {
			if x >= holeFirst && x < holeEnd {
				x = holeEnd - 1
				continue
			}
			dx := float64(x) + 0.5 - centre.X
			if share := slice.share(dx, dy); share > 0 {
				ink.over(row[4*x:4*x+4], s.weigh(share*band(math.Sqrt(dx*dx+dy*dy)-radius, width/2)))
			}
		}
	}
}

// wedge is the part of the plane between two rays, at most half a turn apart, or else all the rest.
type wedge struct {
	from, to           draw.Point // directions
	whole, rest, acute bool
}

func newWedge(from, to float64) wedge {
	if to-from >= draw.FullTurn-1e-9 {
		return wedge{whole: true}
	}
	sin, cos := math.Sincos(to - from)
	if sin < 0 {
		from, to = to, from
	}
	var origin draw.Point
	return wedge{from: origin.Towards(from, 1), to: origin.Towards(to, 1), rest: sin < 0, acute: cos > 0}
}

// share is how much of the pixel whose centre is at x and y lies in the wedge.
func (w *wedge) share(x, y float64) float64 {
	if w.whole {
		return 1
	}
	after, before := clamp(w.from.X*y-w.from.Y*x+0.5, 0, 1), clamp(w.to.Y*x-w.to.X*y+0.5, 0, 1)
	share := clamp(after, 0, before)
	if w.acute { // the rays cut a pixel from opposite sides
		share = clamp(after+before-1, 0, 1)
	}
	if w.rest {
		return 1 - share
	}
	return share
}

// glowSteps is how many strengths a glow has between its centre and its edge.
const glowSteps = 1024

// falloff is a glow's strength, from 0 to 1<<16, at each step. It has the stops of the page's paint.js.
var falloff = func() (strengths [glowSteps + 1]uint32) {
	stops := [...]struct{ at, alpha float64 }{{0, 0xff}, {0.35, 0x80}, {0.7, 0x1c}, {1, 0}}
	for i, to := range stops[1:] {
		from := stops[i]
		for step := int(math.Ceil(from.at * glowSteps)); float64(step) < to.at*glowSteps; step++ {
			share := (float64(step)/glowSteps - from.at) / (to.at - from.at)
			strengths[step] = uint32((from.alpha + (to.alpha-from.alpha)*share) / 0xff * (1 << 16))
		}
	}
	return strengths
}()

// Glow is at half its strength about a third of the way out.
func (c *Canvas) Glow(centre draw.Point, radius float64, paint color.NRGBA) {
	centre, placed := c.place(centre)
	radius, round := c.length(radius)
	s := &c.surface
	if !placed || !round || !s.dip(paint) {
		return
	}
	ink, weight, steps := s.ink, s.weigh(1), glowSteps/radius
	for y, below := centred(centre.Y-radius, centre.Y+radius, s.height); y < below; y++ {
		dy := float64(y) + 0.5 - centre.Y
		half := halfChord(radius, dy)
		if first, end := centred(centre.X-half, centre.X+half, s.width); first < end {
			glowRow(s.row(y, first, end), ink, weight, float32((float64(first)+0.5-centre.X)*steps), float32(dy*steps), float32(steps))
		}
	}
}

// glowRow paints pixels that start at x and y from a glow's centre, and lie pitch apart, all in steps.
func glowRow(row []byte, ink ink, weight uint32, x, y, pitch float32) {
	for ; len(row) >= 4; row, x = row[4:], x+pitch {
		if step := uint32(float32(math.Sqrt(float64(x*x + y*y)))); step < glowSteps {
			ink.over(row, (falloff[step]*weight+1<<15)>>16)
		}
	}
}

// halfChord is half of what a circle cuts from a line at a distance from its centre.
func halfChord(radius, distance float64) float64 {
	if math.Abs(distance) >= radius {
		return 0
	}
	return math.Sqrt(radius*radius - distance*distance)
}
