package web

import (
	"cmp"
	"encoding/binary"
	"image/color"
	"math"
	"syscall/js"

	"github.com/sametick/sametick/internal/display/draw"
)

// The shapes that paint.js knows.
const (
	shapeFill   = 0
	shapeStroke = 1
	shapeArc    = 2
	shapeGlow   = 3
	shapeText   = 4
)

// canvas is a draw.Canvas on a canvas element. A call into JavaScript costs more
// than most shapes do, so it records a frame and hands it to paint.js in one piece.
type canvas struct {
	element, context js.Value
	// size is in CSS pixels.
	size draw.Point
	// scale is the device pixels in one unit of the drawing.
	scale float64

	words []byte // of 32 bits: for each shape its kind, its paint, and its float32s
	texts []byte // each ended by a zero byte
	// shared is the copy of words that JavaScript reads.
	shared    js.Value
	sharedLen int
}

func newCanvas(id string) *canvas {
	c := &canvas{element: byID(id)}
	c.context = c.element.Call("getContext", "2d")
	return c
}

// begin starts a frame that is width units wide, or with zero, one whose unit is a CSS pixel.
func (c *canvas) begin(width float64) {
	box, density := c.element.Call("getBoundingClientRect"), window.Get("devicePixelRatio").Float()
	c.size = draw.Point{X: max(box.Get("width").Float(), 1), Y: max(box.Get("height").Float(), 1)}
	w, h := int(math.Round(c.size.X*density)), int(math.Round(c.size.Y*density))
	if c.element.Get("width").Int() != w || c.element.Get("height").Int() != h {
		c.element.Set("width", w)
		c.element.Set("height", h)
	}
	c.scale = float64(w) / cmp.Or(width, c.size.X)
	c.words, c.texts = c.words[:0], c.texts[:0]
}

// end replaces what the element shows with what was drawn since begin.
func (c *canvas) end() {
	if c.sharedLen <= len(c.words) {
		c.sharedLen = 2*len(c.words) + 4
		c.shared = window.Get("Uint8Array").New(c.sharedLen)
	}
	js.CopyBytesToJS(c.shared, c.words)
	window.Call("paintShapes", c.context, c.shared, len(c.words)/4, string(c.texts))
}

// shape and numbers would be copied into every method, and add to the download.
//
//go:noinline
func (c *canvas) shape(kind uint32, paint color.NRGBA) {
	c.words = append(binary.LittleEndian.AppendUint32(c.words, kind), paint.A, paint.B, paint.G, paint.R)
}

//go:noinline
func (c *canvas) numbers(all ...float64) {
	for _, n := range all {
		c.words = binary.LittleEndian.AppendUint32(c.words, math.Float32bits(float32(n)))
	}
}

//go:noinline
func (c *canvas) lengths(all ...float64) {
	for _, n := range all {
		c.numbers(n * c.scale)
	}
}

func (c *canvas) path(points []draw.Point) {
	c.numbers(float64(len(points)))
	for _, p := range points {
		c.lengths(p.X, p.Y)
	}
}

func (c *canvas) Fill(corners []draw.Point, paint color.NRGBA) {
	c.shape(shapeFill, paint)
	c.path(corners)
}

func (c *canvas) Stroke(points []draw.Point, width float64, paint color.NRGBA) {
	c.shape(shapeStroke, paint)
	c.lengths(width)
	c.path(points)
}

func (c *canvas) Arc(centre draw.Point, radius, from, to, width float64, paint color.NRGBA) {
	c.shape(shapeArc, paint)
	c.lengths(width, centre.X, centre.Y, radius)
	c.numbers(from, to)
}

func (c *canvas) Glow(centre draw.Point, radius float64, paint color.NRGBA) {
	c.shape(shapeGlow, paint)
	c.lengths(centre.X, centre.Y, radius)
}

func (c *canvas) Text(at draw.Point, height float64, align draw.Align, text string, paint color.NRGBA) {
	c.shape(shapeText, paint)
	c.lengths(height)
	c.numbers(float64(align))
	c.lengths(at.X, at.Y)
	c.texts = append(append(c.texts, text...), 0)
}
