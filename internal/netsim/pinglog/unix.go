package pinglog

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

const (
	// wrap is where sequence numbers start again.
	wrap = 1 << 16
	// nearWrap is how far a step across it may go, before it is taken for a new run.
	nearWrap = 2000
	// longGap is so many missing numbers that they may as well be lines that were cut.
	longGap = 20
)

// numbered takes a line with a sequence number.
func (r *reader) numbered(l line) error {
	if l.last && !l.timed && (l.arrived || !isFailure(l.text) && !strings.Contains(l.text, "answer")) {
		r.note(r.number, "the last line is cut off, and is left out")
		return nil
	}
	if err := r.follow(l.target); err != nil {
		return err
	}
	i, fits := r.run.place(l)
	if u := &r.run; u.numbered && l.timed && !l.doubled && i >= 0 && i < len(u.slots) && u.slots[i].fate == answered {
		switch {
		case l.seq > 1 && l.trip == u.slots[i].trip:
			r.note(r.number, fmt.Sprintf("this repeats line %d, and is left out", u.slots[i].line))
			return nil
		case fits:
			r.note(r.number, fmt.Sprintf("line %d answers the same ping, so this counts as a duplicate", u.slots[i].line))
		case l.seq > 1:
			r.note(r.number, fmt.Sprintf("line %d has the same number and this is not marked DUP!, so it starts another run", u.slots[i].line))
		}
	}
	if !fits {
		if err := r.endRun(); err != nil {
			return err
		}
		r.run.first, i = l.seq, 0
	}
	if !r.run.numbered {
		r.run.numbered, r.run.slots = true, nil // what came before was talk
	}
	if i < 0 { // it was overtaken by the first reply, or ping counts from 0 after all
		r.run.slots = append(make([]slot, -i), r.run.slots...)
		r.run.first, i = r.run.first+i, 0
	}
	had := len(r.run.slots)
	if err := r.grow(i + 1); err != nil {
		return err
	}
	if had < i && r.run.cut {
		relabel(r.run.slots[had:i], missing, elided)
	}
	r.run.cut = false
	switch s := &r.run.slots[i]; {
	case s.fate == answered:
		s.doubled = s.doubled || l.timed
	case l.timed:
		s.fate, s.trip, s.line = answered, l.trip, int32(r.number)
		r.answered(l, i)
	case l.arrived:
		s.fate, s.line, r.untimed = untimed, int32(r.number), r.number
		r.note(r.number, "the reply has no time, and is left out")
	default:
		s.fate, s.line = lost, int32(r.number)
	}
	return nil
}

// place returns the index of a line's ping, unless the line starts another run.
func (u *run) place(l line) (i int, fits bool) {
	if !u.numbered {
		return l.seq - u.first, u.headed && count(u.slots, answered) == 0
	}
	newest := len(u.slots) - 1
	step := l.seq - (u.first+newest)%wrap
	switch {
	case l.seq >= wrap: // this ping does not wrap
		step = l.seq - u.first - newest
	case step < nearWrap-wrap:
		step += wrap
	case step > wrap-nearWrap && newest > 0:
		step -= wrap
	}
	i = newest + step
	switch {
	case step > 0:
		return i, true
	case i < -nearWrap:
		return 0, false
	case l.doubled:
		return i, true
	case !l.timed: // routers report some seconds late
		return i, step > -10 || i >= 0 && u.slots[i].fate != answered
	case i >= 0 && u.slots[i].fate == answered:
		return i, u.headed && step == 0 // not every duplicate is marked
	}
	// A late reply took as long as the pings that overtook it.
	return i, step > -4 || l.trip > time.Duration(-step)*10*time.Millisecond
}

// settleNumbered adds the losses at either end, of which only the summary knows. If
// that counts more replies than there are, lines are gone, and a gap need not be loss.
func (r *reader) settleNumbered() error {
	u := &r.run
	if u.totalLine == 0 {
		r.noteGaps()
		return nil
	}
	if !u.numbered {
		u.slots = nil
	}
	if u.total.sent > 1 && u.total.took > 0 {
		r.pace.summed = u.total.took / time.Duration(u.total.sent-1)
	}
	replies := count(u.slots, answered) + count(u.slots, untimed)
	if replies >= u.total.received {
		relabel(u.slots, elided, missing) // what was cut was no reply
		early := 0
		if !u.headed && u.numbered {
			early = max(0, min(u.first-1, u.total.sent-len(u.slots)))
		}
		had := len(u.slots)
		if err := r.grow(u.total.sent); err != nil {
			return err
		}
		copy(u.slots[early:], u.slots[:had])
		clear(u.slots[:early])
		return nil
	}
	if replies == 0 {
		u.slots = nil
		return nil
	}
	why := fmt.Sprintf("the summary counts %d replies but the file has %d", u.total.received, replies)
	room := u.total.sent - u.total.received - count(u.slots, lost)
	if room <= 0 {
		relabel(u.slots, missing, skipped)
	} else if count(u.slots, missing) > room {
		relabel(longestGap(u.slots), missing, skipped)
	}
	if count(u.slots, missing) > max(room, 0) {
		return r.errorAt(u.totalLine, why+", so a gap in the numbers may be a loss or a deleted line; save the whole run, or remove the summary to count every gap as loss")
	}
	r.note(u.totalLine, why+"; the pings whose lines are gone are left out")
	return nil
}

// noteGaps tells of the gaps that no summary explains.
func (r *reader) noteGaps() {
	slots := r.run.slots
	for len(slots) > 0 {
		first := slots[0]
		n := slices.IndexFunc(slots, func(s slot) bool { return s.fate != first.fate })
		if n < 0 {
			return
		}
		slots = slots[n:]
		line := slots[0].line
		if first.fate == elided {
			r.note(int(line), fmt.Sprintf("the lines of %d pings were cut before this; they are left out, and do not count as loss", n))
		} else if first.fate == missing && n >= longGap {
			r.note(int(line), fmt.Sprintf("%d pings are missing before this, and count as loss; if their lines were cut, put a line of ... in their place", n))
		}
	}
}

func longestGap(slots []slot) (gap []slot) {
	start := 0
	for i, s := range slots {
		if s.fate != missing {
			start = i + 1
		} else if i+1-start > len(gap) {
			gap = slots[start : i+1]
		}
	}
	return gap
}
