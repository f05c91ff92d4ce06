// Package tally works out the figures in reports.
package tally

import (
	"math"
	"time"
)

// Durations are counted to the nearest grain, and one past longest as longest.
const (
	grain   = 100 * time.Microsecond
	longest = time.Minute
)

// Durations is a histogram. The zero value is empty.
type Durations struct {
	counts []int64
	total  int64
}

// Add counts d.
func (h *Durations) Add(d time.Duration) { h.add(int((min(max(d, 0), longest)+grain/2)/grain), 1) }

func (h *Durations) add(bucket int, n int64) {
	if bucket >= len(h.counts) {
		h.counts = append(h.counts, make([]int64, bucket+1-len(h.counts))...)
	}
	h.counts[bucket] += n
	h.total += n
}

// Count is how many have been added.
func (h *Durations) Count() int64 { return h.total }

// Merge counts everything in other.
func (h *Durations) Merge(other *Durations) {
	for bucket, n := range other.counts {
		h.add(bucket, n)
	}
}

// Milliseconds is the least duration that percent of those counted do not
// exceed, or zero if there are none.
func (h *Durations) Milliseconds(percent int64) float64 {
	var seen int64
	for bucket, n := range h.counts {
		if seen += n; seen > 0 && seen*100 >= h.total*percent {
			return float64(bucket) / float64(time.Millisecond/grain)
		}
	}
	return 0
}

// Ratio is rounded to so many decimals, and zero if there is nothing to divide by.
func Ratio(count int64, over float64, decimals int) float64 {
	if over == 0 {
		return 0
	}
	scale := math.Pow10(decimals)
	return math.Round(float64(count)/over*scale) / scale
}
