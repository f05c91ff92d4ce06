package tally

import "math"

// Lengths are counted by the top bits of their float64, so to within 1%, from
// shortest, below which they count as zero, to longestLength.
const (
	shortest      = 0x1p-16
	longestLength = 0x1p32
	lengthShift   = 52 - 7
)

// Lengths is a histogram. The zero value is empty.
type Lengths struct {
	counts   []int64
	total    int64
	greatest float64
}

func lengthBucket(x float64) int {
	return int(math.Float64bits(x)>>lengthShift - math.Float64bits(shortest)>>lengthShift)
}

// Add counts x, unless it is NaN.
func (h *Lengths) Add(x float64) {
	if math.IsNaN(x) {
		return
	}
	if h.counts == nil {
		h.counts = make([]int64, lengthBucket(longestLength)+2)
	}
	bucket := 0
	if x = min(x, longestLength); x >= shortest {
		bucket, h.greatest = lengthBucket(x)+1, max(h.greatest, x)
	}
	h.counts[bucket]++
	h.total++
}

// Count is how many lengths have been counted.
func (h *Lengths) Count() int64 { return h.total }

// Percentile is a length that percent of those counted do not exceed, to five
// decimals, or zero if there are none.
func (h *Lengths) Percentile(percent int64) float64 {
	var seen int64
	for bucket, n := range h.counts {
		if seen += n; seen*100 < h.total*percent {
			continue
		}
		if bucket == 0 {
			break
		}
		top := math.Float64frombits(math.Float64bits(shortest) + uint64(bucket)<<lengthShift)
		return math.Round(min(top, h.greatest)*1e5) / 1e5
	}
	return 0
}
