package session

import (
	"cmp"
	"errors"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// heir is what a client holds in case it is to host.
type heir struct {
	// live follows the present host, and last is as the one before left it. Each may be nil.
	live, last *Estate
	// own is the ticks that the client has run itself, under a model that mirrors the State.
	own Chronicle
}

// Mirror takes each final tick of a model whose clients have the whole State, with its events and commands.
func (c *Client) Mirror(w *state.World) {
	if c.Terms.HostTimeout != 0 {
		c.heir.own.AddEvents(w)
		c.heir.own.EndTick(w, c.chronicleLife())
	}
}

func (c *Client) chronicleLife() uint64 {
	return uint64((c.Terms.Window + arrearsMargin) / state.TickLength(c.TickRate()))
}

func (c *Client) readWill(r *wire.Reader) error {
	e := c.heir.live
	if r.Bool() {
		e = &Estate{Model: c.Model()}
	} else if e == nil {
		return OutOfPlace(msgWill)
	}
	c.heir.live = nil // until this has proved sound
	if e.chronicle.read(r, len(c.Config.Rules.Plan.Events)); !r.OK() {
		return r.Err()
	}
	e.chronicle.trim(c.chronicleLife())
	if e.last = state.Player(r.Within(r.Wide(), 1<<31-1)); r.Bool() {
		r.Bits(uint(r.Left() & 7))
		if e.World == nil {
			e.World = c.Config.Rules.NewWorld(state.Deciding)
		}
		if err := e.World.ReadState(r); err != nil || e.World.Tick != e.chronicle.through || e.World.TickRate != c.TickRate() {
			return cmp.Or(err, wire.ErrMalformed)
		}
	}
	if r.OK() {
		c.heir.live = e
	}
	return r.Err()
}

// Orphaned reports that the client could take over, and that its host is gone or wants it
// to. An heir of a later rank, counted from zero, leaves the ones before it time to. The lobby may know that the host has left.
func (c *Client) Orphaned(rank int, left bool) bool {
	l, timeout := &c.line, cmp.Or(c.Terms.HostTimeout, c.hostTimeout)
	delay := time.Duration(rank) * timeout / 2
	switch {
	case c.Err != nil || c.heir.live == nil && c.heir.last == nil:
		return false
	case left && rank == 0:
		return true
	case l.yieldedAt != 0 && (l.forsaken || c.Now-l.lastYield < timeout/2):
		return c.Now-l.yieldedAt >= delay
	case c.Conn == nil: // finding a way to a new host takes longer than hearing from one
		return c.Now-l.turnedAt > 2*timeout+delay
	}
	return !connected(c.Conn, c.Now) && c.Conn.Silence(c.Now) > timeout+delay || c.Conn.Unanswered(c.Now) > timeout+delay
}

// Forsaken reports that the host has said that its player is leaving.
func (c *Client) Forsaken() bool { return c.line.forsaken }

// Turn leaves the host, and starts to join whichever Config.Dial now reaches. It
// returns what the client could host the match with, or nil.
func (c *Client) Turn(now time.Duration) *Estate {
	if c.receive(now); c.Err != nil {
		return nil
	}
	if c.joined && c.side != nil && c.Terms.HostTimeout == 0 {
		c.Fail(errors.Join(model.ErrEnded, errors.New("the host has gone, and the match does not migrate")))
		return nil
	}
	g := &c.gate
	received, cancelled := uint64(0), len(g.waiting)
	var final *state.World
	var last state.Player
	if c.welcomed {
		received, final, last = c.side.Yield()
	}
	g.cut(received, cancelled)
	c.settleEstate(final, last)
	c.outbox.recall()
	if c.joined {
		c.Config.Hello.Return = &model.Return{Player: c.Player(), Events: g.seen, Confirmed: g.confirmed}
		c.Counts.Migrations++
	} else {
		*g = gate{}
	}
	g.base += serialSpan
	c.past, c.Counts = c.Stats(), ClientStats{}
	closeLink(&c.line.link)
	closeLink(&c.line.next)
	c.hostTimeout, c.line = cmp.Or(c.Terms.HostTimeout, c.hostTimeout), line{turnedAt: c.Now}
	c.Conn, c.side, c.welcomed, c.ready, c.mailboxFull, c.pausedFor, c.heir.own = nil, nil, false, false, false, 0, Chronicle{}
	return c.heir.last
}

// settleEstate keeps what the lost host left, given the last tick that a model that mirrors has run.
func (c *Client) settleEstate(final *state.World, last state.Player) {
	e := c.heir.live
	if c.heir.live = nil; e == nil {
		return
	}
	if e.World == nil {
		if e.World = c.Config.Rules.NewWorld(state.Deciding); final == nil || final.Tick < e.chronicle.through || e.World.CopyFrom(final) != nil {
			return
		}
		e.chronicle.extend(&c.heir.own, final.Tick)
	}
	e.last, e.confirmed, c.heir.last = max(e.last, last), c.gate.confirmed, e
}

func (c *Client) readConfirmed(r *wire.Reader) error {
	c.gate.confirmed += uint64(r.Within(r.Uint(), 1<<31-1))
	for _, p := range c.Terms.Players {
		c.outbox.confirm(p, r.Uint())
	}
	c.joinConfirmed = true
	return r.Err()
}

func (c *Client) readArrears(r *wire.Reader) error {
	for _, p := range c.Terms.Players {
		for range r.Within(r.Uint(), MaxCommands) {
			c.Ran(p)
		}
	}
	c.gate.makeUp(c, r)
	return r.Err()
}
