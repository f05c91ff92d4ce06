package chart

import (
	"fmt"
	"unicode/utf8"
)

// A Chart is Lines, Bars or a Histogram. Values that are not finite are left out.
type Chart interface {
	Block
	draw() *drawing
}

// Sizes are in pixels. An SVG cannot measure its text, so letter is a generous mean width.
const (
	width   = 520.0
	margin  = 16.0
	line    = 18.0
	letter  = 6.6
	plotted = 190.0 // the height of a plot
	colours = 6
)

// A drawing is a chart as shapes, built from the top down.
type drawing struct {
	Title  string
	Height float64
	Lone   bool
	Paths  []path
	Boxes  []box
	Labels []label
}

type path struct{ Class, D, Tip string }

type box struct {
	Class      string
	X, Y, W, H float64
	Tip        string
}

type label struct {
	Class     string
	X, Y      float64
	Text, Tip string
}

func newDrawing(title, note string) *drawing {
	d := &drawing{Title: title, Height: margin + 12}
	d.write("title", margin, d.Height, title, 60)
	if note != "" {
		d.Height += line
		d.write("", margin, d.Height, note, 82)
	}
	return d
}

// write adds text, cut to so many letters. The whole shows under the pointer.
func (d *drawing) write(class string, x, y float64, text string, most int) {
	l := label{Class: class, X: tenth(x), Y: tenth(y), Text: text}
	if runes := []rune(text); len(runes) > most {
		l.Text, l.Tip = string(runes[:most-1])+"…", text
	}
	d.Labels = append(d.Labels, l)
}

func (d *drawing) rule(class string, x1, y1, x2, y2 float64) {
	d.Paths = append(d.Paths, path{Class: class, D: fmt.Sprintf("M%.1f %.1fL%.1f %.1f", x1, y1, x2, y2)})
}

// empty finishes a drawing that has nothing to show.
func (d *drawing) empty() *drawing {
	d.write("middle", width/2, d.Height+48, "No data", 10)
	d.Height += 88
	return d
}

// axes draws the frame of a plot, and sets the scales' pixels.
func (d *drawing) axes(xAxis, yAxis Axis, x, y *scale) {
	d.Height += line + 4
	d.write("", margin, d.Height, yAxis.title(), 70)
	y.to = d.Height + 14
	y.from = y.to + plotted
	widest := 0.0
	for _, tick := range y.ticks() {
		widest = max(widest, textWidth(y.label(tick), 20))
	}
	x.from, x.to = margin+widest+8, width-margin-max(6, textWidth(x.label(x.high), 20)/2)
	for _, tick := range y.ticks() {
		d.rule("grid", x.from, y.at(tick), x.to, y.at(tick))
		d.write("end", x.from-8, y.at(tick)+4, y.label(tick), 20)
	}
	d.rule("axis", x.from, y.from, x.to, y.from)
	for _, tick := range x.ticks() {
		d.rule("axis", x.at(tick), y.from, x.at(tick), y.from+4)
		d.write("middle", x.at(tick), y.from+line, x.label(tick), 20)
	}
	d.write("middle", (x.from+x.to)/2, y.from+2*line, xAxis.title(), 70)
	d.Height = y.from + 2*line + 12
}

func textWidth(s string, most int) float64 {
	return letter * float64(min(utf8.RuneCountInString(s), most))
}
