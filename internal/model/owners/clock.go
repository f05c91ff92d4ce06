package owners

import (
	"time"

	"github.com/sametick/sametick/internal/model"
)

// clock follows the host's present, so that every peer runs a tick at about the same moment.
type clock struct {
	// transit is the local time at which an update came, less its match time.
	transit model.Delay
	heardAt time.Duration
	offset  time.Duration // from local time to match time
	running bool
}

func (k *clock) heard(matchTime, at time.Duration) {
	k.transit.Add(at-matchTime, at)
	k.heardAt = at
}

// reset forgets the match time, which has stood still.
func (k *clock) reset() {
	k.transit.Reset()
	k.running = false
}

// read returns the match time after elapsed, and whether that is known.
func (k *clock) read(now, elapsed, rtt time.Duration) (time.Duration, bool) {
	if !k.transit.Known() {
		return 0, false
	}
	const ease = 500 * time.Millisecond
	target := rtt/2 - k.transit.Usual()
	if off := target - k.offset; !k.running || off > maxCatchUp || off < -2*maxCatchUp {
		k.offset, k.running = target, true
	} else {
		elapsed = min(elapsed, ease)
		k.offset += min(max(off*elapsed/ease, -elapsed/10), elapsed/10)
	}
	return max(min(now, k.heardAt+maxLead)+k.offset, 0), true
}
