//go:build !js

package raster

import (
	"image"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/display/draw"
)

func written(c *Canvas, align draw.Align, text string) *image.RGBA {
	m := frame()
	c.Begin(m)
	c.Text(pt(20, 12), 2, align, text, white) // 30 pixels high, at 320, 180
	return m
}

func TestTextLiesAtItsPoint(t *testing.T) {
	var c Canvas
	for align, share := range map[draw.Align]float64{draw.Left: 0, draw.Centre: 0.5, draw.Right: 1} {
		got := inked(written(&c, align, "HIGH"))
		at := pt(float64(got.Min.X)+share*float64(got.Dx()), float64(got.Min.Y+got.Max.Y)/2)
		if at.Distance(pt(320, 180)) > 4 || got.Dy() < 20 || got.Dy() > 24 {
			t.Errorf("with alignment %d it covers %v", align, got)
		}
	}
}

func TestAnyNameCanBeWritten(t *testing.T) {
	var c Canvas
	if inked(written(&c, draw.Left, "漢")).Empty() {
		t.Error("a letter that the font lacks leaves no mark")
	}
	for name, like := range map[string]string{
		"a😀\U0010ffffb":            "a漢漢b",
		"a\xffb":                   "a\ufffdb",
		"a\tb\nc":                  "a b c",
		"a\u200d\u202e\ufe0fb":     "ab",
		strings.Repeat("i", 1<<20): strings.Repeat("i", 100),
	} {
		if string(written(&c, draw.Left, name).Pix) != string(written(&c, draw.Left, like).Pix) {
			t.Errorf("%.20q does not look like %.20q", name, like)
		}
	}
}

func TestTheCacheOfLettersIsBounded(t *testing.T) {
	var c Canvas
	before := written(&c, draw.Left, "Gasket")
	c.Begin(frame())
	for r := range rune(4000) {
		c.Text(pt(5, 5), 0.2+float64(r/400)/15, draw.Left, string(r%400), white)
		if len(c.glyphs.masks) > maxMasks {
			t.Fatalf("it holds %d masks", len(c.glyphs.masks))
		}
	}
	for i := range 30 {
		c.Text(pt(5, 12), draw.Height-float64(i)/10, draw.Left, "W", white)
		if len(c.glyphs.shares) > maxMaskBytes+360*360 {
			t.Fatalf("it holds %d bytes", len(c.glyphs.shares))
		}
	}
	if string(written(&c, draw.Left, "Gasket").Pix) != string(before.Pix) {
		t.Error("a text looks different once the cache has been emptied")
	}
}
