package snapshots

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

// delay estimates a delay that jitters, drifts, and now and then jumps.
type delay struct {
	recent [delayWindow]time.Duration // a ring
	sorted []time.Duration
	added  int

	run      int // samples in a row above the estimate if positive, below it if negative
	runSince time.Duration
}

func (d *delay) add(sample, now time.Duration) {
	side := 0
	if len(d.sorted) > 0 {
		const noise = 5 * time.Millisecond
		if sample > d.usual()+d.spread()+noise {
			side = 1
		} else if sample < d.usual()-min(d.spread(), 30*time.Millisecond)-noise {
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

func (d *delay) insert(sample time.Duration) {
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

// usual is the median. There must be a sample.
func (d *delay) usual() time.Duration { return d.sorted[len(d.sorted)/2] }

// spread is what to add to usual so as to cover nearly every sample.
func (d *delay) spread() time.Duration {
	return min((d.sorted[len(d.sorted)*97/100]-d.usual())*9/8, maxSpread)
}

// doubt scales a margin down to nothing as samples come in.
func (d *delay) doubt(margin time.Duration) time.Duration {
	const enough = 32
	return margin * time.Duration(max(enough-len(d.sorted), 0)) / enough
}

// steering says how a clock's offset moves to its target, when it must advance
// and when it must fall back: by the error over a time, but at most by a share
// of the time that has passed.
type steering struct {
	jump              time.Duration // a clock that is this far behind jumps
	advance, fallBack time.Duration
	fastest, slowest  int64 // in percent
}

var (
	// A late input costs a correction, so the input clock hurries forward and
	// comes back at leisure.
	inputSteering = steering{jump: 100 * time.Millisecond, advance: 150 * time.Millisecond, fallBack: time.Second, fastest: 20, slowest: 5}
	// Running out of snapshots shows, so the view clock does the opposite.
	viewSteering = steering{jump: 300 * time.Millisecond, advance: time.Second, fallBack: 300 * time.Millisecond, fastest: 10, slowest: 15}
)

// steer returns the offset after elapsed time. The clock never runs backwards.
func (s steering) steer(offset, target, elapsed time.Duration) time.Duration {
	const farAhead, farAheadSlowest = 150 * time.Millisecond, 40
	err, elapsed := target-offset, min(elapsed, 100*time.Millisecond)
	switch {
	case err > s.jump:
		return target
	case err > 0:
		return offset + min(err*elapsed/s.advance, elapsed*time.Duration(s.fastest)/100)
	case err < -farAhead:
		return offset - elapsed*farAheadSlowest/100
	}
	return offset - min(-err*elapsed/s.fallBack, elapsed*time.Duration(s.slowest)/100)
}
