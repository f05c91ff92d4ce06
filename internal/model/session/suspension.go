package session

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

const (
	defaultDropAfter, defaultPauseFor = 5 * time.Second, 30 * time.Second
	// pauseFading is how many times longer a player's pauses take to be forgiven.
	pauseFading = 10
	// interlude is how long a paused match runs to let a player take their seat back.
	interlude = 250 * time.Millisecond
)

// pause is a host's part in a match that stands still.
type pause struct {
	pausedFor            state.Player // as the clients have been told
	checkedAt, runsUntil time.Duration
}

// Suspended reports that a guest's players are away: their client has said so, or is silent.
func (g *Guest) Suspended() bool {
	return g.away || g.Conn.Silence(g.host.Now) > time.Second+2*g.Conn.RTT()
}

// Waiting reports that the match is to stand still: for a migration, for its end to be
// confirmed, or for a player who is suspended. A model asks once in each Tick, after
// Receive, and if so steps nothing. Asking also applies the game's Suspension.
func (h *Host) Waiting() bool {
	switch {
	case h.Config.Migration.On && (h.gathering() || h.Stranded()):
		return true
	case h.Live.Ended:
		return !h.MayEnd()
	case h.Config.Rules.Suspension.Policy == sametick.SuspendIdle && h.Config.Rules.Suspension.Timeout == 0:
		return false
	}
	h.pauseFor(h.chargeSuspended())
	return h.pausedFor != 0
}

// chargeSuspended counts the time that players are away, and dismisses those
// past the limit. It returns one for whom the match is to pause, or zero.
func (h *Host) chargeSuspended() (awaited state.Player) {
	rule, elapsed := h.Config.Rules.Suspension, min(h.Now-h.checkedAt, time.Second)
	h.checkedAt = h.Now
	for _, g := range h.seated {
		switch suspended := g.Playing() && len(g.Seats) > 0 && g.Suspended(); {
		case suspended:
			g.awayFor += elapsed
			switch limit, limited := awayLimit(rule); {
			case limited && g.awayFor > limit && g.account != h.Config.Migration.Self: // the match would go with its host
				g.Dismiss(sametick.Suspended, model.Because(model.ErrSuspended, "the match allows %v", limit))
			case rule.Policy == sametick.SuspendPause && g.awayFor <= limit:
				awaited = cmp.Or(awaited, g.Player())
			}
		case rule.Policy == sametick.SuspendPause:
			g.awayFor, g.understudies = max(g.awayFor-elapsed/pauseFading, 0), nil
		default:
			g.awayFor, g.understudies = 0, nil
		}
	}
	return awaited
}

// pauseFor pauses the match for a player, or lets it go on if that is zero, and
// tells the clients of a change. A player who returns needs a tick to be seated, and is given an interlude.
func (h *Host) pauseFor(awaited state.Player) {
	if awaited != 0 && slices.ContainsFunc(h.seated, h.relieves) {
		h.runsUntil = h.Now + interlude + 2*h.TickLength()
	}
	if h.Now < h.runsUntil {
		awaited = 0
	}
	if awaited == h.pausedFor {
		return
	}
	h.pausedFor = awaited
	for _, g := range h.seated {
		if w := h.Message(msgPause); g.Playing() && !g.absent {
			w.Uint(uint64(awaited))
			g.Send(w)
		}
	}
}

// awayLimit is how long a player may be suspended, and whether there is a limit.
func awayLimit(rule sametick.Suspension) (time.Duration, bool) {
	switch {
	case rule.Timeout != 0:
		return max(rule.Timeout, 0), true
	case rule.Policy == sametick.SuspendDrop:
		return defaultDropAfter, true
	}
	return defaultPauseFor, rule.Policy == sametick.SuspendPause
}

// SetSuspended tells the host that the players are away, or back. While they
// are away, Update takes no input and leaves the View as it is.
func (c *Client) SetSuspended(away bool) {
	if away != c.away {
		c.away = away
		if c.tellSuspended(); c.side != nil && c.Err == nil {
			c.Conn.Push(c.Now) // the process may be about to freeze
			c.flush()
		}
	}
}

// Paused reports that the match stands still for a player who is suspended.
func (c *Client) Paused() bool { return c.pausedFor != 0 }

// Resting reports that Update takes no input, as the players are away or the match is paused.
func (c *Client) Resting() bool { return c.away || c.Paused() }

// Suspended reports what SetSuspended last said.
func (c *Client) Suspended() bool { return c.away }

func (c *Client) tellSuspended() {
	if c.side != nil && c.Err == nil {
		w := c.Message(msgSuspended)
		w.Bool(c.away)
		c.Fail(c.Conn.Send(w.Bytes()))
	}
}
