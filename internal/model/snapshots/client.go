package snapshots

import (
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// ClientConfig describes a session.
type ClientConfig struct {
	Rules    *model.Rules
	Hello    model.Hello
	Endpoint transport.Endpoint // which is dialling the host
	Off      sametick.Techniques
	// Shown, if set, hears of each row that a View shows late, and the match
	// time at which the row stands.
	Shown func(m state.Meta, at time.Duration)
}

// ClientStats are a session's counts so far, and its present delays.
type ClientStats struct {
	conn.Stats
	RTT, Jitter time.Duration
	// ViewDelay is how far other rows are shown behind the predicted ones.
	ViewDelay time.Duration

	Snapshots, Rows int64 // received, and the changed rows in them
	Corrections     int64
	Ticks, Stalls   int64 // inputs given, and those that could not be simulated at once
	// Given is the tick of the newest input, and Included that of the newest
	// one whose effect is in the View.
	Given, Included uint64
}

// Client is one player's session.
type Client struct {
	cfg   ClientConfig
	conn  *conn.Conn
	peer  transport.Peer
	now   time.Duration
	err   error
	stats ClientStats
	out   wire.Writer

	// The rest is set by the welcome.
	player    state.Player
	timing    timing
	replica   replica
	inputs    inputSender
	commands  commandQueue
	events    eventQueue
	predictor predictor
	viewer    viewer
	results   []state.Result

	batches  uint64 // messages of news so far
	newsTick uint64 // of the last item in them
	// awaited is the oldest snapshot whose news is still to come, if any.
	awaited struct{ tick, batches uint64 }
}

// NewClient starts a session.
func NewClient(cfg ClientConfig) (*Client, error) {
	if err := cfg.Hello.Validate(); err != nil {
		return nil, err
	}
	c := &Client{cfg: cfg}
	c.viewer.world, c.viewer.smoother = cfg.Rules.NewWorld(state.Viewing), newSmoother(cfg.Rules.Plan)
	return c, nil
}

// View is the World to show.
func (c *Client) View() *state.World { return c.viewer.world.World }

// Player is zero until the host has seated the player.
func (c *Client) Player() state.Player { return c.player }

// TickRate is the match's, once the host has seated the player.
func (c *Client) TickRate() int { return c.View().TickRate }

// Results are those of a match that has ended.
func (c *Client) Results() []state.Result { return c.results }

// SetOff replaces the set of techniques that are switched off.
func (c *Client) SetOff(off sametick.Techniques) { c.cfg.Off = off }

func (c *Client) on(t sametick.Techniques) bool { return c.cfg.Off&t == 0 }

// Stats returns the counts so far.
func (c *Client) Stats() ClientStats {
	s := c.stats
	if c.conn != nil {
		s.Stats, s.RTT, s.Jitter = c.conn.Stats(), c.conn.RTT(), c.conn.Jitter()
	}
	s.Rows, s.Given = c.replica.rows, c.inputs.newest
	return s
}

// Join moves the handshake on, and reports whether there is a View. After
// that, call Update instead.
func (c *Client) Join(now time.Duration) (bool, error) {
	c.receive(now)
	joined := c.replica.newest != 0 && (c.err == nil || errors.Is(c.err, model.ErrEnded))
	if joined {
		c.fail(c.viewer.showNewest(c))
	}
	c.flush()
	if joined {
		return true, nil
	}
	return false, c.err
}

// Update advances the session to now with the player's input, which it may
// change, and rebuilds the View. An error is final.
func (c *Client) Update(now time.Duration, input state.Ref) error {
	c.View().EndTick()
	elapsed := max(now-c.now, 0)
	c.receive(now)
	if c.err == nil {
		c.inputs.give(c, input, elapsed)
		c.fail(c.predictor.advance(c))
	}
	if c.err == nil {
		c.inputs.send(c)
		c.fail(c.viewer.show(c, elapsed))
	} else if !c.viewer.final {
		// Nothing more will come, so the View gets all that there is.
		c.viewer.final = true
		c.events.conclude(c)
		if _, orderly := errors.AsType[*model.Goodbye](c.err); orderly {
			c.fail(c.viewer.showNewest(c))
		}
	}
	c.flush()
	return c.err
}

// Close leaves the match.
func (c *Client) Close() {
	if c.err == nil && c.conn != nil {
		c.conn.Push(c.now)
	}
	c.fail(fmt.Errorf("%w: this session was closed", transport.ErrClosed))
	c.flush()
}

// startAfresh drops what rests on the ticks that the client had run ahead to.
func (c *Client) startAfresh() {
	c.predictor.head, c.predictor.base, c.predictor.stalled = 0, 0, 0
	c.commands.hasten()
	c.events.hasten(c.replica.newest)
	c.viewer.wait, c.viewer.lost = delay{sorted: c.viewer.wait.sorted[:0]}, true
}

func (c *Client) fail(err error) {
	if err != nil && c.err == nil {
		c.err = err
		c.cfg.Endpoint.Disconnect(c.peer)
	}
}

func (c *Client) receive(now time.Duration) {
	c.now = max(c.now, now)
	c.viewer.heard = false
	if c.err != nil {
		return
	}
	for _, e := range c.cfg.Endpoint.Poll(c.now) {
		switch {
		case c.err != nil:
		case e.Kind == transport.Opened:
			c.peer, c.conn = e.Peer, conn.New(c.cfg.Endpoint, e.Peer, (*clientHandler)(c), upstream, downstream, c.now)
			w := c.message(msgHello)
			c.cfg.Hello.Write(w, c.cfg.Rules)
			c.fail(c.conn.Send(w.Bytes()))
		case e.Kind == transport.Closed:
			c.fail(e.Err)
		default:
			err := c.conn.Receive(e.Data, e.At)
			if _, orderly := errors.AsType[*model.Goodbye](err); err != nil && !orderly {
				err = fmt.Errorf("%w by the server: %w", model.ErrProtocol, err)
			}
			c.fail(err)
		}
	}
	if c.conn != nil && c.now-c.conn.LastHeard() > model.Timeout {
		c.fail(fmt.Errorf("%w: nothing came from the server for %v", transport.ErrTimedOut, model.Timeout))
	}
}

func (c *Client) flush() {
	if c.conn != nil && c.err == nil {
		c.conn.Unpaced = !c.on(sametick.AdaptRate)
		c.conn.Flush(c.now)
	}
	c.cfg.Endpoint.Flush(c.now)
}

func (c *Client) message(kind uint64) *wire.Writer {
	c.out.Reset()
	c.out.Bits(kind, 8)
	return &c.out
}

// sendCommand serves Commands.Send.
func (c *Client) sendCommand(field *state.Field, value state.Ref) error {
	if c.err != nil {
		return c.err
	}
	q, l := &c.commands, field.Layout
	if err := l.PackCommand(q.scratch[field.Index], value); err != nil {
		return err
	}
	tick := max(c.inputs.newest, c.replica.newest) + 1
	w := c.message(msgCommand)
	w.Uint(uint64(field.Index))
	w.Bits(tick, tickBits)
	w.Bits(0, uint(-w.Len()&7))
	start := w.Len() / 8
	l.WriteDelta(w, q.scratch[field.Index], l.Zero())
	message := w.Bytes()
	switch {
	case len(message) > upstream.Message:
		return fmt.Errorf("%s: a command of %d bytes is past the limit of %d", field.Name, len(message), upstream.Message)
	case !q.hasRoom(len(message) - start):
		return fmt.Errorf("%w: %d of them still wait for the host", model.ErrRateLimited, len(q.list))
	case !q.allow(field.Index, c.now):
		return fmt.Errorf("%w: %s takes %v a second", model.ErrRateLimited, field.Name, field.Rate)
	}
	if err := c.conn.Send(message); err != nil {
		return err
	}
	q.push(tick, field.Index, message[start:])
	return nil
}
