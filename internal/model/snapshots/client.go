package snapshots

import (
	"cmp"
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
	Rules *model.Rules
	Hello model.Hello
	// Dial starts an attempt to connect, without blocking. The session closes what it returns.
	Dial   func() transport.Link
	Limits Limits
	Off    sametick.Techniques
	Thrift model.Thrift
	// Shown, if set, hears of each row that a View shows late, and the match
	// time at which the row stands.
	Shown func(m state.Meta, row state.Ref, at time.Duration)
}

// Limits are the most that a client wants to be sent in a second. Zero is no limit.
type Limits struct{ Updates, Bits int }

// Check reports limits that cannot be asked for.
func (l Limits) Check() error {
	switch {
	case l.Updates < 0:
		return fmt.Errorf("an update rate of %d is negative", l.Updates)
	case l.Bits < 0 || l.Bits > 0 && l.Bits < 8*conn.MinRate:
		return fmt.Errorf("a bitrate of %d is too low; a session needs %d bits a second", l.Bits, 8*conn.MinRate)
	}
	return nil
}

// ClientStats are a session's counts so far, and its present delays.
type ClientStats struct {
	conn.Stats
	RTT, Jitter time.Duration
	Connected   bool // false while the host does not answer
	Resumes     int
	Queued      int // reliable bytes that the host has not acknowledged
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
	cfg             ClientConfig
	line            line
	conn            *conn.Conn // nil until the first link opens
	now, lastUpdate time.Duration
	idle            bool // no Update is taking what arrives
	err             error
	stats           ClientStats
	out             wire.Writer
	joinSize        int

	// The rest is set by the welcome.
	player    state.Player
	timing    timing
	format    *format
	replica   replica
	sound     bool   // its newest snapshot was read whole
	rebukes   uint64 // as that one counts them
	inputs    inputSender
	commands  commandQueue
	events    eventQueue
	predictor predictor
	viewer    viewer
	results   []state.Result

	maxMessage        int  // zero if the match carries none
	mailboxFull       bool // as the host was last told
	envelope          model.Envelope
	arriving, arrived model.Mailbox

	batches  uint64 // messages of news so far
	newsTick uint64 // of the last item in them
	// awaited is the oldest snapshot whose news is still to come, if any.
	awaited struct{ tick, batches uint64 }
}

// NewClient starts a session.
func NewClient(cfg ClientConfig) (*Client, error) {
	if err := cmp.Or(cfg.Hello.Validate(), cfg.Limits.Check()); err != nil {
		return nil, err
	}
	c := &Client{cfg: cfg, line: line{link: cfg.Dial()}}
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
		s.Connected, s.Queued = c.err == nil && connected(c.conn, c.now), c.conn.Queued()
	}
	s.Rows, s.Given = c.replica.rows, c.inputs.newest
	return s
}

// Join moves the handshake on, and reports whether there is a View. After
// that, call Update instead.
func (c *Client) Join(now time.Duration) (bool, error) {
	c.receive(now)
	joined := c.stats.Snapshots > 0 && c.err == nil || c.sound && errors.Is(c.err, model.ErrEnded)
	if joined {
		c.fail(c.viewer.showNewest(c))
	}
	c.flush()
	if joined {
		return true, nil
	}
	return false, c.err
}

// Progress gives how many bytes of the first state have come, and how many it
// has, or zeros while that is not known.
func (c *Client) Progress() (done, total int) {
	if c.conn != nil && c.player == 0 {
		done, total = c.conn.Incoming()
		c.joinSize = max(c.joinSize, total)
		return done, total
	}
	return c.joinSize, c.joinSize
}

// Update advances the session to now with the player's input, which it may
// change, and rebuilds the View. An error is final.
func (c *Client) Update(now time.Duration, input state.Ref) error {
	c.View().EndTick()
	c.idle = false
	c.receive(now)
	elapsed := c.now - c.lastUpdate
	c.lastUpdate, c.arriving, c.arrived = c.now, c.arrived, c.arriving
	c.arriving.Clear()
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
		if _, orderly := errors.AsType[*model.Goodbye](c.err); orderly && c.sound {
			c.fail(c.viewer.showNewest(c))
		}
	}
	c.flush()
	return c.err
}

// Idle keeps the session alive while the game does not call Update. It leaves
// the View and Messages alone, and keeps what is reliable for the next Update.
func (c *Client) Idle(now time.Duration) {
	c.idle = true
	if c.receive(now); c.err == nil && c.player != 0 {
		c.fail(c.events.hold(c.replica.newest))
		c.viewer.prune(c, before(c.replica.newest, c.timing.ticks(time.Second)))
	}
	c.flush()
}

// SetLimits asks the host to keep to l.
func (c *Client) SetLimits(l Limits) error {
	if err := cmp.Or(l.Check(), c.err); err != nil {
		return err
	}
	w := c.message(msgLimits)
	w.Wide(uint64(min(l.Updates, state.MaxTickRate)))
	w.Wide(uint64(min(l.Bits/8, maxRequestedRate)))
	return c.conn.Send(w.Bytes())
}

// Send queues a message.
func (c *Client) Send(m sametick.Message) error {
	if c.maxMessage == 0 {
		return model.ErrNoMessages
	}
	if err := cmp.Or(model.CheckMessage(m, c.maxMessage), c.err); err != nil {
		return err
	}
	m.From, m.Err = 0, nil // the host knows who sends
	c.envelope.Seal(m)
	defer c.envelope.Release()
	return c.envelope.Send(c.conn, c.now)
}

// Messages are those that the last Update brought.
func (c *Client) Messages() []sametick.Message { return c.arrived.Messages() }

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

func (c *Client) fail(err error) { c.err = cmp.Or(c.err, err) }

func (c *Client) receive(now time.Duration) {
	c.now = max(c.now, now)
	if c.viewer.heard = false; c.err == nil {
		c.poll()
	}
}

func (c *Client) message(kind uint64) *wire.Writer {
	c.out.Reset()
	c.out.Bits(kind, 8)
	return &c.out
}

// sendCommand serves Commands.Send.
func (c *Client) sendCommand(sender state.Player, field *state.Field, value state.Ref) error {
	if c.err != nil {
		return c.err
	}
	if sender != 0 && sender != c.player {
		return fmt.Errorf("player %d does not play on this session", sender)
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
