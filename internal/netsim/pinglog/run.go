package pinglog

import (
	"fmt"
	"slices"
	"time"
)

// run is the pings of one start of the program.
type run struct {
	slots    []slot
	headed   bool // its header is in the file
	open     bool // it has begun, and no summary has come since
	numbered bool
	wordings map[int]string // of the likely and early slots
	first    int            // the number of slots[0]
	cut      bool           // a "..." has come since the last numbered line

	total     total
	totalLine int // 0 without a summary
	counted   int // how many slots came before the summary
}

type slot struct {
	trip    time.Duration
	line    int32
	fate    fate
	doubled bool
}

type fate uint8

const (
	missing  fate = iota // a gap in the numbers
	lost                 // a line says so
	answered             // and timed
	untimed              // answered, and so no loss, but no sample either
	likely               // a sentence of unknown meaning, in place of a reply
	early                // likewise, but before any run
	doubtful             // a line that may or may not stand for a loss
	elided               // a gap in the numbers, where the file says that lines were cut
	skipped
)

func count(slots []slot, f fate) (n int) {
	for _, s := range slots {
		if s.fate == f {
			n++
		}
	}
	return n
}

func relabel(slots []slot, from, to fate) {
	for i := range slots {
		if slots[i].fate == from {
			slots[i].fate = to
		}
	}
}

// grow lengthens the run to n slots, if it is shorter.
func (r *reader) grow(n int) error {
	if len(r.log.Samples)+n > maxSamples {
		return r.errorAt(r.number, fmt.Sprintf("this makes over %d pings; keep only the start of the file", maxSamples))
	}
	if more := n - len(r.run.slots); more > 0 {
		r.run.slots = slices.Grow(r.run.slots, more)[:n]
	}
	return nil
}

// endRun holds the run against its summary, and adds it to the log.
func (r *reader) endRun() error {
	if r.run.numbered || r.run.total.final {
		if err := r.settleNumbered(); err != nil {
			return err
		}
	} else {
		r.settleUnnumbered()
	}
	for _, s := range r.run.slots {
		if s.fate <= answered {
			r.log.Samples = append(r.log.Samples, Sample{Trip: s.trip, Lost: s.fate != answered, Doubled: s.doubled})
		}
	}
	r.run, r.pace.stamped = run{}, false
	return nil
}
