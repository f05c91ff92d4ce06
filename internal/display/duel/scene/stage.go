package scene

import (
	"image/color"
	"math"

	"github.com/sametick/sametick/internal/display/draw"
)

// horizon is where the floor begins.
const horizon = ground - 2

var (
	sky        = color.NRGBA{9, 13, 26, 255}
	haze       = color.NRGBA{86, 62, 150, 255}
	farTowers  = color.NRGBA{22, 25, 50, 255}
	nearTowers = color.NRGBA{12, 16, 32, 255}
	boards     = color.NRGBA{20, 29, 49, 255}
	seams      = color.NRGBA{36, 50, 80, 255}
)

// scatter is a number from 0 to 1 that looks random and needs no state.
func scatter(i int) float64 { return math.Mod(float64(i*i)*math.Phi, 1) }

// drawStage paints a rooftop at night.
func (s *Scene) drawStage() {
	p := &s.pen
	p.Box(sky, draw.Point{}, draw.Point{X: draw.Width, Y: horizon})
	p.Glow(draw.Point{X: draw.Width / 2, Y: horizon - 2}, 21, draw.Faded(haze, 0.55))
	for i := range 40 {
		p.Disc(draw.Point{X: float64(i) + scatter(i+7), Y: 4 + 8*scatter(3*i+1)}, 0.04, draw.Faded(draw.White, 0.15+0.4*scatter(i)))
	}
	s.drawTowers(17, 4, 5, farTowers)
	s.drawTowers(11, 1.2, 4, nearTowers)

	p.Box(boards, draw.Point{Y: horizon}, draw.Point{X: draw.Width, Y: draw.Height})
	for x := -20.0; x <= 20; x += 2.5 {
		p.Line(0.05, seams, draw.Point{X: draw.Width/2 + x, Y: horizon}, draw.Point{X: draw.Width/2 + 1.7*x, Y: draw.Height})
	}
	for _, y := range [...]float64{0.7, 1.7, 3, 4.7} {
		p.Line(0.05, seams, draw.Point{Y: horizon + y}, draw.Point{X: draw.Width, Y: horizon + y})
	}
	p.Line(0.1, haze, draw.Point{Y: horizon}, draw.Point{X: draw.Width, Y: horizon})
}

func (s *Scene) drawTowers(count int, lowest, spread float64, paint color.NRGBA) {
	width := draw.Width / float64(count)
	for i := range count {
		top := draw.Point{X: width * float64(i), Y: horizon - lowest - spread*scatter(i+count)}
		s.pen.Box(paint, top, draw.Point{X: top.X + 0.9*width, Y: horizon})
		for window := range 3 {
			at := top.Plus(width*(0.1+0.6*scatter(5*i+window)), 0.4+0.6*float64(window))
			s.pen.Box(draw.Faded(draw.Flame, 0.25*scatter(i+window)), at, at.Plus(0.2, 0.28))
		}
	}
}
