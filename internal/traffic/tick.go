package traffic

const (
	// Packets sent at random have a regularity of about 0.2, and evenly spread gaps 0.4 at most.
	minRegularity = 0.4
	minBeats      = 20
	// fineGap takes the place of burstGap in a flow that is too fast to have bursts.
	fineGap = 250_000
)

// A pulse times beats: from the start of a run of packets, each less than gap after the last, to that of the next.
type pulse struct {
	gap, start int64
	beats      histogram
}

func (p *pulse) add(e entry) {
	if e.gap >= p.gap && e.at > p.start {
		p.beats.add(e.at - p.start)
	}
	if e.gap < 0 || e.gap >= p.gap {
		p.start = e.at
	}
}

// A rhythm finds a flow's tick rate. To the coarse pulse a steady 1 kHz is one long burst,
// so the fine one competes with it where a flow spends most of its time in short gaps.
type rhythm struct {
	coarse, fine pulse
	busy, quiet  int64 // time in short gaps, and in long ones, of which a pause counts for a second
}

func newRhythm() rhythm {
	beats := histogram{precision: 6}
	return rhythm{coarse: pulse{gap: burstGap, beats: beats}, fine: pulse{gap: fineGap, beats: beats}}
}

func (r *rhythm) add(e entry) {
	r.coarse.add(e)
	r.fine.add(e)
	if e.gap < 2*burstGap {
		r.busy += max(e.gap, 0)
	} else {
		r.quiet += min(e.gap, second)
	}
}

func (r *rhythm) tickRate() (hz, regularity float64) {
	hz, regularity = tickRate(&r.coarse.beats)
	fast, steady := tickRate(&r.fine.beats)
	if r.busy > r.quiet && r.fine.onBeat(fast, steady) > r.coarse.onBeat(hz, regularity) {
		return fast, steady
	}
	return hz, regularity
}

// onBeat is how many seconds a tick rate accounts for.
func (p *pulse) onBeat(hz, regularity float64) float64 {
	if hz == 0 {
		return 0
	}
	return regularity * float64(p.beats.count) / hz
}

// tickRate finds the commonest time between beats, so that lost packets and pauses,
// which only add longer times, do not move it. Regularity is the share of the times
// that are within a quarter of it.
func tickRate(beats *histogram) (hz, regularity float64) {
	if beats.count < minBeats {
		return 0, 0
	}
	buckets := beats.filled()
	near := func(period, tolerance float64) (all bucket) {
		for _, b := range buckets {
			if mean := b.mean(); mean >= period*(1-tolerance) && mean <= period*(1+tolerance) {
				all = bucket{all.count + b.count, all.sum + b.sum}
			}
		}
		return all
	}
	var best bucket
	for _, b := range buckets {
		if all := near(b.mean(), 0.25); all.count > best.count {
			best = all
		}
	}
	// Jitter lengthens one time by what it takes from the next, and a wide mean cancels it.
	period := best.mean()
	for range 8 {
		period = near(period, 0.45).mean()
	}
	regularity = float64(near(period, 0.25).count) / float64(beats.count)
	if regularity >= minRegularity {
		hz = round(second/period, 2)
	}
	return hz, round(regularity, 2)
}
