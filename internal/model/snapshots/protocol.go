// Package snapshots is the server-authoritative model: inputs go up, deltas
// come down, and a client predicts its own rows and interpolates the rest.
//
// Host and Client have no clock, socket or goroutine. Their drivers hand them
// the time and an endpoint. docs/snapshots.md explains the techniques.
package snapshots

import (
	"math/bits"
	"time"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// The first byte of a reliable message.
const (
	msgCommand = session.ModelMessages     // from the client
	msgNews    = session.ModelMessages + 1 // from the host: reliable events, joins and leaves
)

// What an item of news is. Higher values are Events fields, in order.
const (
	newsJoined = 0
	newsLeft   = 1
	newsEvent  = 2
)

// Widths of the counters that travel as their low bits.
const (
	tickBits      = 20
	techniqueBits = 12
	runBits       = 2
)

const (
	// DefaultMaxRewind covers a round trip of 400 ms with jitter and loss.
	DefaultMaxRewind = 800 * time.Millisecond
	// longestRewind is the most that a host may allow.
	longestRewind = 1500 * time.Millisecond

	maxExtrapolation = 150 * time.Millisecond
	// convergence is the time in which a reckoned row glides onto a new line.
	convergence = 200 * time.Millisecond
	// keepMargin is how much history is kept before the oldest moment that a
	// rewind may show, for the samples that lead up to it.
	keepMargin = 200 * time.Millisecond
	// maxPrediction is how far a client simulates past its newest snapshot, and
	// how far ahead a host takes inputs.
	maxPrediction = 3 * time.Second
	// inputLife is how long an input is repeated, and a late press still counts.
	inputLife = time.Second
	// slackUnit is the grain in which a host reports how early an input came.
	slackUnit = 500 * time.Microsecond
	// subticks is the grain of a view time.
	subticks = state.Subticks

	// maxRows bounds the rows of one table that one client is sent.
	maxRows = 1 << indexBits
)

// timing adds subticks, and this model's spans of ticks.
type timing struct {
	model.Timing
	rate      int
	maxRewind time.Duration
}

func newTiming(rate int, maxRewind time.Duration) timing {
	return timing{model.NewTiming(rate), rate, maxRewind}
}

// subticks converts a time since tick zero, or a length of time, which is not negative.
func (t timing) subticks(d time.Duration) uint64 {
	return uint64(d/t.Tick*subticks + d%t.Tick*subticks/t.Tick)
}

func (t timing) time(subtick uint64) time.Duration {
	return time.Duration(subtick/subticks)*t.Tick + time.Duration(subtick%subticks)*t.Tick/subticks
}

// ring is a power of two above the number of ticks in d.
func (t timing) ring(d time.Duration) int { return ringFor(t.Ticks(d)) }

func ringFor(ticks uint64) int { return 1 << bits.Len64(ticks+2) }

// inFlight is the most snapshots whose fate a host waits for.
func (t timing) inFlight() int { return max(t.ring(2*time.Second), 32) - 4 }

// lookback is how many ticks before a moment a table's samples may still shape its rows.
func (t timing) lookback(s *codec.Shape) uint64 {
	if s.Reckon > 0 {
		return max(t.Ticks(convergence), 1) + 1
	}
	return 2 * s.Interval
}

func (t timing) snapshotInterval(rtt time.Duration) uint64 {
	return t.Interval(rtt, 7, 50*time.Millisecond)
}

func (t timing) inputInterval(rtt time.Duration) uint64 {
	return t.Interval(rtt, 10, 33*time.Millisecond)
}
