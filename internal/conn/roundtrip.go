package conn

import "time"

// roundTrip smooths samples of the round trip as TCP does.
type roundTrip struct {
	smoothed, deviation time.Duration
	known               bool
}

func (r *roundTrip) add(sample time.Duration) {
	if !r.known {
		r.smoothed, r.deviation, r.known = sample, sample/8, true
		return
	}
	r.deviation += ((sample - r.smoothed).Abs() - r.deviation) / 4
	r.smoothed += (sample - r.smoothed) / 8
}

// resendAfter is how long reliable data waits for any word of its packet.
func (r *roundTrip) resendAfter() time.Duration {
	if !r.known {
		return 250 * time.Millisecond
	}
	return min(r.smoothed+4*r.deviation+heartbeat, 2*time.Second)
}

// patience is how long a silence must last to be taken for an outage.
func (r *roundTrip) patience() time.Duration { return r.resendAfter() + 300*time.Millisecond }
