package main

import (
	"bytes"
	"image/color"
	"log"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"golang.org/x/image/font/gofont/gobold"
)

const left, centred = text.AlignStart, text.AlignCenter

var font = sync.OnceValue(func() *text.GoTextFaceSource {
	source, err := text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
	if err != nil {
		log.Fatal(err)
	}
	return source
})

const circleSize, circleRadius = 1024, 448

// circle is the only sprite. Drawn smaller, it has a smooth edge.
var circle = sync.OnceValue(func() *ebiten.Image {
	sprite := ebiten.NewImage(circleSize, circleSize)
	vector.FillCircle(sprite, circleSize/2, circleSize/2, circleRadius, color.White, false)
	return sprite
})

// pen draws at the screen's own resolution, which is scale times the picture's.
type pen struct {
	screen *ebiten.Image
	scale  float64
}

func (p pen) disc(x, y, radius float64, c color.Color) {
	opts := ebiten.DrawImageOptions{Filter: ebiten.FilterLinear}
	opts.GeoM.Translate(-circleSize/2, -circleSize/2)
	opts.GeoM.Scale(radius/circleRadius, radius/circleRadius)
	opts.GeoM.Translate(x, y)
	opts.GeoM.Scale(p.scale, p.scale)
	opts.ColorScale.ScaleWithColor(c)
	p.screen.DrawImage(circle(), &opts)
}

// text draws lines whose middle is at y.
func (p pen) text(s string, x, y, size float64, align text.Align, c color.Color) {
	var opts text.DrawOptions
	opts.PrimaryAlign, opts.SecondaryAlign, opts.LineSpacing = align, text.AlignCenter, 1.4*size*p.scale
	opts.GeoM.Translate(x*p.scale, y*p.scale)
	opts.ColorScale.ScaleWithColor(c)
	text.Draw(p.screen, s, &text.GoTextFace{Source: font(), Size: size * p.scale}, &opts)
}

// wrap breaks s between words, into lines of about this many columns.
func wrap(s string, columns int) string {
	var lines []string
	for _, word := range strings.Fields(s) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < columns {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return strings.Join(lines, "\n")
}
