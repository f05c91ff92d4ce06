package inputs

import (
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
)

// timeSync reads the host's clock, from the arrival times in its acknowledgements.
// What it learns does not depend on how the client's own clocks move, so they cannot hunt.
type timeSync struct {
	// up is the host's time at a packet's arrival less ours at its sending, and
	// offset is that less half of its round trip. Both lack wraps.
	up, offset model.Delay
	last       time.Duration // sample of up
	// wraps is the whole periods of the host's clock that acknowledgements leave out.
	wraps time.Duration
}

// start takes a first offset, which may be far too low.
func (s *timeSync) start(offset time.Duration) {
	if s.up.Known() {
		s.wraps = (offset - s.offset.Usual()).Round(conn.ClockWrap)
	} else {
		s.last = offset
	}
}

func (s *timeSync) timed(t conn.Timing) {
	step := t.Arrived + time.Millisecond/2 - t.Sent - s.last
	s.last += step - step.Round(conn.ClockWrap)
	s.up.Add(s.last, t.Sent)
	s.offset.Add(s.last-t.Trip/2, t.Sent)
}

// host is the host's time now.
func (s *timeSync) host(now time.Duration) time.Duration {
	if !s.offset.Known() {
		return now + s.last + s.wraps
	}
	return now + s.offset.Usual() + s.wraps
}

// arrival is the host's time by which nearly any packet that is sent now arrives.
func (s *timeSync) arrival(now, doubt time.Duration) time.Duration {
	if !s.up.Known() {
		return s.host(now) + doubt
	}
	return now + s.up.Usual() + s.up.Spread() + s.up.Doubt(doubt) + s.wraps
}

// anchor sets the wraps by the match time of a closed tick, of which word came
// at the time at. That lies within seconds of the host's clock, unless the word
// was long on its way.
func (s *timeSync) anchor(c clock, closed, at time.Duration, fresh bool) {
	if missing := (closed - c.read(s.host(at))).Round(conn.ClockWrap); missing > 0 || fresh {
		s.wraps += missing
	}
}
