// Package pinglog reads what a player saved from ping on Linux, macOS, BSD or
// Windows, or from fping or Test-Connection. It goes by the shape of each line
// more than by its words, so the language and the code page do not matter.
// docs/network-tools.md lists the formats.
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
	r := reader{name: name, failures: map[string]int{}, left: map[string]bool{}}
	held, number := "", 0 // a line is read once the next proves to be no part of it
	for raw := range strings.Lines(text) {
		number++
		next := tidy(raw)
		if joined, wrapped := unwrap(held, next); wrapped {
			held = joined
			continue
		}
		if err := r.read(held, false); err != nil {
			return nil, err
		}
		held, r.number = next, number
	}
	if err := r.read(held, !strings.HasSuffix(text, "\n")); err != nil {
		return nil, err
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
	case r.oldTable > 0:
		return nil, r.errorAt(r.oldTable, "Windows PowerShell's Test-Connection leaves lost pings out of its table; save `ping -t HOST > FILE` instead")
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
	oldTable   int            // the line of a heading that isOldTable

	target string          // of fping's last line
	left   map[string]bool // the targets before it
}

func (r *reader) read(text string, last bool) error {
	if text = strings.TrimFunc(text, isBlank); text == "" {
		return nil
	}
	if len(text) > maxLine {
		if strings.Contains(text, "=") {
			r.note(r.number, "the line is too long to be ping's, and is left out; give each reply a line of its own")
		}
		return nil
	}
	l := scan(text, r.before)
	if l.kind == other && isElision(text) {
		r.run.cut = true
	}
	if text[0] == '#' {
		return nil
	}
	l.last = last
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
	case failure:
		r.run.open = true
		return r.add(slot{fate: lost})
	case other:
		if isOldTable(text) {
			r.oldTable = r.number
		}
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
	switch n := len(r.log.Notes); {
	case n < maxNotes:
		r.log.Notes = append(r.log.Notes, r.errorAt(number, what).Error())
	case n == maxNotes:
		r.log.Notes = append(r.log.Notes, r.errorAt(number, "further warnings are not shown").Error())
	}
}
