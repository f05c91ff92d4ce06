package snapshots

import (
	"time"
)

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
