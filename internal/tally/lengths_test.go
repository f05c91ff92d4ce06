package tally

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAPercentileIsWithinOnePercentAboveTheTrueOne(t *testing.T) {
	for seed := range uint64(20) {
		var h Lengths
		random, lengths := rand.New(rand.NewPCG(seed, 0)), make([]float64, 1000)
		for i := range lengths {
			lengths[i] = math.Exp(random.Float64()*20 - 5)
			h.Add(lengths[i])
		}
		slices.Sort(lengths)
		for _, percent := range []int64{1, 50, 99, 100} {
			if got, want := h.Percentile(percent), lengths[10*percent-1]; got < want-1e-5 || got > want*1.01+1e-5 {
				t.Errorf("seed %d: percentile %d is %v, not %v", seed, percent, got, want)
			}
		}
	}
}

func TestLengthsAtTheEdges(t *testing.T) {
	for _, c := range []struct {
		lengths          []float64
		median, greatest float64
	}{
		{nil, 0, 0},
		{[]float64{0, -1, 1e-9}, 0, 0},
		{[]float64{0, 0, 0.123}, 0, 0.123},
		{[]float64{math.NaN(), math.NaN(), 2}, 2, 2},
		{[]float64{math.Inf(1)}, longestLength, longestLength},
	} {
		var h Lengths
		for _, x := range c.lengths {
			h.Add(x)
		}
		if median, greatest := h.Percentile(50), h.Percentile(100); median != c.median || greatest != c.greatest {
			t.Errorf("%v: the median is %v and the greatest %v", c.lengths, median, greatest)
		}
	}
}
