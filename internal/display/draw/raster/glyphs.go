//go:build !js

package raster

import (
	"image"
	imagedraw "image/draw"
	"slices"
	"sync"
	"unicode"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"golang.org/x/image/vector"
)

const (
	// phases is how many places across a pixel a letter can start at, so that a label moves smoothly.
	phases = 4
	// The cache is emptied when it reaches either of these.
	maxMasks     = 2048
	maxMaskBytes = 1 << 20
)

var bold = sync.OnceValue(func() *sfnt.Font {
	f, err := sfnt.Parse(gobold.TTF)
	if err != nil {
		panic("raster: the built-in font is damaged: " + err.Error())
	}
	return f
})

// glyphs lays out texts, and keeps the masks of the letters that were painted lately.
type glyphs struct {
	masks  map[glyphKey]glyphMask
	shares []uint8 // of every mask

	letters    []letter
	buffer     sfnt.Buffer
	rasterizer vector.Rasterizer
	target     image.Alpha
}

type glyphKey struct {
	index sfnt.GlyphIndex
	size  int32 // in pixels
	phase uint8
}

type glyphMask struct {
	bounds image.Rectangle // from the letter's start on the baseline
	start  int             // in shares
}

type letter struct {
	index  sfnt.GlyphIndex
	offset float64 // from the text's start, in ems
}

// spell gives a text's letters, which are valid until the next call, and its width in ems.
func (g *glyphs) spell(text string) (_ []letter, ems float64) {
	const em fixed.Int26_6 = 2048
	f, count := bold(), 0
	g.letters = g.letters[:0]
	for _, r := range text {
		if count++; count > maxLetters {
			break
		}
		if unicode.IsSpace(r) {
			r = ' '
		}
		index, err := f.GlyphIndex(&g.buffer, r)
		// An accent or a joiner that the font lacks takes no room, so it gets no box.
		if err != nil || index == 0 && unicode.In(r, unicode.Mn, unicode.Cf) {
			continue
		}
		if advance, err := f.GlyphAdvance(&g.buffer, index, em, font.HintingNone); err == nil {
			g.letters = append(g.letters, letter{index, ems})
			ems += float64(advance) / float64(em)
		}
	}
	return g.letters, ems
}

// mask gives a share for each pixel of bounds. They are valid until the next call.
func (g *glyphs) mask(key glyphKey) (bounds image.Rectangle, shares []uint8) {
	m, ok := g.masks[key]
	if !ok {
		if g.masks == nil {
			g.masks = map[glyphKey]glyphMask{}
		}
		if len(g.masks) >= maxMasks || len(g.shares) >= maxMaskBytes {
			clear(g.masks)
			g.shares = g.shares[:0]
		}
		m = g.render(key)
		g.masks[key] = m
	}
	return m.bounds, g.shares[m.start:]
}

// render appends a mask to shares.
func (g *glyphs) render(key glyphKey) glyphMask {
	outline, err := bold().LoadGlyph(&g.buffer, key.index, fixed.I(int(key.size)), nil)
	if err != nil || len(outline) == 0 {
		return glyphMask{}
	}
	shift := fixed.Point26_6{X: fixed.I(int(key.phase)) / phases}
	box := outline.Bounds().Add(shift)
	m := glyphMask{image.Rect(box.Min.X.Floor(), box.Min.Y.Floor(), box.Max.X.Ceil(), box.Max.Y.Ceil()), len(g.shares)}
	shift = shift.Sub(fixed.P(m.bounds.Min.X, m.bounds.Min.Y))
	place := func(p fixed.Point26_6) (x, y float32) { return float32(p.X+shift.X) / 64, float32(p.Y+shift.Y) / 64 }

	z, size := &g.rasterizer, m.bounds.Size()
	z.Reset(size.X, size.Y)
	z.DrawOp = imagedraw.Src
	for _, part := range outline {
		switch x, y := place(part.Args[0]); part.Op { // TrueType has no cubic curves
		case sfnt.SegmentOpMoveTo:
			z.MoveTo(x, y)
		case sfnt.SegmentOpLineTo:
			z.LineTo(x, y)
		case sfnt.SegmentOpQuadTo:
			endX, endY := place(part.Args[1])
			z.QuadTo(x, y, endX, endY)
		}
	}
	g.shares = slices.Grow(g.shares, size.X*size.Y)[:m.start+size.X*size.Y]
	g.target = image.Alpha{Pix: g.shares[m.start:], Stride: size.X, Rect: z.Bounds()}
	z.Draw(&g.target, g.target.Rect, image.Opaque, image.Point{})
	return m
}
