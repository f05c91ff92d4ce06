package inputs

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
)

// benchTime is how long players have no say after they fail to reveal.
const benchTime = 2 * time.Second

// term is what one guest plays on a tick. It is fixed as the host locks that
// tick, which is before anyone reveals their inputs for it.
type term struct {
	tick uint64
	// usable is the last of the guest's own ticks that counts.
	usable uint64
	// stale is the last whose presses are too old to.
	stale uint64
	kind  termKind
}

type termKind uint8

const (
	termIdle  termKind = iota // the zero input
	termAway                  // that, or a bot's
	termLate                  // the newest input that had been revealed
	termBound                 // what was sealed for this tick, which the guest now owes
)

// on returns the term of a tick. One that was locked before the guest came is idle.
func (p *pledge) on(tick uint64) term {
	if t := p.terms[tick%uint64(len(p.terms))]; t.tick == tick {
		return t
	}
	return term{tick: tick}
}

// lock takes no more commitments for the ticks that have all that are awaited, and lets everyone reveal.
func (h *Host) lock() {
	s, was := &h.script, h.script.locked
	for s.locked < s.closed+h.timing.lead() && h.locks(s.locked+1) {
		s.locked++
		for _, g := range h.guests {
			if len(g.players) > 0 {
				g.pledge.fix(s.locked)
			}
		}
	}
	if s.locked > was {
		s.stamp.write(h.tape.entry(entryLock), s.locked)
	}
}

func (h *Host) locks(tick uint64) bool {
	if !slices.ContainsFunc(h.guests, (*guest).awaited) {
		return h.match >= h.lockDeadline(tick)
	}
	return !h.waitsFor(tick, (*guest).awaited) && h.match+session.MaxInputDelay+maxCatchUp >= h.timing.Start(tick)
}

// lockDeadline leaves half of the input delay for the reveals.
func (h *Host) lockDeadline(tick uint64) time.Duration {
	return h.timing.Start(tick) - h.script.clock.delay/2
}

// fix sets the term of the tick that is being locked.
func (p *pledge) fix(tick uint64) {
	g, h, kind := p.guest, p.guest.host, termIdle
	p.usable = max(p.usable, min(p.revealed, tick))
	switch s := findSeal(p.seals, tick); {
	case s != nil && g.awaited() && tick > p.benched:
		if kind, p.usable = termBound, tick; tick == s.last && h.Config.Mesh && g.Seats[0].Account != h.Config.Migration.Self { // who has no peers
			s.write(h.script.about(&h.tape, entrySealed, g.players[0].part), &h.script.stamp)
		}
	case g.Suspended():
		if p.usable <= p.revealed { // or the tick is told later, and to come back by then would be a choice
			kind = termAway
		}
	case g.live() && p.revealed >= p.since && tick > p.benched:
		kind = termLate
	}
	p.terms[tick%uint64(len(p.terms))] = term{tick, p.usable, model.Minus(tick, h.timing.Ticks(pressLife+h.script.clock.delay)), kind}
}

// owes reports that a tick needs a reveal that has not come.
func (p *pledge) owes(tick uint64) bool { return p.on(tick).usable > p.revealed }

// withholds reports that it could have come, as all of its run is locked.
func (p *pledge) withholds(tick uint64) bool {
	return p.owes(tick) && p.seals[p.opened].last <= p.guest.host.script.locked
}

// forfeit gives up on the reveals that are owed. To keep one back is to choose,
// perhaps knowing the others' inputs, between it and none. So that has a price.
func (p *pledge) forfeit() {
	h := p.guest.host
	for i := range p.terms {
		if t := &p.terms[i]; t.usable > p.revealed {
			t.usable, t.kind = p.revealed, termIdle
		}
	}
	p.usable, p.benched = p.revealed, h.script.locked+h.timing.Ticks(benchTime)
}

// holdsLast reports that a leaver has commands, and that their tick is not the next to close.
// That is the first that was not locked, so to tell them sooner would let the others answer on it.
func (p *pledge) holdsLast() bool {
	s := &p.guest.host.script
	p.parting = cmp.Or(p.parting, s.locked+1)
	return s.closed+1 < p.parting && slices.ContainsFunc(p.guest.players, func(hp hostPlayer) bool { return len(hp.given.commands) > 0 })
}

// revealed reports whether a tick is locked, and has all the reveals that are worth the wait.
func (h *Host) revealed(tick uint64) bool {
	return tick <= h.script.locked && !slices.ContainsFunc(h.guests, func(g *guest) bool {
		return g.Playing() && g.pledge.owes(tick) && (g.awaited() || h.match < h.deadline(tick)+stallSlack)
	})
}

// ready is the last tick that can be told before it closes.
func (p *pledge) ready() uint64 {
	g := p.guest
	if len(g.players) == 0 {
		return 0
	}
	tick := g.players[0].told.newest
	for tick < g.host.script.locked && !p.owes(tick+1) {
		tick++
	}
	return tick
}

// choose is guest.choose under commit and reveal.
func (p *pledge) choose(local int, tick uint64) (usable uint64) {
	if p.owes(tick) {
		p.forfeit()
	}
	g, h, t := p.guest, p.guest.host, p.on(tick)
	if g.players[local].take(h.input, t.usable, model.Minus(t.usable, t.stale)); t.kind < termLate {
		h.input.Clear()
	}
	if t.kind == termAway {
		g.standIn(local, tick)
	}
	return t.usable
}
