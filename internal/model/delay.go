package model

import (
	"slices"
	"time"
)

const (
	// delayWindow is how many recent samples a delay estimate rests on.
	delayWindow = 128
	// maxSpread is the most that is added for jitter. Covering a longer spike
	// would cost more, all the time, than the spike does once.
	maxSpread = 150 * time.Millisecond
	// A delay has moved for good when this many samples in a row, over this
	// long, all lie to one side of what was expected.
	shiftSamples = 8
	shiftTime    = 400 * time.Millisecond
)

// Delay estimates a delay that jitters, drifts, and now and then jumps.
type Delay struct {
	recent [delayWindow]time.Duration // a ring
	sorted []time.Duration
	added  int

	run      int // samples in a row above the estimate if positive, below it if negative
	runSince time.Duration
}

// Add takes a sample at the time now.
func (d *Delay) Add(sample, now time.Duration) {
	side := 0
	if len(d.sorted) > 0 {
		const noise = 5 * time.Millisecond
		if sample > d.Usual()+d.Spread()+noise {
			side = 1
		} else if sample < d.Usual()-min(d.Spread(), 30*time.Millisecond)-noise {
			side = -1
		}
	}
	if side*d.run <= 0 {
		d.run, d.runSince = 0, now
	}
	d.run += side
	d.insert(sample)
	if max(d.run, -d.run) >= shiftSamples && now-d.runSince >= shiftTime {
		var last [shiftSamples]time.Duration
		for i := range last {
			last[i] = d.recent[(d.added-shiftSamples+i)%delayWindow]
		}
		d.sorted, d.added, d.run = d.sorted[:0], 0, 0
		for _, sample := range last {
			d.insert(sample)
		}
	}
}

func (d *Delay) insert(sample time.Duration) {
	slot := &d.recent[d.added%delayWindow]
	if d.sorted == nil {
		d.sorted = make([]time.Duration, 0, delayWindow)
	}
	if d.added >= delayWindow {
		i, _ := slices.BinarySearch(d.sorted, *slot)
		d.sorted = slices.Delete(d.sorted, i, i+1)
	}
	i, _ := slices.BinarySearch(d.sorted, sample)
	d.sorted, *slot = slices.Insert(d.sorted, i, sample), sample
	d.added++
}

// Usual is the median. There must be a sample.
func (d *Delay) Usual() time.Duration { return d.sorted[len(d.sorted)/2] }

// Spread is what to add to Usual so as to cover nearly every sample.
func (d *Delay) Spread() time.Duration {
	return min((d.sorted[len(d.sorted)*97/100]-d.Usual())*9/8, maxSpread)
}

// Doubt scales a margin down to nothing as samples come in.
func (d *Delay) Doubt(margin time.Duration) time.Duration {
	const enough = 32
	return margin * time.Duration(max(enough-len(d.sorted), 0)) / enough
}

// Known reports that there is a sample.
func (d *Delay) Known() bool { return len(d.sorted) > 0 }

// Reset forgets every sample.
func (d *Delay) Reset() { *d = Delay{sorted: d.sorted[:0]} }
