package scene

import (
	"image/color"

	"github.com/sametick/sametick/internal/display/draw"
)

// veil is a Canvas that passes on a share of each paint's opacity.
type veil struct {
	under draw.Canvas
	share float64
}

func (v *veil) Fill(corners []draw.Point, paint color.NRGBA) {
	v.under.Fill(corners, draw.Faded(paint, v.share))
}

func (v *veil) Stroke(points []draw.Point, width float64, paint color.NRGBA) {
	v.under.Stroke(points, width, draw.Faded(paint, v.share))
}

func (v *veil) Arc(centre draw.Point, radius, from, to, width float64, paint color.NRGBA) {
	v.under.Arc(centre, radius, from, to, width, draw.Faded(paint, v.share))
}

func (v *veil) Glow(centre draw.Point, radius float64, paint color.NRGBA) {
	v.under.Glow(centre, radius, draw.Faded(paint, v.share))
}

func (v *veil) Text(at draw.Point, height float64, align draw.Align, text string, paint color.NRGBA) {
	v.under.Text(at, height, align, text, draw.Faded(paint, v.share))
}
