//go:build !js

// Package raster paints the examples' scenes into an image, as a browser paints
// them on a canvas element, so that a server can send them as video.
package raster

import (
	"image"
	"math"

	"github.com/sametick/sametick/internal/display/draw"
)

// far bounds every coordinate and length, in pixels. Up to it, a float64 still
// tells the parts of a pixel apart.
const far = 1e12

// Canvas is a draw.Canvas on an image. The zero value is ready for Begin. It is
// for one goroutine, and stops allocating once its buffers have grown.
//
// As in a browser, a point that is not finite is left out of its shape. A shape
// whose size is not finite and positive is left out of the picture.
type Canvas struct {
	// size is the whole image's, and corner is where the drawing starts in it.
	size, corner image.Point
	// scale is the pixels in one unit of the drawing.
	scale float64

	surface surface
	path    []draw.Point // in pixels
	filler  filler
	stroker stroker
	glyphs  glyphs
}

var _ draw.Canvas = (*Canvas)(nil)

// Begin clears dst to draw.Floor and fits the drawing in its middle. Until the
// next Begin, shapes are painted there, and cut off at the drawing's edges.
func (c *Canvas) Begin(dst *image.RGBA) {
	c.size = dst.Rect.Size()
	c.surface.cover(dst, dst.Rect)
	c.surface.dip(draw.Floor)
	for y := range c.surface.height {
		c.surface.span(y, 0, c.surface.width, 1)
	}
	c.scale = max(min(float64(c.size.X)/draw.Width, float64(c.size.Y)/draw.Height), 0)
	fitted := image.Pt(int(math.Round(draw.Width*c.scale)), int(math.Round(draw.Height*c.scale)))
	c.corner = c.size.Sub(fitted).Div(2)
	c.surface.cover(dst, image.Rectangle{Max: fitted}.Add(dst.Rect.Min).Add(c.corner))
}

// At is where in the drawing a point of Begin's image lies, given from 0 to 1
// each way. A point in the image's margins lies outside the drawing.
func (c *Canvas) At(x, y float64) draw.Point {
	if c.scale == 0 {
		return draw.Point{}
	}
	return draw.Point{
		X: (x*float64(c.size.X) - float64(c.corner.X)) / c.scale,
		Y: (y*float64(c.size.Y) - float64(c.corner.Y)) / c.scale,
	}
}

// place is p in pixels from the drawing's corner.
func (c *Canvas) place(p draw.Point) (_ draw.Point, ok bool) {
	return draw.Point{X: clamp(p.X*c.scale, -far, far), Y: clamp(p.Y*c.scale, -far, far)}, finite(p.X) && finite(p.Y)
}

// length is n in pixels.
func (c *Canvas) length(n float64) (_ float64, ok bool) {
	return min(n*c.scale, far), finite(n) && n*c.scale > 1/far
}

// trace places the points. The result is valid until the next call.
func (c *Canvas) trace(points []draw.Point) []draw.Point {
	c.path = c.path[:0]
	for _, p := range points {
		if p, ok := c.place(p); ok {
			c.path = append(c.path, p)
		}
	}
	return c.path
}

func finite(n float64) bool { return math.Abs(n) <= math.MaxFloat64 }

// clamp gives low for NaN, so its result is always safe to index with.
func clamp(n, low, high float64) float64 {
	if n > high {
		return high
	}
	if n > low {
		return n
	}
	return low
}

// touched gives the pixels, out of count, that reach into the range from low to high.
func touched(low, high float64, count int) (first, end int) {
	return int(clamp(low, 0, float64(count))), int(math.Ceil(clamp(high, 0, float64(count))))
}

// centred gives the pixels, out of count, whose centres lie between low and high.
func centred(low, high float64, count int) (first, end int) {
	return touched(low+0.5, high-0.5, count)
}

// band is the share of a pixel that a line covers, whose middle is at a distance from the pixel's.
func band(distance, halfWidth float64) float64 {
	return clamp(distance+halfWidth, -0.5, 0.5) - clamp(distance-halfWidth, -0.5, 0.5)
}
