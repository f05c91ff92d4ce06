package traffic

import "math/bits"

// A search closes in on a flow's lower middle gap, which is always in [low, high].
type search struct {
	low, high int64
	shift     int     // a bucket is 1<<shift wide
	below     int64   // gaps under low
	buckets   []int64 // nil once low is the answer
}

// medians gives each flow's exact median gap in nanoseconds. Each pass over the spool
// counts the gaps into buckets, and narrows every search to the bucket with its middle.
func (a *analysis) medians() ([]float64, error) {
	searches := make([]search, len(a.tallies))
	for i, t := range a.tallies {
		if t.packets > 1 {
			searches[i] = search{low: t.shortest, high: t.longest}
		}
	}
	var counters []int64
	for {
		open := 0
		for _, s := range searches {
			if s.low < s.high {
				open++
			}
		}
		if open == 0 {
			return a.middles(searches)
		}
		// The open searches share half a million counters, but each has from 16 to 4,096.
		width := min(max(19-bits.Len(uint(open)), 4), 12)
		counters = append(counters[:0], make([]int64, open<<width)...)
		free := counters
		for i := range searches {
			s := &searches[i]
			if s.buckets = nil; s.low < s.high {
				s.shift = max(bits.Len64(uint64(s.high-s.low))-width, 0)
				s.buckets, free = free[:1<<width], free[1<<width:]
			}
		}
		err := a.spool.replay(len(searches), func(e entry) {
			if s := &searches[e.flow]; s.buckets != nil && e.gap >= s.low && e.gap <= s.high {
				s.buckets[(e.gap-s.low)>>s.shift]++
			}
		})
		if err != nil {
			return nil, err
		}
		for i := range searches {
			searches[i].narrow(a.tallies[i].packets / 2)
		}
	}
}

// narrow keeps the bucket that has the gap of the given rank, counted from 1.
func (s *search) narrow(rank int64) {
	for i, n := range s.buckets {
		if s.below+n >= rank {
			s.low += int64(i) << s.shift
			s.high = s.low + min(s.high-s.low, 1<<s.shift-1)
			return
		}
		s.below += n
	}
}

// middles takes the lower middles, and averages each with the upper where gaps are even.
func (a *analysis) middles(searches []search) ([]float64, error) {
	atMost, next := make([]int64, len(searches)), make([]int64, len(searches))
	err := a.spool.replay(len(searches), func(e entry) {
		switch {
		case e.gap < 0:
		case e.gap <= searches[e.flow].low:
			atMost[e.flow]++
		case next[e.flow] == 0 || e.gap < next[e.flow]:
			next[e.flow] = e.gap
		}
	})
	medians := make([]float64, len(searches))
	for i, s := range searches {
		medians[i] = float64(s.low)
		if gaps := a.tallies[i].packets - 1; gaps > 0 && 2*atMost[i] == gaps {
			medians[i] = (medians[i] + float64(next[i])) / 2
		}
	}
	return medians, err
}
