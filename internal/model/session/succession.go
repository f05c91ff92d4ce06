package session

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
)

// Migration says whether a match outlives its host.
type Migration struct {
	On bool
	// Timeout is how long a host may be silent before an heir takes over. Default: defaultHostTimeout.
	Timeout time.Duration
	// Self is the account of the host's own player, who cannot be an heir.
	Self string
}

const (
	// defaultHostTimeout is well above the silences of a working link.
	defaultHostTimeout = 2 * time.Second

	shortestHostTimeout, longestHostTimeout = 500 * time.Millisecond, time.Minute

	// MaxHeirs lets a match survive its host and the first heir going together.
	MaxHeirs = 2
	// A host compares its players' links this often, and passes over one that has failed as an heir for this long.
	reviewGap, disgrace = time.Second, 5 * time.Second
	secondHeirSlack     = 200 * time.Millisecond
)

// Complete fills in the default, and checks the timeout against the resume window, which may be zero.
func (m *Migration) Complete(window time.Duration) error {
	m.Timeout = cmp.Or(m.Timeout, defaultHostTimeout)
	if longest := min(longestHostTimeout, cmp.Or(window, DefaultResumeWindow)/3); m.On && (m.Timeout < shortestHostTimeout || m.Timeout > longest) {
		return fmt.Errorf("a host timeout of %v is out of range; use %v to %v, which is a third of the resume window or a minute", m.Timeout, shortestHostTimeout, longest)
	}
	return nil
}

// hostTimeout is a Migration's as Terms have it.
func (m Migration) hostTimeout() time.Duration {
	if m.On {
		return m.Timeout
	}
	return 0
}

// succession is a host's choice of heirs, and how far they have let it confirm.
//
// A tick is confirmed once it is held by every heir, and by everyone whom the
// lobby may still take for one. So whoever is given the next epoch holds all
// that any player has been shown as confirmed.
type succession struct {
	heirs      []*Guest // best first
	bound      []string // accounts
	confirmed  uint64
	reviewedAt time.Duration
	yieldedAt  time.Duration
	// gatherUntil is when a new host stops waiting for the players, or zero once it has.
	gatherUntil time.Duration
}

// Heirs appends the accounts of those who could take over now, best first.
func (h *Host) Heirs(dst []string) []string {
	for _, g := range h.heirs {
		if g.will.proved {
			dst = append(dst, g.account)
		}
	}
	return dst
}

// Bind names those whom the lobby may take for heirs. The host keeps the slice.
func (h *Host) Bind(accounts []string) { h.bound = accounts }

// Yield asks the heirs to take over. A host that is leaving hangs up, and must not be used again.
func (h *Host) Yield(leaving bool) {
	if !leaving && (h.Now-h.yieldedAt < resumeInterval || !slices.ContainsFunc(h.heirs, (*Guest).standsReady)) {
		return
	}
	h.yieldedAt = h.Now
	for _, g := range h.seated {
		if !g.Conn.Attached() {
			continue
		}
		if leaving && g.will.open {
			g.bequeath()
			g.Conn.Push(h.Now)
		}
		for range model.ControlCopies {
			h.Config.Endpoint.Send(g.peer, model.Control{Kind: model.ControlYield, Leaving: leaving}.Write(&h.Out))
		}
	}
	h.Config.Endpoint.Flush(h.Now)
}

// standsReady reports that an heir would make a better host than one who is suspended.
func (g *Guest) standsReady() bool { return g.will.proved && !g.away }

// tendSuccession chooses the heirs, sends them what is new, and confirms what they hold.
func (h *Host) tendSuccession() {
	if h.ended {
		return
	}
	spare := slices.ContainsFunc(h.heirs, (*Guest).standsReady)
	h.heirs = slices.DeleteFunc(h.heirs, func(g *Guest) bool { return g.disinherited(spare) })
	if due := h.Now-h.reviewedAt >= reviewGap; due || len(h.heirs) < MaxHeirs {
		h.review(due)
	}
	held, proved := h.Chronicle.through, false
	for _, g := range h.heirs {
		g.tendWill()
		proved = proved || g.will.proved
	}
	for _, g := range h.seated {
		// While another heir stands ready, one who is still loading holds nobody up.
		if heir := slices.Contains(h.heirs, g); heir && (g.will.proved || !proved) || g.parting != clientKnows && slices.Contains(h.bound, g.account) {
			held = min(held, g.will.held)
		}
	}
	h.confirmed = max(h.confirmed, held)
	for _, g := range h.seated {
		g.tellConfirmed()
	}
}

// disinherited reports that an heir can no longer be relied on. The host acts on
// silence sooner than the heir would, so that an heir's bad link costs no migration.
// A hidden tab can still host, so one who is suspended stays unless there is a spare.
func (g *Guest) disinherited(spare bool) bool {
	h, timeout := g.host, g.host.Config.Migration.Timeout
	switch {
	case !g.Playing() || g.away && spare:
	case g.absent && h.Now-g.since < timeout:
		return false
	case !g.absent && g.Conn.Silence(h.Now) < 3*timeout && h.ownLinkFailing():
		return false // the heirs should have the match
	case g.absent || g.silentFor(timeout/2) || g.will.overdue(h.Now, 2*timeout):
		g.passedOver = h.Now + disgrace
	default:
		return false
	}
	g.will.revoke()
	return true
}

