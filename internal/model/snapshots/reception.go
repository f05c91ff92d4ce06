package snapshots

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// clientHandler is a Client as its connection sees it.
type clientHandler Client

// Delivered implements conn.Handler.
func (h *clientHandler) Delivered(tag uint64) { h.inputs.delivered(tag) }

// Message implements conn.Handler.
func (h *clientHandler) Message(data []byte) error {
	c, r := (*Client)(h), wire.NewReader(data)
	switch kind := r.Bits(8); {
	case kind == msgGoodbye:
		goodbye := model.ReadGoodbye(&r)
		c.results = goodbye.Results
		return cmp.Or(r.Err(), error(goodbye))
	case kind == msgWelcome && c.player == 0:
		return c.readWelcome(&r)
	case kind == msgNews && c.player != 0:
		c.newsTick = c.readNews(&r, c.newsTick, &c.events.reliable)
		c.batches++
		if c.awaited.tick != 0 && c.batches >= c.awaited.batches {
			c.events.complete, c.awaited.tick = max(c.events.complete, c.awaited.tick), 0
		}
		return r.Err()
	default:
		return fmt.Errorf("a message of kind %d is out of place", kind)
	}
}

// Update implements conn.Handler.
func (h *clientHandler) Update(data []byte, at time.Duration) error {
	c, r := (*Client)(h), wire.NewReader(data)
	previous := c.replica.newest
	tick := conn.Expand(r.Bits(tickBits), tickBits, max(previous, c.newsTick))
	if c.player == 0 || tick <= previous || tick > state.MaxTick {
		return errors.New("a snapshot is out of place")
	}
	usual := tick - r.Uint()
	applied := tick - r.Uint()
	if r.Bool() {
		c.inputs.report(c, tick+uint64(r.Int()), time.Duration(r.Delta())*slackUnit)
	}
	q := &c.commands
	for done := r.Within((r.Bits(commandBits)-q.done)&(1<<commandBits-1), len(q.list)); done > 0; done-- {
		q.pop()
	}
	c.events.postpone(q.done, tick)
	if batches := conn.Expand(r.Bits(batchBits), batchBits, c.batches); batches <= c.batches {
		c.events.complete = tick
	} else if c.awaited.tick == 0 {
		c.awaited.tick, c.awaited.batches = tick, batches
	}
	if r.Bool() {
		c.readNews(&r, tick-r.Uint(), &c.events.unreliable)
	}
	c.replica.read(&r, tick, usual)
	c.replica.history.entry(tick).applied = applied
	c.viewer.arrived(c, previous, at)
	c.stats.Snapshots++
	return r.Err()
}

func (c *Client) readWelcome(r *wire.Reader) error {
	player, tick := state.Player(r.Bits(32)), r.Wide()
	rate := r.Within(r.Wide(), state.MaxTickRate)
	maxRewind := time.Duration(r.Within(r.Wide(), int(LongestRewind/time.Microsecond))) * time.Microsecond
	seed := r.Bits(64)
	r.Raw(c.line.secret[:])
	window := time.Duration(r.Within(r.Wide(), int(longestResumeWindow/time.Millisecond))) * time.Millisecond
	if r.Bool() {
		c.maxMessage = r.Within(r.Wide(), sametick.MaxReliable)
		c.conn.OpenChannels((*clientHandler)(c), model.ChannelLimits(c.maxMessage, waitingUp), model.ChannelLimits(c.maxMessage, waitingDown))
	}
	var players []state.Player
	var last state.Player
	for range r.Within(r.Wide(), MaxPlayers) {
		last += state.Player(r.Uint()) + 1
		players = append(players, last)
	}
	plan := c.cfg.Rules.Plan
	constants := plan.Const.NewRecord()
	plan.Const.ReadDelta(r, constants, constants, constants)
	if !r.OK() || player == 0 || rate == 0 || tick > state.MaxTick {
		return wire.ErrMalformed
	}
	c.line.window = window
	c.player, c.newsTick, c.timing = player, tick, newTiming(rate, maxRewind)
	c.replica, c.inputs = newReplica(plan, c.timing), newInputSender(plan, c.timing)
	c.commands, c.events = newCommandQueue(plan.Commands), newEventQueue(plan, c.timing)
	c.predictor.start(c, players)
	c.View().Send = c.sendCommand
	for _, w := range [...]*state.World{c.predictor.world.World, c.View()} {
		w.TickRate, w.Seed, w.WasRemoved = rate, seed, c.replica.wasRemoved
		if err := cmp.Or(plan.Const.Unpack(w.Root(), constants, state.Exact), w.Freeze()); err != nil {
			return err
		}
	}
	return nil
}

// readNews takes items whose ticks step from tick, and returns the last one's.
func (c *Client) readNews(r *wire.Reader, tick uint64, into *confirmations) uint64 {
	players := &c.predictor.world.Players
	for r.Bool() {
		tick += r.Uint()
		kind := r.Within(r.Uint(), newsEvent+len(c.replica.plan.Events)-1)
		if kind >= newsEvent {
			c.events.read(r, kind-newsEvent, tick, into)
			continue
		}
		p := state.Player(r.Wide())
		switch i, known := slices.BinarySearch(*players, p); {
		case kind == newsLeft && known:
			*players = slices.Delete(*players, i, i+1)
		case kind == newsJoined && !known && len(*players) < state.Slots:
			*players = slices.Insert(*players, i, p)
		}
	}
	return tick
}

// Reliable implements conn.ChannelHandler.
func (h *clientHandler) Reliable(_ int, data []byte) error { return (*Client)(h).mail(data, true) }

// Unreliable implements conn.ChannelHandler.
func (h *clientHandler) Unreliable(data []byte) error { return (*Client)(h).mail(data, false) }

// mail keeps a message for the next Update. Unreliable ones do not pile up while there is none.
func (c *Client) mail(data []byte, reliable bool) error {
	m, err := model.OpenMessage(data, reliable)
	switch {
	case err != nil:
		return err
	case c.arriving.Size() > maxMail:
		return model.Because(model.ErrTooSlow, "over %d bytes of messages wait for an Update", maxMail)
	case reliable || !c.idle:
		c.arriving.Replace(m)
	}
	return nil
}

// reportMailbox tells the host when messages have piled up, and when they have been taken.
func (c *Client) reportMailbox() {
	if full := c.arriving.Size() > fullMail; full != c.mailboxFull && c.err == nil {
		c.mailboxFull = full
		w := c.message(msgMailbox)
		w.Bool(full)
		c.fail(c.conn.Send(w.Bytes()))
	}
}
