package replay

import (
	"math"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
)

// A replay keeps maxViolations. Those that were only logged stop at half of that, to leave room for graver ones.
const maxViolations = 1 << 14

// Violation adds one to the replay. The host's goroutine calls it, at any time between Start and End.
func (r *Recorder) Violation(v sametick.Violation) {
	room := maxViolations
	if v.Sanction == (sametick.Sanction{}) {
		room /= 2
	}
	if r.err != nil || r.violations >= room {
		return
	}
	r.violations++
	s := v.Sanction
	r.unwritten = appendNumbers(r.unwritten, uint64(v.Player), v.Tick, uint64(v.Count), bit(s.Review), bit(s.Kick), uint64(max(s.Ban, 0)))
	for _, text := range [...]string{v.Who.Account, v.Who.Name, v.Kind, v.Evidence} {
		r.unwritten = appendBytes(r.unwritten, text[:min(len(text), maxName)])
	}
}

func (r *Recorder) flushViolations() {
	if len(r.unwritten) > 0 && r.err == nil {
		r.body, r.unwritten = append(r.body, r.unwritten...), r.unwritten[:0]
		r.put(violationsBlock)
	}
}

func (f *File) readViolations(body []byte) error {
	return each(body, readViolation, func(v sametick.Violation) error {
		if len(f.Violations) == maxViolations {
			return errMalformed
		}
		f.Violations = append(f.Violations, v)
		return nil
	})
}

func readViolation(c *cursor) sametick.Violation {
	v := sametick.Violation{Player: sametick.Player(c.player()), Tick: c.uvarint(), Count: int(c.upTo(math.MaxInt32))}
	v.Sanction = sametick.Sanction{Review: c.upTo(1) == 1, Kick: c.upTo(1) == 1, Ban: time.Duration(c.upTo(math.MaxInt64))}
	for _, text := range [...]*string{&v.Who.Account, &v.Who.Name, &v.Kind, &v.Evidence} {
		*text = printable(string(c.short(maxName)))
	}
	return v
}

// printable makes a file's text as safe to print as a host's violations are.
func printable(text string) string {
	return strings.Map(func(c rune) rune {
		if model.Unprintable(c) {
			return '?'
		}
		return c
	}, text)
}
