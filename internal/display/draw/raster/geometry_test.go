//go:build !js

package raster

import (
	"image"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sametick/sametick/internal/display/draw"
)

// shape is something to paint, and the points that belong to it.
type shape struct {
	paint  func(c *Canvas)
	inside func(p draw.Point) bool
}

var glass = draw.Faded(white, 0.5)

// share is how much of a pixel was painted with glass. Twice over gives 1.5.
func share(m *image.RGBA, x, y int) float64 {
	return float64(m.RGBAAt(x, y).R-draw.Floor.R) / float64(255-draw.Floor.R) * 255 / float64(glass.A)
}

// compare samples the shape in each pixel. An edge's pixels may be off by worst,
// but all together they must be close, and no pixel may be painted twice.
func compare(t *testing.T, worst float64, random func(r *rand.Rand) shape) {
	const scale, samples = 2, 6
	var c Canvas
	m := image.NewRGBA(image.Rect(0, 0, scale*draw.Width, scale*draw.Height))
	var off, edges float64
	for seed := range uint64(30) {
		s := random(rand.New(rand.NewPCG(seed, 0)))
		c.Begin(m)
		s.paint(&c)
		for i := range m.Rect.Dx() * m.Rect.Dy() {
			x, y, hits := i%m.Rect.Dx(), i/m.Rect.Dx(), 0.0
			for j := range samples * samples {
				if s.inside(pt((float64(x)+(float64(j%samples)+0.5)/samples)/scale, (float64(y)+(float64(j/samples)+0.5)/samples)/scale)) {
					hits++
				}
			}
			got, want := share(m, x, y), hits/(samples*samples)
			if math.Abs(got-want) > worst || got > 1.01 {
				t.Fatalf("seed %d: pixel %d, %d is covered by %.2f, want %.2f", seed, x, y, got, want)
			}
			if want > 0 && want < 1 || math.Abs(got-want) > 0.01 {
				off, edges = off+math.Abs(got-want), edges+1
			}
		}
	}
	if edges < 500 || off/edges > 0.05 {
		t.Errorf("%v pixels on edges are off by %.3f on average", edges, off/edges)
	}
}

// scatter gives points in the drawing and a little outside it.
func scatter(r *rand.Rand, count int) (points []draw.Point) {
	for range count {
		points = append(points, pt(r.Float64()*56-8, r.Float64()*36-6))
	}
	return points
}

func polygon(corners []draw.Point) shape {
	return shape{func(c *Canvas) { c.Fill(corners, glass) }, func(p draw.Point) bool {
		winding := 0
		for i, a := range corners {
			b := corners[(i+1)%len(corners)]
			if (a.Y <= p.Y) != (b.Y <= p.Y) && a.Mix(b, (p.Y-a.Y)/(b.Y-a.Y)).X < p.X {
				winding += int(math.Copysign(1, b.Y-a.Y))
			}
		}
		return winding != 0
	}}
}

func TestTrianglesCoverTheirArea(t *testing.T) {
	compare(t, 0.15, func(r *rand.Rand) shape { return polygon(scatter(r, 3)) })
}

func TestBoxesCoverTheirAreaHoweverThin(t *testing.T) {
	compare(t, 0.17, func(r *rand.Rand) shape {
		a := scatter(r, 1)[0]
		b := a.Mix(pt(20, 12), 2).Mix(a, r.Float64()/2)
		if r.IntN(2) == 0 {
			b.X = a.X + r.Float64() - 0.5
		}
		return polygon([]draw.Point{a, pt(b.X, a.Y), b, pt(a.X, b.Y)})
	})
}

func TestTheMiddleOfAStarIsFilledOnce(t *testing.T) {
	compare(t, 0.45, func(r *rand.Rand) shape {
		var corners []draw.Point
		centre, turn := scatter(r, 1)[0], math.Copysign(0.4*draw.FullTurn, r.NormFloat64())
		for i := range 5 {
			corners = append(corners, centre.Towards(centre.X+float64(i)*turn, 15))
		}
		return polygon(corners)
	})
}

func TestStrokesHaveRoundEndsAndJointsAndBlendOnce(t *testing.T) {
	compare(t, 0.5, func(r *rand.Rand) shape {
		points, width := scatter(r, 4), 0.2+9*math.Pow(r.Float64(), 2)
		if r.IntN(2) == 0 {
			points[1].X, points[2].Y = points[0].X, points[1].Y
		}
		return shape{func(c *Canvas) { c.Stroke(points, width, glass) }, func(p draw.Point) bool {
			for i, b := range points[1:] {
				a := points[i]
				along := ((p.X-a.X)*(b.X-a.X) + (p.Y-a.Y)*(b.Y-a.Y)) / ((b.X-a.X)*(b.X-a.X) + (b.Y-a.Y)*(b.Y-a.Y))
				if a.Mix(b, min(max(along, 0), 1)).Distance(p) < width/2 {
					return true
				}
			}
			return false
		}}
	})
}

func TestArcsRunClockwiseAndEndFlat(t *testing.T) {
	compare(t, 0.25, func(r *rand.Rand) shape {
		centre, radius, width := scatter(r, 1)[0], 3+9*r.Float64(), 0.2+4*r.Float64()
		from := 20 * r.NormFloat64()
		sweep := []float64{0.05, 1, 2, math.Pi, 4, 6.2, draw.FullTurn, 9, -1}[r.IntN(9)]
		return shape{func(c *Canvas) { c.Arc(centre, radius, from, from+sweep, width, glass) }, func(p draw.Point) bool {
			if math.Abs(centre.Distance(p)-radius) > width/2 {
				return false
			}
			turned := math.Mod(centre.Bearing(p)-from+100*draw.FullTurn, draw.FullTurn)
			return turned < sweep || sweep < 0 && turned < sweep+draw.FullTurn
		}}
	})
}

func TestAGlowFadesAsThePagesDoes(t *testing.T) {
	var c Canvas
	m := image.NewRGBA(image.Rect(0, 0, 400, 240))
	c.Begin(m)
	c.Glow(pt(20.05, 12.05), 10, glass)
	for distance, alpha := range map[int]float64{0: 0xff, 35: 0x80, 70: 0x1c, 85: 0x0e, 100: 0, 110: 0} {
		for _, way := range []image.Point{{5, 0}, {0, -5}, {-3, 4}} {
			p := image.Pt(200, 120).Add(way.Mul(distance / 5))
			if got := share(m, p.X, p.Y); math.Abs(got-alpha/255) > 0.01 {
				t.Errorf("at %v its strength is %.3f, want %.3f", p, got, alpha/255)
			}
		}
	}
}
