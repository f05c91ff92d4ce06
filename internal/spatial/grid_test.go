package spatial

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestNearFindsWhatAFullScanFinds(t *testing.T) {
	var g Grid
	odd := []float32{float32(math.NaN()), float32(math.Inf(1)), -math.MaxFloat32, 3e9, 0}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		var spread Point
		for axis := range spread {
			spread[axis] = []float32{0, 1, 100, 1e4}[random.IntN(4)]
		}
		place := func() (p Point) {
			for axis := range p {
				if p[axis] = (random.Float32() - 0.5) * spread[axis]; random.IntN(200) == 0 {
					p[axis] = odd[random.IntN(len(odd))]
				}
			}
			return p
		}
		points, radius := make([]Point, random.IntN(1000)), []float32{1e-6, 0.5, 20, 2e9}[random.IntN(4)]
		keys := make([]uint32, len(points))
		for i := range points {
			points[i], keys[i] = place(), uint32(i)
		}
		g.Build(points, keys, radius)
		for try := range 10 {
			at := place()
			if try < len(points) && try%2 == 0 {
				at = points[try]
			}
			var got, want []uint32
			for _, hit := range g.Near(nil, at) {
				got = append(got, hit.Key)
			}
			for i := range points {
				if Squared(&points[i], &at) <= radius*radius {
					want = append(want, uint32(i))
				}
			}
			if slices.Sort(got); !slices.Equal(got, want) {
				t.Fatalf("seed %d: found %d points within %v of %v, and there are %d", seed, len(got), radius, at, len(want))
			}
		}
	}
}
