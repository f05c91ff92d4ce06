package draw

import (
	"image/color"

	"github.com/sametick/sametick"
)

// The colours that the scenes share. Own is the viewer's.
var (
	Floor    = color.NRGBA{14, 21, 35, 255}
	GridLine = color.NRGBA{24, 34, 53, 255}
	Black    = color.NRGBA{3, 5, 10, 255}
	White    = color.NRGBA{240, 245, 255, 255}
	Grey     = color.NRGBA{143, 157, 184, 255}
	Own      = color.NRGBA{77, 225, 255, 255}
	Green    = color.NRGBA{94, 240, 150, 255}
	Red      = color.NRGBA{255, 84, 104, 255}
	Flame    = color.NRGBA{255, 170, 70, 255}
)

var rivals = [...]color.NRGBA{
	{255, 138, 76, 255}, {255, 112, 184, 255}, {250, 214, 90, 255}, {176, 140, 255, 255},
	{184, 226, 92, 255}, {255, 176, 160, 255}, {124, 156, 255, 255},
}

// Colour is a player's, as a viewer sees it. The viewer's own is like no other.
func Colour(viewer, p sametick.Player) color.NRGBA {
	if p == viewer {
		return Own
	}
	return rivals[p%sametick.Player(len(rivals))]
}

// Faded is paint with a share, from 0 to 1, of its opacity.
//
//go:noinline
func Faded(paint color.NRGBA, share float64) color.NRGBA {
	paint.A = uint8(float64(paint.A) * min(max(share, 0), 1))
	return paint
}

// Mixed is the colour a share, from 0 to 1, of the way from a to b.
func Mixed(a, b color.NRGBA, share float64) color.NRGBA {
	mix := func(x, y uint8) uint8 { return uint8(float64(x) + (float64(y)-float64(x))*share) }
	return color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), mix(a.A, b.A)}
}
