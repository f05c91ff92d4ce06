package netsim

import (
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	defaultQueue = 100
	maxQueue     = 10_000
	maxDelay     = time.Minute
	maxRate      = 1_000_000_000_000
	maxBurst     = 1_000_000
)

// full is false in a browser, whose download has room only for the basic settings.
// Testing it lets the compiler leave the rest out.
const full = runtime.GOOS != "js"

// Spec describes a link. Each value applies to each direction on its own, and
// the zero Spec is a perfect link. Parse rejects values out of range; in a Spec
// built in code they count as the nearest value in range.
type Spec struct {
	Delay   time.Duration // one way
	Jitter  time.Duration // standard deviation of the delay
	Loss    float64       // share of packets, from 0 to 1, like Dup and Reorder
	Burst   float64       // mean length of a run of losses; 0 makes them independent
	Dup     float64
	Reorder float64
	Rate    int64  // bits per second, headers included; 0 is unlimited
	Queue   int    // packets that may wait for Rate, and for a trace; 0 means 100
	Up      *Trace // capacity from client to host; nil is unlimited
	Down    *Trace
	Ping    *Recording // adds its trips and losses
}

// String returns the settings in the form that Parse reads.
func (s Spec) String() string {
	var parts []string
	add := func(present bool, name, value string) {
		if present {
			parts = append(parts, name+"="+value)
		}
	}
	add(s.Delay != 0, "delay", s.Delay.String())
	add(s.Jitter != 0, "jitter", s.Jitter.String())
	add(s.Loss != 0, "loss", formatShare(s.Loss))
	add(s.Burst != 0, "burst", formatNumber(s.Burst))
	add(s.Dup != 0, "dup", formatShare(s.Dup))
	add(s.Reorder != 0, "reorder", formatShare(s.Reorder))
	add(s.Rate != 0, "rate", formatRate(s.Rate))
	add(s.Queue != 0, "queue", strconv.Itoa(s.Queue))
	if s.Up != nil {
		parts = append(parts, "up="+s.Up.path)
	}
	if s.Down != nil {
		parts = append(parts, "down="+s.Down.path)
	}
	if s.Ping != nil {
		parts = append(parts, "ping="+s.Ping.path)
	}
	if len(parts) == 0 {
		return "perfect"
	}
	return strings.Join(parts, ",")
}

// inRange returns s with its defaults filled in and every value usable.
func (s Spec) inRange() Spec {
	s.Delay, s.Jitter = clamp(s.Delay, 0, maxDelay), clamp(s.Jitter, 0, maxDelay)
	s.Loss, s.Dup, s.Reorder = clamp(s.Loss, 0, 1), clamp(s.Dup, 0, 1), clamp(s.Reorder, 0, 1)
	s.Burst = clamp(s.Burst, 0, maxBurst)
	s.Rate = clamp(s.Rate, 0, maxRate)
	if s.Queue == 0 {
		s.Queue = defaultQueue
	}
	s.Queue = clamp(s.Queue, 1, maxQueue)
	return s
}

// clamp gives lo for NaN.
func clamp[T ~int | ~int64 | ~float64](v, lo, hi T) T {
	if v > lo {
		return min(v, hi)
	}
	return lo
}

// shortestBurst is the lowest mean run that reaches the given loss, since at
// least one packet gets through between two runs.
func shortestBurst(loss float64) float64 {
	return max(1, loss/(1-loss))
}

// rateUnits is in falling order.
var rateUnits = [...]struct {
	name string
	bits int64
}{{"Gbit", 1e9}, {"Mbit", 1e6}, {"kbit", 1e3}, {"bit", 1}}

func formatRate(rate int64) string {
	i := 0
	for i < len(rateUnits)-1 && rate < rateUnits[i].bits {
		i++
	}
	return formatNumber(float64(rate)/float64(rateUnits[i].bits)) + rateUnits[i].name
}

// formatShare keeps parts per billion, as parseShare does, so that 0.07 does
// not print as 7.000000000000001%.
func formatShare(share float64) string {
	return formatNumber(math.Round(share*1e9)/1e7) + "%"
}

func formatNumber(f float64) string {
	return strconv.FormatFloat(f, 'f', -1, 64)
}
