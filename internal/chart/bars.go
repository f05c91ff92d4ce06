package chart

import (
	"math"
	"slices"
)

// Bars is a chart of named amounts, one to a row.
type Bars struct {
	Title string
	Note  string // one short line under the title
	Unit  string
	Bars  []Bar
}

// A Bar is a row of Bars. One that is not above zero has its figure and no length.
type Bar struct {
	Name  string
	Value float64
}

func (c Bars) addTo(s *section) { s.Drawings = []*drawing{c.draw()} }

func (c Bars) draw() *drawing {
	const row, most = 22, 30
	d := newDrawing(c.Title, c.Note)
	if len(c.Bars) == 0 {
		return d.empty()
	}
	unit := Axis{Unit: c.Unit}
	var names, figures, longest float64
	for _, b := range c.Bars {
		names, figures = max(names, textWidth(b.Name, most)), max(figures, textWidth(unit.format(b.Value), most))
		if drawable(b.Value) {
			longest = max(longest, b.Value)
		}
	}
	left := tenth(margin + names + 8)
	d.Height += 14
	for _, b := range c.Bars {
		length := 0.0
		if drawable(b.Value) && b.Value > 0 {
			length = max(1, tenth(b.Value/longest*(width-margin-figures-6-left)))
			d.Boxes = append(d.Boxes, box{"bar c0", left, d.Height + 3, length, row - 6, b.Name + ": " + unit.format(b.Value)})
		}
		d.write("name end", left-8, d.Height+15, b.Name, most)
		d.write("", left+length+6, d.Height+15, unit.format(b.Value), most)
		d.Height += row
	}
	d.Height += margin
	return d
}

// A Histogram shows how much falls in each range of X.
type Histogram struct {
	Title string
	Note  string // one short line under the title
	X, Y  Axis
	Bins  []Bin
}

// A Bin is a column of a Histogram.
type Bin struct{ From, To, Value float64 }

func (c Histogram) addTo(s *section) { s.Drawings = []*drawing{c.draw()} }

func (c Histogram) draw() *drawing {
	d := newDrawing(c.Title, c.Note)
	bins := slices.DeleteFunc(slices.Clone(c.Bins), func(b Bin) bool {
		return !drawable(b.From) || !drawable(b.To) || !drawable(b.Value) || b.To < b.From || b.Value < 0
	})
	if len(bins) == 0 {
		return d.empty()
	}
	left, right, high := math.Inf(1), math.Inf(-1), 0.0
	for _, b := range bins {
		left, right, high = min(left, b.From), max(right, b.To), max(high, b.Value)
	}
	x, y := newScale(left, right), newScale(0, high)
	d.axes(c.X, c.Y, &x, &y)
	for _, b := range bins {
		if b.Value > 0 {
			w, h := max(1, tenth(x.at(b.To)-x.at(b.From)-1)), max(1, tenth(y.from-y.at(b.Value)))
			tip := Number(b.From) + " to " + c.X.format(b.To) + ": " + c.Y.format(b.Value)
			d.Boxes = append(d.Boxes, box{"bar c0", x.at(b.From), tenth(y.from - h), w, h, tip})
		}
	}
	return d
}
