package inputs

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
)

// timeSync reads the host's clock, from the arrival times in its acknowledgements.
// What it learns does not depend on how the client's own clocks move, so they cannot hunt.
type timeSync struct {
	// offsets are the host's time less ours, lacking wraps, going by half of each
	// round trip. There are few, so as to follow a clock that drifts.
	offsets [25]time.Duration // a ring
	taken   int
	offset  time.Duration // their median
	// up is how long packets take to the host, by that offset.
	up model.Delay
	// wraps is the whole periods of the host's clock that acknowledgements leave out.
	wraps time.Duration
}

// start takes a first offset, which may be far too low.
func (s *timeSync) start(offset time.Duration) {
	if s.taken > 0 {
		s.wraps = (offset - s.offset).Round(conn.ClockWrap)
	} else {
		s.offset = offset
	}
}

func (s *timeSync) timed(t conn.Timing) {
	way := t.Arrived + time.Millisecond/2 - t.Sent
	way -= (way - s.offset).Round(conn.ClockWrap)
	s.offsets[s.taken%len(s.offsets)] = way - t.Trip/2
	s.taken++
	// They are few, and slices.Sort would add to a browser's download.
	room := s.offsets
	sorted := room[:0]
	for _, offset := range s.offsets[:min(s.taken, len(room))] {
		i, _ := slices.BinarySearch(sorted, offset)
		sorted = slices.Insert(sorted, i, offset)
	}
	s.offset = sorted[len(sorted)/2]
	s.up.Add(way-s.offset, t.Sent)
}

// host is the host's time now.
func (s *timeSync) host(now time.Duration) time.Duration { return now + s.offset + s.wraps }

// arrival is the host's time by which nearly any packet that is sent now arrives.
func (s *timeSync) arrival(now, doubt time.Duration) time.Duration {
	if !s.up.Known() {
		return s.host(now) + doubt
	}
	return s.host(now) + s.up.Usual() + s.up.Spread() + s.up.Doubt(doubt)
}

// anchor sets the wraps by the match time of a closed tick, of which word came
// at the time at. That lies within seconds of the host's clock, unless the word
// was long on its way.
func (s *timeSync) anchor(c clock, closed, at time.Duration, fresh bool) {
	if missing := (closed - c.read(s.host(at))).Round(conn.ClockWrap); missing > 0 || fresh {
		s.wraps += missing
	}
}
