package session

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// Side is a model's part of a Client. It reports failures to Client.Fail.
type Side interface {
	// Arrived and Delivered are conn.Handler's Update and Delivered.
	Arrived(data []byte, at time.Duration) error
	Delivered(tag uint64)
	// Told takes a reliable message of the model's own.
	Told(kind uint64, r *wire.Reader) error

	// Ready builds the first View if it can, and reports whether it did.
	Ready() bool
	// Play takes a frame's input for each player, sends what is due, and builds the View.
	Play(inputs []state.Ref, elapsed time.Duration)
	// Rest stands in for Play while the game does not call Update. It leaves the View alone.
	Rest()
	// Conclude gives the View all that there is, as the session is over.
	Conclude()
	// Yield gives Client.Show all events that have come, cancels the predictions, and frees what
	// the model has opened, as the host is lost. It leaves the View alone. It returns a tick up to which all reliable
	// events have come. A model that mirrors also returns its last final tick, and the highest player so far.
	Yield() (received uint64, final *state.World, last state.Player)
	// Leave queues what has yet to be sent, and frees whatever the model has opened.
	Leave()

	// Command sends one, by the index of its player and its field.
	Command(local, field int, data []byte) error
	// Complete adds the model's own figures.
	Complete(s ClientStats) ClientStats
}

// Client is the session of one machine's players, or of a spectator.
type Client struct {
	Config ClientConfig
	Conn   *conn.Conn // nil until the first link opens
	Terms  Terms      // zero until the host has admitted the client
	Now    time.Duration
	Err    error
	Counts ClientStats
	Out    wire.Writer // scratch
	// Desync is the last that has been explained, or nil.
	Desync *model.Desync
	// Unpaused, if a model sets it, is called as the match goes on after standing still.
	Unpaused func()
	// WasRemoved is the present side's answer to the View's WasRemoved, which outlives a migration.
	WasRemoved func(table int, id state.ID) bool

	open       func(*Client) (Side, error)
	side       Side
	view       *model.World
	line       line
	lastUpdate time.Duration
	inputs     [sametick.MaxLocal]state.Ref
	idle       bool // no Update is taking what arrives
	concluded  bool
	welcomed   bool // the first update has come
	joinSize   int
	results    []state.Result
	outbox     outbox
	reader     wire.Reader

	// ready says that the side has built a View, and joined that any side has.
	ready, joined bool
	joinConfirmed bool
	away          bool
	pausedFor     state.Player
	gate          gate
	heir          heir
	hostTimeout   time.Duration // of the last host that gave one
	past          ClientStats   // under earlier hosts

	mailboxFull       bool // as the host was last told
	envelope          model.Envelope
	arriving, arrived model.Mailbox
}

// NewClient starts a session. It calls open once it knows its Terms.
func NewClient(cfg ClientConfig, open func(*Client) (Side, error)) (*Client, error) {
	if err := cmp.Or(cfg.Hello.Validate(), cfg.Limits.Check(), checkInputDelay(cfg.InputDelay)); err != nil {
		return nil, err
	}
	c := &Client{Config: cfg, open: open, view: cfg.Rules.NewWorld(state.Viewing), line: line{link: cfg.Dial()}}
	c.view.Send = c.sendCommand
	return c, nil
}

// View is the World to show.
func (c *Client) View() *state.World { return c.view.World }

// Players are the session's own, once the host has seated them.
func (c *Client) Players() []state.Player { return c.Terms.Players }

// Player is the first of them, or zero.
func (c *Client) Player() state.Player {
	if len(c.Terms.Players) == 0 {
		return 0
	}
	return c.Terms.Players[0]
}

// Model is the match's, once the host has admitted the client.
func (c *Client) Model() sametick.Model { return c.Terms.Model }

// TickRate is the match's, likewise.
func (c *Client) TickRate() int { return c.Terms.TickRate }

// Results are those of a match that has ended.
func (c *Client) Results() []state.Result { return c.results }

// LastDesync returns Desync, for those who have the Client as an interface.
func (c *Client) LastDesync() *model.Desync { return c.Desync }

// SetOff replaces the set of techniques that are switched off.
func (c *Client) SetOff(off sametick.Techniques) { c.Config.Off = off }

// On reports whether a technique is in use.
func (c *Client) On(t sametick.Techniques) bool { return c.Config.Off&t == 0 }

