// Package pinglog reads what a player saved from ping on Linux, macOS, BSD or
// Windows. It goes by the shape of each line more than by its words, so the
// language and the code page do not matter. docs/probe.md lists the formats.
package pinglog

import (
	"fmt"
	"strings"
	"time"
)

const (
	maxSamples = 1 << 21
	maxTrip    = time.Hour
	maxNotes   = 10
)

// Sample is the fate of one ping.
type Sample struct {
	Trip    time.Duration // of the first reply; 0 if Lost
	Lost    bool
	Doubled bool // it was answered more than once
}

// Log is the pings of a file, in the order in which they were sent. At least one was answered.
type Log struct {
	Interval time.Duration // between pings: a second, unless the file shows otherwise
	Samples  []Sample
	Notes    []string // where the file was ambiguous, and how it was read; each starts with file:line
}

// Parse reads text, whose lines end in \n. Several runs are joined end to end.
// Errors and notes call the file name.
func Parse(name, text string) (*Log, error) {
	r := reader{name: name, failures: map[string]int{}}
	for raw := range strings.Lines(text) {
		r.number++
		if err := r.read(raw); err != nil {
			return nil, err
		}
	}
	if err := r.endRun(); err != nil {
		return nil, err
	}
	for _, s := range r.log.Samples {
		if !s.Lost {
			r.log.Interval = r.pace.interval()
			return &r.log, nil
		}
	}
	switch {
	case r.untimed > 0:
		return nil, r.errorAt(r.untimed, "the reply has no time; save whole lines, and ping with 16 bytes or more")
	case len(r.log.Samples) > 0:
		return nil, fmt.Errorf("%s: none of its %d pings was answered, so it has no round trip; ping a host that answers", name, len(r.log.Samples))
	case r.summarised > 0:
		return nil, r.errorAt(r.summarised, "there is a summary but no replies; save all that ping prints, without -q or -f")
	}
	return nil, fmt.Errorf("%s: no line is a timed reply such as `64 bytes from 192.0.2.1: icmp_seq=1 ttl=57 time=23.4 ms`; save what ping prints, as in `ping HOST > FILE`", name)
}

// reader holds what outlasts a run.
type reader struct {
	name   string
	number int    // of the line in hand
	before string // the last line that was not blank
	log    Log
	run    run
	pace   pace

	host       string         // who last answered
	failures   map[string]int // how often each wording has stood in place of a reply
	untimed    int            // the line of a reply without a time
	summarised int            // the line of a summary
}

func (r *reader) read(raw string) error {
	// PowerShell appends UTF-16 to a file whatever its encoding, which leaves zeros.
	text := strings.TrimFunc(withoutColours(strings.ReplaceAll(raw, "\x00", "")), isBlank)
	if text == "" || text[0] == '#' || len(text) > maxLine {
		return nil
	}
	l := scan(text, r.before)
	l.last = !strings.HasSuffix(raw, "\n")
	r.before = text
	if l.trip > maxTrip {
		return r.errorAt(r.number, "the round trip is over an hour; remove the line")
	}
	switch l.kind {
	case header:
		if err := r.endRun(); err != nil {
			return err
		}
		r.run = run{headed: true, open: true, first: l.seq}
	case summary:
		r.summarised = r.number
		r.run.total, r.run.totalLine, r.run.open = l.total, r.number, false
		r.run.counted = len(r.run.slots)
		if l.total.final {
			return r.endRun()
		}
	case numbered:
		return r.numbered(l)
	case reply:
		return r.unnumbered(l)
	case other:
		return r.remark(l)
	}
	return nil
}

// answered takes note of a reply to the ping at index i of the run.
func (r *reader) answered(l line, i int) {
	r.pace.add(l, i, r.run.numbered)
	if l.host != "" && r.host != "" && l.host != r.host {
		r.note(r.number, fmt.Sprintf("replies now come from %s, not %s; they are all replayed as one link", l.host, r.host))
	}
	if l.host != "" {
		r.host = l.host
	}
}

func (r *reader) errorAt(number int, why string) error {
	return fmt.Errorf("%s:%d: %s", r.name, number, why)
}

func (r *reader) note(number int, what string) {
	if len(r.log.Notes) < maxNotes {
		r.log.Notes = append(r.log.Notes, r.errorAt(number, what).Error())
	}
}
