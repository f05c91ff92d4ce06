package traffic

const (
	// Packets sent at random have a regularity of about 0.2, and evenly spread gaps 0.4 at most.
	minRegularity = 0.4
	minBeats      = 20
)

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
