package traffic

import (
	"math/bits"
	"slices"
)

// A histogram counts values in buckets that widen as the values grow. Values under
// 1<<precision have one each.
type histogram struct {
	precision   int
	buckets     []bucket
	count       int64
	least, most int64
}

type bucket struct {
	count int64
	sum   float64
}

func (b bucket) mean() float64 { return b.sum / float64(b.count) }

func (h *histogram) add(value int64) {
	shift := max(bits.Len64(uint64(value))-h.precision, 0)
	i := shift<<(h.precision-1) + int(value>>shift)
	if i >= len(h.buckets) {
		h.buckets = append(h.buckets, make([]bucket, i+1-len(h.buckets))...)
	}
	h.buckets[i].count++
	h.buckets[i].sum += float64(value)
	if h.count++; h.count == 1 {
		h.least = value
	}
	h.least, h.most = min(h.least, value), max(h.most, value)
}

// filled gives the buckets that have values, in order.
func (h *histogram) filled() []bucket {
	return slices.DeleteFunc(slices.Clone(h.buckets), func(b bucket) bool { return b.count == 0 })
}

// distribution sums up the values, in the given unit.
func (h *histogram) distribution(unit float64) Distribution {
	if h.count == 0 {
		return Distribution{}
	}
	scale := func(value float64) float64 { return round(value/unit, 3) }
	p := make([]float64, 0, 100)
	var all bucket
	for _, b := range h.filled() {
		all = bucket{all.count + b.count, all.sum + b.sum}
		for int64(len(p)+1)*h.count <= 100*all.count {
			p = append(p, scale(b.mean()))
		}
	}
	return Distribution{scale(float64(h.least)), scale(all.mean()), p[9], p[49], p[89], p[98], scale(float64(h.most)), p}
}
