package scene

import (
	"image/color"

	"github.com/sametick/sametick"
)

var (
	floor    = color.NRGBA{14, 21, 35, 255}
	shadow   = color.NRGBA{6, 9, 16, 255}
	gridLine = color.NRGBA{24, 34, 53, 255}
	wallTop  = color.NRGBA{33, 45, 71, 255}
	wallEdge = color.NRGBA{78, 101, 148, 255}
	black    = color.NRGBA{3, 5, 10, 255}
	white    = color.NRGBA{240, 245, 255, 255}
	grey     = color.NRGBA{143, 157, 184, 255}
	own      = color.NRGBA{77, 225, 255, 255}
	green    = color.NRGBA{94, 240, 150, 255}
	red      = color.NRGBA{255, 84, 104, 255}
	flame    = color.NRGBA{255, 170, 70, 255}

	rivals = [...]color.NRGBA{
		{255, 138, 76, 255}, {255, 112, 184, 255}, {250, 214, 90, 255}, {176, 140, 255, 255},
		{184, 226, 92, 255}, {255, 176, 160, 255}, {124, 156, 255, 255},
	}
)

// Colour is the colour of a player's ship. The viewer's is like no other.
func (s *Scene) Colour(p sametick.Player) color.NRGBA {
	if p == s.me {
		return own
	}
	return rivals[p%sametick.Player(len(rivals))]
}

// Faded is paint with a share, from 0 to 1, of its opacity.
func Faded(paint color.NRGBA, share float64) color.NRGBA {
	paint.A = uint8(float64(paint.A) * min(max(share, 0), 1))
	return paint
}
