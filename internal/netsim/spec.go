package netsim

import (
	"math"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	defaultQueue   = 100
	maxQueue       = 10_000
	maxDelay       = time.Minute
	maxRate        = 1_000_000_000_000
	maxBurst       = 1_000_000
	maxCross       = 1_000_000_000
	minMTU, maxMTU = 68, 1<<16 - 1
	maxTTL         = 255

	defaultTTL     = 64
	defaultReroute = time.Second
)

// full is false in a browser, whose download has room only for the basic settings.
// Testing it lets the compiler leave the rest out.
const full = runtime.GOOS != "js"

// Spec describes a link. Each value applies to each direction on its own, unless
// there is a Back, and the zero Spec is a perfect link. Parse rejects values out of range;
// in a Spec built in code they count as the nearest value in range.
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

	// A browser ignores the rest.

	CoDel        bool          // manages the queues, which otherwise only drop their tail
	Cross        int64         // bits per second of other traffic in the queues
	Priority     bool          // goes ahead of Cross
	MTU          int           // bytes, headers included; 0 is unlimited
	DropOversize bool          // instead of fragmenting
	Ping         *Recording    // adds its trips and losses
	Routers      *Routers      // adds its routes' delay, and its failures
	TTL          int           // 0 means 64
	Reroute      time.Duration // until a failure or a repair is noticed; 0 means a second

	// Back, if set, takes the place of all but the traces from host to client.
	Back *Spec
}

// way returns the settings of one direction, but for its trace.
func (s Spec) way(down bool) Spec {
	if full && down && s.Back != nil {
		return *s.Back
	}
	return s
}

func (s Spec) trace(down bool) *Trace {
	if down {
		return s.Down
	}
	return s.Up
}

// String returns the settings in the form that Parse reads. A distance shows as
// part of the delay.
func (s Spec) String() string {
	var parts []string
	add := func(name, value string) {
		if value != "" {
			parts = append(parts, name+"="+value)
		}
	}
	back := s.way(true).settings()
	for i, up := range s.settings() {
		if up == back[i] {
			add(up.name, up.value)
		} else {
			add("up."+up.name, up.value)
			add("down."+up.name, back[i].value)
		}
	}
	if s.Up != nil {
		add("up", s.Up.path)
	}
	if s.Down != nil {
		add("down", s.Down.path)
	}
	if len(parts) == 0 {
		return "perfect"
	}
	return strings.Join(parts, ",")
}

// settings lists the same names for any Spec, with no value where it has the default.
func (s Spec) settings() []setting {
	list := []setting{
		{"delay", when(s.Delay != 0, s.Delay.String())},
		{"jitter", when(s.Jitter != 0, s.Jitter.String())},
		{"loss", when(s.Loss != 0, formatShare(s.Loss))},
		{"burst", when(s.Burst != 0, formatNumber(s.Burst))},
		{"dup", when(s.Dup != 0, formatShare(s.Dup))},
		{"reorder", when(s.Reorder != 0, formatShare(s.Reorder))},
		{"rate", when(s.Rate != 0, formatRate(s.Rate))},
		{"queue", when(s.Queue != 0, strconv.Itoa(s.Queue))},
	}
	if full {
		list = append(list, s.fullSettings()...)
	}
	return list
}

func when(present bool, value string) string {
	if present {
		return value
	}
	return ""
}

// inRange returns s with its queue filled in and every value usable.
func (s Spec) inRange() Spec {
	s.Delay, s.Jitter = clamp(s.Delay, 0, maxDelay), clamp(s.Jitter, 0, maxDelay)
	s.Loss, s.Dup, s.Reorder = clamp(s.Loss, 0, 1), clamp(s.Dup, 0, 1), clamp(s.Reorder, 0, 1)
	s.Burst = clamp(s.Burst, 0, maxBurst)
	s.Rate = clamp(s.Rate, 0, maxRate)
	if s.Queue == 0 {
		s.Queue = defaultQueue
	}
	s.Queue = clamp(s.Queue, 1, maxQueue)
	if full {
		s.Cross, s.TTL, s.Reroute = clamp(s.Cross, 0, maxCross), clamp(s.TTL, 0, maxTTL), clamp(s.Reroute, 0, maxDelay)
		if s.MTU != 0 {
			s.MTU = clamp(s.MTU, minMTU, maxMTU)
		}
	}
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