// silentFor reports that nothing has come from the guest for a time, beyond what their link explains.
func (g *Guest) silentFor(d time.Duration) bool { return g.Conn.Silence(g.host.Now) > d+g.Conn.RTT() }

// ownLinkFailing guesses that the host's link is the one at fault, as most of the players have
// begun to fall silent. It comes long before Stranded, and only spares the heirs.
func (h *Host) ownLinkFailing() bool {
	silent, all := 0, 0
	for _, g := range h.seated {
		if g.Playing() && !g.absent {
			if all++; g.silentFor(h.Config.Migration.Timeout / 4) {
				silent++
			}
		}
	}
	return 2*silent > all
}

// review fills a vacancy with the player whose link is best. If due, it also replaces an heir whose link is far worse.
func (h *Host) review(due bool) {
	var best *Guest
	for _, g := range h.seated {
		if g.eligible() && (best == nil || g.lag() < best.lag()) {
			best = g
		}
	}
	far := func(better, worse *Guest) bool { return better.lag()*3/2+10*time.Millisecond < worse.lag() }
	// Everyone waits for the slower heir, so a second one is worth only so much.
	drags := func(second *Guest) bool { return second.lag() > 2*h.heirs[0].lag()+secondHeirSlack }
	last := len(h.heirs) - 1
	if due = due && !slices.ContainsFunc(h.heirs, func(g *Guest) bool { return !g.will.proved || g.absent }); due {
		h.reviewedAt = h.Now
	}
	switch {
	case best != nil && (last < 0 || last == 0 && best.lag() < 2*h.heirs[0].lag()+secondHeirSlack/2):
		h.heirs = append(h.heirs, best)
	case !due || last < 1:
	case far(h.heirs[last], h.heirs[0]):
		h.heirs[0], h.heirs[last] = h.heirs[last], h.heirs[0]
	case best != nil && far(best, h.heirs[last]):
		h.heirs[last].will.revoke()
		h.heirs[last] = best
	case drags(h.heirs[last]):
		h.heirs[last].will.revoke()
		h.heirs[last].passedOver, h.heirs = h.Now+disgrace, h.heirs[:last]
	}
}

func (g *Guest) eligible() bool {
	h := g.host
	return g.Playing() && len(g.Seats) > 0 && (!g.away || len(h.heirs) == 0) && g.account != h.Config.Migration.Self && h.Now >= g.passedOver &&
		g.Connected() && g.Conn.Silence(h.Now) < h.Config.Migration.Timeout/4+g.Conn.RTT() && !slices.Contains(h.heirs, g)
}

// lag is the measure of a link: its round trip, and what jitter and loss add to that.
func (g *Guest) lag() time.Duration {
	c := g.Conn
	if g.away {
		return time.Minute + c.RTT()
	}
	return c.RTT() + 2*c.Jitter() + time.Duration(c.Loss()*float64(500*time.Millisecond))
}

// tellConfirmed tells a guest how far the ticks are confirmed, if any of them concern it.
func (g *Guest) tellConfirmed() {
	h := g.host
	if g.absent || !g.Playing() || h.confirmed <= g.confirmed {
		return
	}
	entries := h.Chronicle.between(g.confirmed, h.confirmed)
	if g.confirmed = h.confirmed; g.joinConfirmed && !slices.ContainsFunc(entries, func(d entry) bool { return h.Chronicle.concerns(d, g.Seats) }) {
		return
	}
	w := h.Message(msgConfirmed)
	w.Uint(g.confirmed - g.toldConfirmed)
	for _, seat := range g.Seats {
		w.Uint(h.Chronicle.commands(entries, seat.Player))
	}
	g.toldConfirmed, g.joinConfirmed = g.confirmed, true
	g.Send(w)
}

// mayPart reports that a guest's goodbye tells of no kick that a migration could undo.
func (g *Guest) mayPart() bool {
	return g.host.ended || g.host.confirmed >= g.kickedOn || !g.host.Config.Migration.On
}

// MayEnd reports that Step has ended the match, and that no migration can undo
// it. Until then a model steps nothing more, as Waiting tells it.
func (h *Host) MayEnd() bool {
	e := h.Config.Estate
	return h.Live.Ended && (!h.Config.Migration.On || h.confirmed >= h.Live.Tick || e != nil && e.World.Ended)
}

// Stranded reports that an heir may have taken over: one whom the lobby knows is
// silent, and so are at least half of the players. Such a host runs no tick and
// no hook, until the lobby or the players answer.
func (h *Host) Stranded() bool {
	silent, all, heir := 0, 0, false
	for _, g := range h.seated {
		if all++; g.parting != clientKnows && g.silentFor(h.Config.Migration.Timeout) {
			silent, heir = silent+1, heir || slices.Contains(h.bound, g.account)
		}
	}
	return heir && 2*silent >= all && !h.ended
}