// SetInputDelay replaces the config's.
func (c *Client) SetInputDelay(d time.Duration) error {
	err := checkInputDelay(d)
	if err == nil {
		c.Config.InputDelay = d
	}
	return err
}

// Join moves the handshake on, and reports whether there is a View. After
// that, call Update instead.
func (c *Client) Join(now time.Duration) (bool, error) {
	c.receive(now)
	// A seat that the heirs lack might go to someone else.
	c.joined = c.welcomed && (c.Terms.HostTimeout == 0 || c.joinConfirmed || c.Err != nil) && c.side.Ready()
	c.ready = c.joined
	if c.flush(); c.joined {
		return true, nil
	}
	return false, c.Err
}

// Progress gives how many bytes of the first state have come, and how many it
// has, or zeros while that is not known.
func (c *Client) Progress() (done, total int) {
	if c.side != nil && !c.welcomed {
		done, total = c.Conn.Incoming()
		c.joinSize = max(c.joinSize, total)
		return done, total
	}
	return c.joinSize, c.joinSize
}

// Update advances the session to now with an input for each player, which it may
// change, and rebuilds the View. An error is final.
func (c *Client) Update(now time.Duration, inputs ...state.Ref) error {
	c.View().EndTick()
	c.idle = false
	c.receive(now)
	elapsed := c.Now - c.lastUpdate
	c.lastUpdate, c.arriving, c.arrived = c.Now, c.arrived, c.arriving
	c.arriving.Clear()
	switch {
	case c.Err != nil || !c.welcomed:
	case !c.ready:
		if c.ready = c.side.Ready(); c.ready {
			c.sendRecalled()
		}
	case c.Resting():
		c.side.Rest()
	default:
		c.side.Play(c.inputs[:copy(c.inputs[:], inputs)], elapsed) // the caller's slice would escape
	}
	if c.Err != nil && !c.concluded {
		c.conclude()
	}
	c.gate.pass(c)
	c.showCommands()
	c.flush()
	return c.Err
}

// conclude settles all that is open. A goodbye comes only once what went before it is confirmed.
func (c *Client) conclude() {
	c.concluded = true
	if c.welcomed {
		c.side.Conclude()
	}
	if c.Dismissed() {
		c.gate.confirmed = math.MaxUint64
		c.outbox.confirmAll()
	} else {
		c.gate.cut(math.MaxUint64, len(c.gate.waiting))
	}
	c.gate.abandonOrphans()
}

// Idle keeps the session alive while the game does not call Update. It leaves
// the View and Messages alone, and keeps what is reliable for the next Update.
func (c *Client) Idle(now time.Duration) {
	c.idle = true
	if c.receive(now); c.Err == nil && c.welcomed {
		c.side.Rest()
	}
	c.flush()
}

// SetLimits asks the host to keep to l.
func (c *Client) SetLimits(l Limits) error {
	if err := cmp.Or(l.Check(), c.Err); err != nil {
		return err
	}
	if c.Config.Limits = l; c.Conn == nil {
		return nil
	}
	w := c.Message(msgLimits)
	w.Wide(uint64(min(l.Updates, state.MaxTickRate)))
	w.Wide(uint64(min(l.Bits/8, maxRequestedRate)))
	return c.Conn.Send(w.Bytes())
}

// Close leaves the match.
func (c *Client) Close() {
	if c.welcomed {
		c.side.Leave()
	}
	if c.Err == nil && c.Conn != nil {
		c.Conn.Push(c.Now)
	}
	c.Fail(fmt.Errorf("%w: this session was closed", transport.ErrClosed))
	c.flush()
}

// Fail ends the session, unless err is nil or it has ended already.
func (c *Client) Fail(err error) {
	if c.Err == nil {
		c.Err = err
	}
}

// Dismissed reports that the session has ended with the host's goodbye, and not by a fault or a silence.
func (c *Client) Dismissed() bool {
	_, ok := errors.AsType[*model.Goodbye](c.Err)
	return ok
}

func (c *Client) receive(now time.Duration) {
	if c.Now = max(c.Now, now); c.Err == nil {
		c.poll()
	}
}

// Message starts a reliable message in the client's scratch.
func (c *Client) Message(kind uint64) *wire.Writer { return startMessage(&c.Out, kind) }
