//go:build !js

package raster

import (
	"image/color"
	"math"
	"slices"

	"github.com/sametick/sametick/internal/display/draw"
)

// Fill paints wherever the corners wind round a point, in either direction.
func (c *Canvas) Fill(corners []draw.Point, paint color.NRGBA) {
	p := c.trace(corners)
	switch {
	case len(p) < 3 || !c.surface.dip(paint):
	case len(p) == 4 && p[0].Y == p[1].Y && p[1].X == p[2].X && p[2].Y == p[3].Y && p[3].X == p[0].X:
		fillBox(&c.surface, min(p[0].X, p[2].X), min(p[0].Y, p[2].Y), max(p[0].X, p[2].X), max(p[0].Y, p[2].Y))
	default:
		c.filler.fill(&c.surface, p)
	}
}

func fillBox(s *surface, left, top, right, bottom float64) {
	share := func(pixel int, low, high float64) float64 {
		return clamp(high-float64(pixel), 0, 1) - clamp(low-float64(pixel), 0, 1)
	}
	first, end := touched(left, right, s.width)
	if first >= end {
		return
	}
	last := end - 1
	ofFirst, ofLast := share(first, left, right), share(last, left, right)
	for y, below := touched(top, bottom, s.height); y < below; y++ {
		ofRow := share(y, top, bottom)
		s.span(y, first, first+1, ofRow*ofFirst)
		if last > first {
			s.span(y, first+1, last, ofRow)
			s.span(y, last, end, ofRow*ofLast)
		}
	}
}

// filler paints polygons a row at a time. It visits the pixels that an edge
// crosses and paints what lies between them as spans, where package vector would
// visit every pixel of the bounds: too slow for shadows as large as the picture.
type filler struct {
	edges []edge
	// steps says for each pixel of a row how much more of it is covered than of
	// the one before. It is all zeros between rows.
	steps []float64
	// marks are the places in steps that may not be zero.
	marks []int
}

type edge struct {
	top, bottom float64
	x, slope    float64 // at the top, and for each pixel down
	winding     float64 // 1 or -1
}

func (f *filler) fill(s *surface, corners []draw.Point) {
	if len(f.steps) < s.width+2 {
		f.steps = make([]float64, s.width+2)
	}
	f.edges = f.edges[:0]
	top, bottom := far, -far
	for i, a := range corners {
		b, winding := corners[(i+1)%len(corners)], 1.0
		if a.Y > b.Y {
			a, b, winding = b, a, -1
		}
		if b.Y-a.Y > 1/far && b.Y > 0 && a.Y < float64(s.height) && min(a.X, b.X) < float64(s.width) {
			f.edges = append(f.edges, edge{a.Y, b.Y, a.X, (b.X - a.X) / (b.Y - a.Y), winding})
			top, bottom = min(top, a.Y), max(bottom, b.Y)
		}
	}
	for y, below := touched(top, bottom, s.height); y < below; y++ {
		upper, lower := float64(y), float64(y+1)
		for i := range f.edges {
			if e := &f.edges[i]; e.top < lower && e.bottom > upper {
				from, to := clamp(e.top, upper, lower), clamp(e.bottom, upper, lower)
				f.cross(e.x+(from-e.top)*e.slope, e.x+(to-e.top)*e.slope, (to-from)*e.winding, float64(s.width))
			}
		}
		f.paintRow(s, y)
	}
}

// cross adds an edge that runs from left to right while it falls by a share of the row.
func (f *filler) cross(left, right, fall, width float64) {
	if left > right {
		left, right = right, left
	}
	if right-left < 1e-6 || right <= 0 {
		f.step(clamp(left, 0, width), fall)
		return
	}
	fall /= right - left
	if left < 0 {
		f.step(0, -left*fall)
		left = 0
	}
	for right = clamp(right, 0, width); left < right; {
		next := clamp(right, 0, float64(int(left)+1))
		f.step((left+next)/2, (next-left)*fall)
		left = next
	}
}

// step covers a further share of everything to the right of x.
func (f *filler) step(x, share float64) {
	pixel := int(x)
	missed := share * (x - float64(pixel))
	f.add(pixel, share-missed)
	f.add(pixel+1, missed)
}

func (f *filler) add(pixel int, share float64) {
	if f.steps[pixel] == 0 && share != 0 {
		f.marks = append(f.marks, pixel)
	}
	f.steps[pixel] += share
}

func (f *filler) paintRow(s *surface, y int) {
	slices.Sort(f.marks)
	from, covered := 0, 0.0
	for _, x := range f.marks {
		s.span(y, from, min(x, s.width), clamp(math.Abs(covered), 0, 1))
		from, covered, f.steps[x] = x, covered+f.steps[x], 0
	}
	s.span(y, from, s.width, clamp(math.Abs(covered), 0, 1))
	f.marks = f.marks[:0]
}
