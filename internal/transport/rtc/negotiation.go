package rtc

import (
	"slices"
	"time"
)

const (
	// coalesce lets candidates that are found together share a signal.
	coalesce = 5 * time.Millisecond
	// An unanswered signal is repeated at a pause that doubles between these.
	minRepeat = 250 * time.Millisecond
	maxRepeat = time.Second
	// maxSignals bounds what one side sends in an attempt, whatever the other does.
	maxSignals = 48
)

// negotiation is the signalling of one attempt. It belongs to the link's goroutine.
type negotiation struct {
	*link
	mine      signal      // has no verb until the agent has described this side
	gathered  []candidate // withheld until the other side's policy is known
	theirs    []candidate
	prepared  bool
	relayOnly bool // if either side is
	acked     int  // the greatest serial that the other side has heard
	owesAck   bool
	sent      int

	deadline, due *time.Timer
	hurried       bool
	pause         time.Duration
}

// run returns once the link has ended, or has outlived its dialTimeout.
func (n *negotiation) run() {
	n.deadline, n.due = time.NewTimer(dialTimeout), time.NewTimer(dialTimeout)
	defer n.deadline.Stop()
	defer n.due.Stop()
	if n.offers() {
		n.begin(n.attempt, nil)
	}
	for {
		select {
		case s := <-n.heard:
			n.take(s)
		case d := <-n.described:
			d.browser, d.relayOnly = inBrowser, n.x.cfg.RelayOnly
			n.mine.verb, n.mine.description = n.verb, d
			n.hurry()
		case c := <-n.found:
			n.gathered = append(n.gathered, c)
			n.reveal()
		case <-n.due.C:
			n.speak()
		case <-n.deadline.C:
			if n.open.Load() {
				return
			}
			n.end(n.failure())
		case <-n.ctx.Done():
			if n.prepared && !n.open.Load() {
				n.send(signal{verb: verbBye})
			}
			return
		}
	}
}

func (n *negotiation) begin(attempt uint64, offer *description) {
	n.prepared, n.mine.attempt = true, attempt
	n.relayOnly = n.x.cfg.RelayOnly || offer != nil && offer.relayOnly
	if err := n.prepare(n.x.cfg.servers(), n.relayOnly, offer); err != nil {
		n.end(err)
	}
}

func (n *negotiation) take(s signal) {
	if s.verb == verbBye {
		n.end(errHungUp)
	}
	n.acked = max(n.acked, min(s.heard, n.mine.serial()))
	if !s.describes() || (s.verb == verbAnswer) != n.offers() || n.ctx.Err() != nil {
		return
	}
	if n.mine.heard == 0 {
		n.meet(s)
	}
	n.mine.heard = max(n.mine.heard, s.serial())
	for _, c := range s.candidates {
		if n.ctx.Err() == nil && n.x.cfg.admits(n.theirs, c, n.relayOnly) {
			n.theirs = append(n.theirs, c)
			n.try(c)
		}
	}
	n.owesAck = true
	n.reveal()
	n.hurry()
}

// meet acts on the first that is heard of the other side.
func (n *negotiation) meet(s signal) {
	if !n.offers() {
		n.deadline.Reset(dialTimeout)
		n.inbox.Push(nil)
		n.begin(s.attempt, &s.description)
	}
	n.relayOnly = n.relayOnly || s.relayOnly
	if n.ctx.Err() == nil {
		n.connect(s.description)
	}
}

// reveal adds to this side's signal the candidates that the other may know.
func (n *negotiation) reveal() {
	if n.mine.heard == 0 {
		return
	}
	for _, c := range n.gathered {
		if n.x.cfg.admits(n.mine.candidates, c, n.relayOnly) {
			n.mine.candidates = append(n.mine.candidates, c)
			n.hurry()
		}
	}
	n.gathered = nil
}

func (n *negotiation) hurry() {
	if !n.hurried {
		n.hurried, n.pause = true, minRepeat
		n.due.Reset(coalesce)
	}
}

func (n *negotiation) speak() {
	switch n.hurried = false; {
	case n.mine.verb == "":
	case n.acked < n.mine.serial():
		if n.acked > 0 {
			n.mine.token = nil
		}
		n.send(n.mine)
		n.due.Reset(n.pause)
		n.pause = min(2*n.pause, maxRepeat)
	case n.owesAck:
		n.send(signal{verb: verbAck})
	}
}

func (n *negotiation) send(s signal) {
	s.attempt, s.epoch, s.heard = n.mine.attempt, n.epoch, n.mine.heard
	n.owesAck = false
	if n.sent++; n.sent <= maxSignals {
		n.x.cfg.Signal(n.account, s.String())
	}
}

func (n *negotiation) failure() error {
	switch {
	case n.mine.heard == 0:
		return errUnanswered
	case !slices.ContainsFunc(n.mine.candidates, func(c candidate) bool { return c.route.relayed() }):
		return errNoRelay
	default:
		return errNoPath
	}
}
