package snapshots

import (
	"cmp"
	"errors"
	"time"

	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Client is a session's side of snapshots.
type Client struct {
	*session.Client

	// The rest is set by the welcome.
	player    state.Player
	timing    timing
	format    *format
	constants state.Record
	seed      uint64
	replica   replica
	sound     bool   // its newest snapshot was read whole
	rebukes   uint64 // as that one counts them
	inputs    inputSender
	commands  commandQueue
	events    eventQueue
	predictor predictor
	viewer    viewer

	batches  uint64 // messages of news so far
	newsTick uint64 // of the last item in them
	// awaited is the oldest snapshot whose news is still to come, if any.
	awaited struct{ tick, batches uint64 }
}

// NewClient starts on a session's Terms.
func NewClient(s *session.Client) *Client {
	c := &Client{Client: s}
	c.viewer.world, c.viewer.smoother = s.View(), newSmoother(s.Config.Rules.Plan)
	s.Unpaused = func() { c.inputs.startAfresh(c) }
	return c
}

// Complete implements session.Side.
func (c *Client) Complete(s session.ClientStats) session.ClientStats {
	s.Rows, s.Given = c.replica.rows, c.inputs.newest
	return s
}

// Ready implements session.Side.
func (c *Client) Ready() bool {
	joined := c.Counts.Snapshots > 0 && c.Err == nil || c.sound && errors.Is(c.Err, model.ErrEnded)
	if joined {
		c.Fail(c.showAnew())
	}
	return joined
}

// showAnew makes the View the newest snapshot, whatever it held before.
func (c *Client) showAnew() error {
	view, s := c.View(), c.Client
	if s.WasRemoved = c.replica.wasRemoved; view.WasRemoved == nil {
		view.WasRemoved = func(table int, id state.ID) bool { return s.WasRemoved(table, id) }
	}
	return cmp.Or(c.furnish(view), c.viewer.showNewest(c))
}

// Yield implements session.Side.
func (c *Client) Yield() (received uint64, _ *state.World, _ state.Player) {
	if c.events.conclude(c); c.batches > 0 { // a message of news holds whole ticks
		received = c.newsTick
	}
	return received, nil, 0
}

// Play implements session.Side.
func (c *Client) Play(inputs []state.Ref, elapsed time.Duration) {
	c.inputs.give(c, inputs[0], elapsed)
	if c.Fail(c.predictor.advance(c)); c.Err == nil {
		c.inputs.send(c)
		c.Fail(c.viewer.show(c, elapsed))
	}
}

// Conclude implements session.Side.
func (c *Client) Conclude() {
	c.viewer.final = true
	c.events.conclude(c)
	if c.Dismissed() && c.sound {
		c.Fail(c.showAnew())
	}
}

// Rest implements session.Side.
func (c *Client) Rest() {
	c.Fail(c.events.hold(c.replica.newest))
	c.viewer.prune(c, model.Minus(c.replica.newest, c.timing.Ticks(time.Second)))
}

// Leave implements session.Side. All that there is to send is in the stream.
func (*Client) Leave() {}

// startAfresh drops what rests on the ticks that the client had run ahead to.
func (c *Client) startAfresh() {
	c.predictor.head, c.predictor.base, c.predictor.stalled = 0, 0, 0
	c.commands.hasten()
	c.events.hasten(c.replica.newest)
	c.viewer.wait.Reset()
	c.viewer.lost = true
}

// Command implements session.Side.
func (c *Client) Command(_, field int, data []byte) error {
	tick := max(c.inputs.newest, c.replica.newest) + 1
	w := c.Message(msgCommand)
	w.Uint(uint64(field))
	w.Bits(tick, tickBits)
	w.Bits(0, uint(-w.Len()&7))
	wire.Raw(w, data)
	err := c.Conn.Send(w.Bytes())
	if err == nil {
		c.Conn.Count(meter.Command, field, w.Len(), true)
		c.commands.push(tick, field, data)
	}
	return err
}
