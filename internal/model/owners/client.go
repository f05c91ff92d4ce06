package owners

import (
	"cmp"
	"errors"
	"time"

	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/glide"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Client is a session's side of owners.
type Client struct {
	*session.Client
	roster // open once the welcome has come

	constants state.Record
	seat      state.Seat
	last      state.Player // the highest so far
	pad       model.Pad
	input     state.Record
	commands  queue // for the next Step
	// held are the commands given while the player's rows are on their way back.
	held          queue
	returning     bool
	commandValues []state.Record // scratch, by Commands field

	// deciding is false from when the client gives up its rows, or has them
	// seized, until it has told the host that it is ready.
	deciding, seized bool
	term             uint64
	deeds            wire.Writer
	claims           uint64
	offered          []state.ID // the posts that Step may take
	sealing

	newsTick, received uint64
	events             eventQueue
	clock              clock
	playedAt           time.Duration
	stepped            uint64 // the newest tick that has been run
	counted            uint64 // the last of those in which the player had their rows
	outlet             outlet
	inlet              inlet
	mesh               mesh
	corrections        glide.Corrections
	before, after      []state.Record // scratch, by table: a row as shown, on each side of a correction
}

// NewClient starts on a session's Terms.
func NewClient(s *session.Client) *Client {
	plan := s.Config.Rules.Plan
	c := &Client{
		Client: s, pad: model.NewPad(plan.Input), input: plan.Input.NewRecord(), commandValues: model.NewRecords(plan.Commands),
		events: newEventQueue(plan), corrections: glide.New(plan),
		before: model.NewRecords(plan.Tables), after: model.NewRecords(plan.Tables),
	}
	s.Unpaused = c.clock.reset
	return c
}

// Arrived implements session.Side.
func (c *Client) Arrived(data []byte, at time.Duration) (err error) {
	if c.world == nil {
		r := wire.NewReader(data)
		if err = c.readWelcome(&r); err != nil {
			return err
		}
	} else {
		rows, err := c.inlet.read(&c.roster, data, c.inlet.tick)
		if c.Counts.Rows += int64(rows); err != nil {
			return err
		}
	}
	c.Counts.Snapshots++
	c.clock.heard(c.timing.Start(c.inlet.tick), at)
	return nil
}

// Delivered implements session.Side.
func (c *Client) Delivered(tag uint64) { c.outlet.delivered(tag) }

// Told implements session.Side.
func (c *Client) Told(kind uint64, r *wire.Reader) error {
	if kind != msgNews {
		return session.OutOfPlace(kind)
	}
	complete := r.Bool()
	err := c.readNews(r)
	if c.received = c.newsTick; !complete {
		c.received--
	}
	return err
}

// Ready implements session.Side.
func (c *Client) Ready() bool {
	if c.Err != nil && !errors.Is(c.Err, model.ErrEnded) {
		return false
	}
	view := c.View()
	view.TickRate, view.Seed, c.playedAt = c.TickRate(), c.world.Seed, c.Now
	c.Fail(cmp.Or(view.Plan.Const.Unpack(view.Root(), c.constants, state.Exact), view.Freeze(), c.showStill()))
	return true
}

// Play implements session.Side.
func (c *Client) Play(inputs []state.Ref, elapsed time.Duration) {
	c.pad.Take(inputs[0])
	if c.playedAt = c.Now; c.seized {
		w := c.Message(msgReady)
		w.Wide(c.term)
		c.tell(w)
		c.deciding, c.seized, c.returning = true, false, true
	}
	c.mesh.poll(c)
	if c.Fail(c.inlet.drain(&c.roster, c.hearHost)); c.Err == nil {
		c.Fail(c.advance(elapsed))
	}
	if c.Err == nil {
		c.send()
		c.Fail(c.show(elapsed))
		c.events.Show(c.Client, state.Coarse)
	}
}

// Rest implements session.Side. The host decides for a player who is not playing.
func (c *Client) Rest() {
	if c.Suspended() || !c.Resting() && c.Now-c.playedAt > maxCatchUp {
		c.giveUp()
		c.pad.Forget()
	}
	c.mesh.poll(c)
	c.mesh.send(c)
	c.Fail(cmp.Or(c.inlet.drain(&c.roster, c.hearHost), c.events.Hold()))
}

// Conclude implements session.Side.
func (c *Client) Conclude() {
	c.mesh.close()
	c.events.cancelAfter(0, 0)
	c.events.Show(c.Client, state.Coarse)
	if c.Dismissed() {
		_ = c.showStill() // the session has its error already
	}
}

// Yield implements session.Side.
func (c *Client) Yield() (received uint64, _ *state.World, _ state.Player) {
	c.mesh.close()
	// The next host knows an event by the tick on which it reached the last.
	c.events.cancelAfter(0, c.timing.Ticks(c.Conn.RTT()/2))
	c.events.Show(c.Client, state.Coarse)
	return c.received, nil, 0
}

// Leave implements session.Side.
func (c *Client) Leave() {
	if c.mesh.close(); c.Err == nil {
		c.giveUp()
		c.releaseCommands()
	}
}

// Command implements session.Side. It enters the next Step here, and the next on the host.
func (c *Client) Command(_, field int, data []byte) error {
	if c.returning { // neither the host's Step nor this one would have the rows
		c.held.push(field, data)
		return nil
	}
	w := c.Message(msgCommand)
	w.Bits(uint64(field), 8)
	wire.Raw(w, data)
	c.Conn.Count(meter.Command, field, w.Len(), true)
	err := c.Conn.Send(w.Bytes())
	if err == nil && c.deciding {
		c.commands.push(field, data)
	}
	return err
}

func (c *Client) releaseCommands() {
	c.returning = false
	c.held.take(func(field int, data []byte) bool {
		c.Fail(c.Command(0, field, data))
		return true
	})
}

// Complete implements session.Side.
func (c *Client) Complete(s session.ClientStats) session.ClientStats {
	s.Given, s.Included = c.stepped, c.counted
	return s
}

func (c *Client) tell(message *wire.Writer) {
	if err := c.Conn.Send(message.Bytes()); err != nil {
		c.Fail(model.Because(model.ErrTooSlow, "%v", err))
	}
}

// send sends the rows that are simulated here to the host and to the peers.
func (c *Client) send() {
	d := dispatch{now: c.Now, interval: interval(c.timing, c.Conn.RTT()), force: c.Conn.Queued() > 0}
	if !c.Conn.Reached(c.sealMark) {
		d.seals = c.seals
	}
	_, err := c.outlet.send(&c.roster, c.Conn, c, &d)
	c.Fail(err)
	c.mesh.send(c)
}

// choose implements chooser, for the host.
func (c *Client) choose(r *row) *version {
	if r.id == 0 || !c.simulates(r) {
		return nil
	}
	return &r.private
}

func (c *Client) hearHost(r *row, s sample) error { return c.hear(r, s, true) }

// hear takes a row's value from an update.
func (c *Client) hear(r *row, s sample, trusted bool) error {
	if r == c.globals {
		r.value.Set(s.Record)
		r.stale = true
		return nil
	}
	r.jumps, r.fresh = s.jumps, false
	return r.adopt(s.Record, state.Hosted, trusted, c.last)
}
