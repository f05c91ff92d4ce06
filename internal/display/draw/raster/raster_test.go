//go:build !js

package raster

import (
	"image"
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/display/draw"
)

var white = color.NRGBA{255, 255, 255, 255}

func frame() *image.RGBA { return image.NewRGBA(image.Rect(0, 0, 640, 360)) }

func pt(x, y float64) draw.Point { return draw.Point{X: x, Y: y} }

// inked is the bounds of all that is not floor.
func inked(m *image.RGBA) (bounds image.Rectangle) {
	for y := m.Rect.Min.Y; y < m.Rect.Max.Y; y++ {
		for x := m.Rect.Min.X; x < m.Rect.Max.X; x++ {
			if m.RGBAAt(x, y) != color.RGBA(draw.Floor) {
				bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return bounds
}

func TestTheDrawingFitsInTheMiddleAndStaysThere(t *testing.T) {
	var c Canvas
	for bounds, want := range map[image.Rectangle]image.Rectangle{
		image.Rect(0, 0, 640, 360):   image.Rect(20, 0, 620, 360),
		image.Rect(0, 0, 80, 100):    image.Rect(0, 26, 80, 74),
		image.Rect(30, 10, 130, 58):  image.Rect(40, 10, 120, 58),
		image.Rect(30, 10, 31, 11):   image.Rect(30, 10, 31, 11),
		image.Rect(30, 10, 30, 1000): {},
	} {
		whole := frame()
		part := whole.SubImage(bounds).(*image.RGBA)
		c.Begin(part)
		c.Fill([]draw.Point{pt(-1e300, -1e300), pt(1e300, -1e300), pt(0, 1e300)}, white)
		if got := inked(part); got != want {
			t.Errorf("in %v it painted %v, want %v", bounds, got, want)
		}
		if written := len(whole.Pix) - strings.Count(string(whole.Pix), "\x00"); written != 4*bounds.Dx()*bounds.Dy() {
			t.Errorf("in %v it wrote %d bytes", bounds, written)
		}
	}
}

func TestAtUndoesTheFit(t *testing.T) {
	var c Canvas
	c.Begin(frame())
	for at, want := range map[draw.Point]draw.Point{pt(0.5, 0.5): pt(20, 12), pt(20.0/640, 0): pt(0, 0), pt(1, 1): pt(40+20.0/15, 24)} {
		if got := c.At(at.X, at.Y); got.Distance(want) > 1e-9 {
			t.Errorf("%v is at %v, want %v", at, got, want)
		}
	}
}

func everyShape(c *Canvas, p draw.Point, size float64) {
	c.Fill([]draw.Point{p, p.Plus(size, 0), p.Plus(size, size), p.Plus(0, size)}, white)
	c.Fill([]draw.Point{p, p.Plus(size, 1e-9), p.Plus(0, size)}, white)
	c.Stroke([]draw.Point{p, p.Plus(1, 0), p.Plus(size, size)}, size, white)
	c.Arc(p, size, 0, size, size, white)
	c.Arc(p, size, size, 1, 1, white)
	c.Glow(p, size, white)
	c.Text(p, size, draw.Centre, "Wj", white)
}

func TestShapesThatCannotShowPaintNothing(t *testing.T) {
	var c Canvas
	everyShape(&c, pt(1, 1), 1) // before Begin
	m := frame()
	c.Begin(m)
	c.Fill(nil, white)
	c.Stroke(nil, 1, white)
	c.Stroke([]draw.Point{pt(5, 5)}, 1, white)
	c.Arc(pt(5, 5), 2, 1, 1, 1, white)
	c.Text(pt(5, 5), 1, draw.Left, "", white)
	for _, n := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), 1e300, -1e300, 60, -10} {
		everyShape(&c, pt(n, 5), 2)
		everyShape(&c, pt(5, n), 2)
	}
	for _, size := range []float64{math.NaN(), math.Inf(1), 0} {
		everyShape(&c, pt(5, 5), size)
	}
	if got := inked(m); !got.Empty() {
		t.Errorf("it painted %v", got)
	}
}

func FuzzAnyShapeStaysInTheDrawing(f *testing.F) {
	odd := []float64{math.NaN(), -math.MaxFloat64, -1e11, -1, 0, 5e-324, 1e-11, 24, 40, 1e11, math.MaxFloat64}
	for i, x := range odd {
		for j, size := range odd {
			f.Add(x, odd[(i+j)%len(odd)], size)
			f.Add(x, 12.0, size)
		}
	}
	var c Canvas
	m := image.NewRGBA(image.Rect(0, 0, 60, 24))
	f.Fuzz(func(t *testing.T, x, y, size float64) {
		c.Begin(m)
		everyShape(&c, pt(x, y), size)
		if got := inked(m); !got.In(image.Rect(10, 0, 50, 24)) || !m.Opaque() {
			t.Errorf("it painted %v, opaque: %v", got, m.Opaque())
		}
	})
}
