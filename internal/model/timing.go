package model

import (
	"time"

	"github.com/sametick/sametick/internal/state"
)

// Timing converts between a match's ticks and time.
type Timing struct {
	Tick time.Duration // the length of one
}

// NewTiming is that of so many ticks a second.
func NewTiming(rate int) Timing { return Timing{state.TickLength(rate)} }

// Ticks is the nearest whole number of ticks, and at least one.
func (t Timing) Ticks(d time.Duration) uint64 { return state.Ticks(d, t.Tick) }

// At is the tick that is in play at a match time.
func (t Timing) At(d time.Duration) uint64 { return uint64(max(d, 0) / t.Tick) }

// Start is the match time at which a tick falls due.
func (t Timing) Start(tick uint64) time.Duration { return time.Duration(tick) * t.Tick }

// Interval is how many ticks to leave between packets, so as to send perTrip of them in a
// round trip, and at least one in longest. Sending much more often gains a player next to nothing.
func (t Timing) Interval(rtt time.Duration, perTrip int, longest time.Duration) uint64 {
	// The millisecond keeps 50 ms at 3 ticks of 60.
	return uint64(max(1, min(rtt/time.Duration(perTrip), longest+time.Millisecond)/t.Tick))
}

// Minus is a-b, or zero if b is the greater.
func Minus(a, b uint64) uint64 { return a - min(a, b) }

// InputHold is how long a host goes on with a player's last input in place of those that are missing.
const InputHold = 500 * time.Millisecond
