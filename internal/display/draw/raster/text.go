//go:build !js

package raster

import (
	"image"
	"image/color"
	"math"

	"github.com/sametick/sametick/internal/display/draw"
)

const (
	// maxLetters is more than fit across a drawing at a size that can be read.
	maxLetters = 512
	// baseline is how far below a text's middle its letters stand, as a share of its height.
	baseline = 0.3
)

// Text paints in Go Bold, which has Latin, Greek and Cyrillic letters, and shows
// others as boxes. It paints the first 512 characters, and nothing of a text
// that is taller than the drawing.
func (c *Canvas) Text(at draw.Point, height float64, align draw.Align, text string, paint color.NRGBA) {
	at, placed := c.place(at)
	size, tall := c.length(height)
	size = math.Round(size)
	s := &c.surface
	if !placed || !tall || size == 0 || height > draw.Height || !s.dip(paint) {
		return
	}
	if at.Y < -size || at.Y > float64(s.height)+size {
		return
	}
	letters, ems := c.glyphs.spell(text)
	switch align {
	case draw.Centre:
		at.X -= ems * size / 2
	case draw.Right:
		at.X -= ems * size
	}
	y := int(math.Round(at.Y + baseline*size))
	for _, l := range letters {
		if x := at.X + l.offset*size; x > -2*size && x < float64(s.width)+size {
			phase := math.Round(x * phases)
			whole := math.Floor(phase / phases)
			bounds, shares := c.glyphs.mask(glyphKey{l.index, int32(size), uint8(phase - whole*phases)})
			stamp(s, bounds.Add(image.Pt(int(whole), y)), shares)
		}
	}
}

// stamp paints through a mask that has a share for each pixel of bounds.
func stamp(s *surface, bounds image.Rectangle, shares []uint8) {
	shown := bounds.Intersect(image.Rect(0, 0, s.width, s.height))
	for y := shown.Min.Y; y < shown.Max.Y; y++ {
		start := (y-bounds.Min.Y)*bounds.Dx() + shown.Min.X - bounds.Min.X
		s.stencil(y, shown.Min.X, shares[start:start+shown.Dx()])
	}
}
