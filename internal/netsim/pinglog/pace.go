package pinglog

import (
	"slices"
	"strings"
	"time"
)

// pace works out the interval between pings, from timestamps or a summary.
type pace struct {
	summed time.Duration // by a summary

	gaps    []time.Duration // for each ping, between stamped replies
	coarse  bool            // a stamp had whole seconds
	stamped bool            // sent and index hold a reply of this run
	sent    time.Duration
	index   int
}

func (p *pace) add(l line, index int, numbered bool) {
	at, fine, found := stamp(l.text)
	if !found {
		return
	}
	if fine {
		at -= l.trip
	}
	// Windows waits out each timeout, so a gap across one says nothing.
	if steps := index - p.index; p.stamped && at >= p.sent && (steps == 1 || numbered && steps > 0) {
		p.gaps = append(p.gaps, (at-p.sent)/time.Duration(steps))
	}
	p.coarse, p.stamped, p.sent, p.index = p.coarse || !fine, true, at, index
}

func (p *pace) interval() time.Duration {
	interval := p.summed
	slices.Sort(p.gaps)
	switch n := len(p.gaps); {
	case n > 0 && !p.coarse:
		interval = p.gaps[n/2]
	case n >= 10 && interval == 0:
		// Whole seconds only tell in the mean, from which pauses are left out.
		n, _ = slices.BinarySearch(p.gaps, p.gaps[n/2]+2*time.Second)
		for _, gap := range p.gaps[:n] {
			interval += gap / time.Duration(n)
		}
	}
	if interval < time.Millisecond || interval > time.Hour || (interval-time.Second).Abs() < 60*time.Millisecond {
		return time.Second
	}
	unit := time.Millisecond
	for unit*100 <= interval {
		unit *= 10
	}
	return interval.Round(unit)
}

// stamp finds a Unix time that starts text, or a time of day, and reports whether it has a fraction.
func stamp(text string) (at time.Duration, fine, found bool) {
	start := strings.TrimPrefix(text, "[")
	if n, rest := number(start); n > 1e9 && n < 4e9 {
		return time.Duration(n * 1e9), len(start)-len(rest) > 10, true
	}
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !strings.ContainsRune("0123456789:.,", r) }) {
		word = strings.TrimRight(word, ":.,")
		if strings.Count(word, ":") != 2 || len(word) > len("00:00:00.000000000") {
			continue
		}
		if parts := numbers(word); len(parts) == 3 && parts[0] < 24 && parts[1] < 60 && parts[2] < 61 {
			at = time.Duration(parts[0])*time.Hour + time.Duration(parts[1])*time.Minute + time.Duration(parts[2]*1e9)
			return at, strings.ContainsAny(word, ".,"), true
		}
	}
	return 0, false, false
}
