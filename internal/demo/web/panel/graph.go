package panel

import (
	"image/color"

	"github.com/sametick/sametick/internal/display/draw"
)

var graphPaints = [...]color.NRGBA{{77, 225, 255, 255}, {250, 214, 90, 255}}

// Graph draws one or two series on a canvas of the given size, with the present
// at the right. Its scale runs from zero to least, or higher if a value does.
func Graph(c draw.Canvas, size draw.Point, least float64, all ...Series) {
	const line = 1.5
	top := least
	for _, series := range all {
		for _, v := range series {
			top = max(top, 1.1*v)
		}
	}
	for i, series := range all {
		if len(series) < 2 {
			continue
		}
		points := make([]draw.Point, len(series), len(series)+2)
		for j, v := range series {
			age := float64(len(series)-1-j) / (seriesLength - 1)
			points[j] = draw.Point{X: size.X * (1 - age), Y: (size.Y - line) * (1 - v/top)}
		}
		c.Fill(append(points, size, draw.Point{X: points[0].X, Y: size.Y}), draw.Faded(graphPaints[i], 0.12))
		c.Stroke(points, line, graphPaints[i])
	}
}
