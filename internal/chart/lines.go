package chart

import (
	"fmt"
	"math"
	"strings"
)

// Lines is a line chart. Its Y axis always includes zero.
type Lines struct {
	Title  string
	Note   string // one short line under the title
	X, Y   Axis
	Series []Series
	// Reach is a value that the Y axis includes, so that a trifle does not fill the chart.
	Reach float64
}

// A Series is one line. It takes its colour and its marks from its place in the
// chart, so charts with their series in the same order match.
type Series struct {
	Name   string
	Points []Point // joined in this order; one that is not finite leaves a gap
}

// A Point is a value of a Series.
type Point struct{ X, Y float64 }

func (p Point) drawable() bool { return drawable(p.X) && drawable(p.Y) }

// mostMarked is how many points a line can have before their marks would hide it.
const mostMarked = 40

func (c Lines) addTo(s *section) { s.Drawings = []*drawing{c.draw()} }

func (c Lines) draw() *drawing {
	d := newDrawing(c.Title, c.Note)
	left, right, low, high := math.Inf(1), math.Inf(-1), 0.0, 0.0
	if drawable(c.Reach) {
		low, high = min(c.Reach, 0), max(c.Reach, 0)
	}
	for _, s := range c.Series {
		for _, p := range s.Points {
			if p.drawable() {
				left, right, low, high = min(left, p.X), max(right, p.X), min(low, p.Y), max(high, p.Y)
			}
		}
	}
	if left > right {
		return d.empty()
	}
	x, y := newScale(left, right), newScale(low, high)
	d.axes(c.X, c.Y, &x, &y)
	for i, s := range c.Series {
		var stroke strings.Builder
		var marks []path
		pen := 'M'
		for j, p := range s.Points {
			if !p.drawable() {
				pen = 'M'
				continue
			}
			fmt.Fprintf(&stroke, "%c%g %g", pen, x.at(p.X), y.at(p.Y))
			alone := pen == 'M' && (j+1 == len(s.Points) || !s.Points[j+1].drawable())
			if pen = 'L'; alone || len(s.Points) <= mostMarked {
				tip := strings.TrimPrefix(s.Name+": "+c.Y.format(p.Y)+" at "+c.X.format(p.X), ": ")
				marks = append(marks, mark(i, x.at(p.X), y.at(p.Y), tip))
			}
		}
		d.Paths = append(append(d.Paths, path{Class: lineClass(i), D: stroke.String()}), marks...)
	}
	d.legend(c.Series)
	return d
}

func (d *drawing) legend(series []Series) {
	const sample, most = 28, 40
	x := width
	for i, s := range series {
		if s.Name == "" {
			continue
		}
		needs := sample + textWidth(s.Name, most)
		if x+needs > width-margin {
			x = margin
			d.Height += line
		}
		y := d.Height - margin
		d.rule(lineClass(i), x, y, x+sample-6, y)
		d.Paths = append(d.Paths, mark(i, x+(sample-6)/2, y, s.Name))
		d.write("name", x+sample, y+4, s.Name, most)
		x += needs + 14
	}
}

func lineClass(series int) string {
	return fmt.Sprintf("line c%d d%d", series%colours, series/colours%2)
}

// mark draws a point. Its outline tells series apart without colour, and where they coincide.
func mark(series int, x, y float64, tip string) path {
	shapes := [...]string{"m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3.5-3.5h7v7h-7z", "m0-5l5 5-5 5-5-5z", "m0-5l4.5 8h-9z", "m0 5l4.5-8h-9z"}
	return path{fmt.Sprintf("mark c%d", series%colours), fmt.Sprintf("M%.1f %.1f%s", x, y, shapes[series%len(shapes)]), tip}
}
