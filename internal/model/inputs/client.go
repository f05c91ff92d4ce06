package inputs

import (
	"cmp"
	"errors"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/glide"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Client is a session's side of an input model.
type Client struct {
	*session.Client
	timing timing
	// These two are from the welcome.
	window uint64
	meshed bool

	script   script
	playback playback
	heard    hearsay
	// revised says that the script or the hearsay has grown since the frames were checked.
	revised bool

	timeline    timeline
	events      eventQueue
	corrections glide.Corrections
	inquiry     inquiry

	giver  giver
	cursor cursor
	mesh   mesh
	sync   timeSync
	playhead

	Foul Foul
}

// NewClient starts on a session's Terms.
func NewClient(s *session.Client) *Client {
	plan := s.Config.Rules.Plan
	c := &Client{
		Client: s, timing: newTiming(s.TickRate()), script: script{plan: plan}, heard: hearsay{},
		corrections: glide.New(plan), cursor: cursor{conn: s.Conn, open: true},
	}
	c.timeline, c.events, c.giver = newTimeline(s), newEventQueue(plan, c.timing), newGiver(c)
	c.playhead = newPlayhead(c.timing)
	s.Conn.Terse, s.Conn.Timed = true, c.sync.timed
	return c
}

func (c *Client) spectating() bool { return len(c.Players()) == 0 }

// guesses reports that the client runs ahead of the inputs that it has.
func (c *Client) guesses() bool { return c.Model() == sametick.Rollback && !c.spectating() }

// Delivered implements session.Side.
func (c *Client) Delivered(tag uint64) { c.cursor.delivered(tag) }

// Arrived implements session.Side.
func (c *Client) Arrived(data []byte, at time.Duration) error {
	if len(c.timeline.frames) == 0 {
		return c.readWelcome(data, at)
	}
	c.playback.update(data, &c.script)
	return c.readMark(at, true)
}

// Told implements session.Side.
func (c *Client) Told(kind uint64, r *wire.Reader) error {
	switch kind {
	case msgTape:
		if !c.playback.message(r, &c.script) {
			return c.playback.Err()
		}
		return c.readMark(c.Now, false)
	case msgParcel:
		return c.inquiry.hear(r)
	}
	return session.OutOfPlace(kind)
}

// readMark takes what follows the entries. A fresh one cannot have waited long on the way.
func (c *Client) readMark(at time.Duration, fresh bool) error {
	r, s, closed := &c.playback.Reader, &c.script, c.playback.tick
	chain := r.Bits(chainBits)
	for _, p := range s.cast {
		newest := closed
		if c.meshed || c.Model() == sametick.Rollback {
			newest += uint64(r.Within(r.Uint(), int(c.timing.lead())+1))
		}
		p.told.newest = max(p.told.newest, newest)
	}
	if !r.OK() {
		return r.Err()
	}
	c.sync.anchor(s.clock, c.timing.Start(closed), at, fresh)
	if closed > s.closed {
		c.noteClosed(at)
		c.inquiry.expect(closed, chain)
	}
	s.closed, c.revised = closed, true
	c.Counts.Snapshots++
	return nil
}

// Ready implements session.Side.
func (c *Client) Ready() bool {
	if c.Err != nil && !errors.Is(c.Err, model.ErrEnded) {
		return false
	}
	t := &c.timeline
	c.catchUp()
	// A newcomer's first View has the tick on which they join.
	if t.final <= t.joined && c.Config.Hello.Return == nil || t.final < c.script.closed && !t.head().Ended {
		return false
	}
	c.play = c.timing.Start(t.final)
	c.Fail(c.View().CopyFrom(t.head().World.World))
	return true
}

// Play implements session.Side.
func (c *Client) Play(inputs []state.Ref, elapsed time.Duration) {
	c.giver.take(c, inputs)
	c.mesh.poll(c)
	c.inquiry.tend(c)
	c.advance(elapsed)
	c.send()
	c.show(elapsed)
}

// Rest implements session.Side. The match goes on without the players' inputs,
// and the client keeps up with it, so that play resumes at the present.
func (c *Client) Rest() {
	c.giver.rest()
	c.mesh.poll(c)
	c.catchUp()
	c.send()
}

// catchUp runs closed ticks while there is no frame to show.
func (c *Client) catchUp() {
	c.inquiry.tend(c)
	c.Fail(c.timeline.advance(c, c.script.closed, false))
	c.Fail(c.events.Hold())
	c.started = false
}

// Conclude implements session.Side.
func (c *Client) Conclude() {
	t := &c.timeline
	c.mesh.close()
	if c.Dismissed() {
		c.finish()
		c.Fail(c.View().CopyFrom(t.at(t.final).World.World))
	}
	c.inquiry.conclude(c)
	c.events.conclude()
	c.events.Show(c.Client, state.Exact)
}

// finish drops the guesses, and runs every tick that is closed.
func (c *Client) finish() {
	t := &c.timeline
	t.rewind(t.final)
	// That may be far off, after an outage. advance bounds it.
	for t.advance(c, c.script.closed, false) == nil && t.final < c.script.closed && !t.head().Ended {
		c.Fail(c.events.Hold())
	}
}

// Yield implements session.Side.
func (c *Client) Yield() (received uint64, final *state.World, last state.Player) {
	t := &c.timeline
	c.mesh.close()
	c.finish()
	c.events.conclude()
	c.events.Show(c.Client, state.Exact)
	if last = c.script.highest; len(c.script.parts) > 0 {
		last = max(last, c.script.parts[len(c.script.parts)-1].player)
	}
	return t.shown, t.at(t.final).World.World, last
}

// Leave implements session.Side.
func (c *Client) Leave() {
	switch c.mesh.close(); {
	case c.Err != nil || c.spectating():
	case c.Sealed():
		c.giver.sealer.leave(&c.giver)
	default:
		c.giver.flushCommands()
		_ = c.cursor.hand(&c.Out, &c.giver.tape, c.giver.newest, &c.giver.mark) // there is no other chance
	}
}

// Command implements session.Side.
func (c *Client) Command(local, field int, data []byte) error {
	c.giver.waiting = append(c.giver.waiting, waitingCommand{local, note{kind: noteCommand, field: field, data: string(data)}})
	return nil
}

// Complete implements session.Side.
func (c *Client) Complete(s session.ClientStats) session.ClientStats {
	if len(c.timeline.frames) == 0 {
		return s
	}
	s.Given, s.Included, s.Showing = c.giver.newest, c.included, c.play
	s.Ticks, s.Stalls = int64(c.played/c.timing.Tick), int64((c.stalled+c.timing.Tick/2)/c.timing.Tick)
	s.WaitingFor = c.script.clock.late
	s.InputDelay = c.timing.Start(model.Minus(s.Given, s.Included))
	return s
}

// send sends what is due to the host and the peers.
func (c *Client) send() {
	g := &c.giver
	switch s := g.sealer; {
	case c.Err != nil:
		g.tape.trim(g.tape.end())
	case s != nil:
		s.open(g, c.script.locked)
		c.Fail(c.serve(&c.cursor, &g.tape, s.sealed))
		g.tape.trim(c.cursor.needs())
		s.direct.trim(c.mesh.send(c, &s.direct, 0))
	default:
		c.Fail(c.serve(&c.cursor, &g.tape, g.newest))
		told := cmp.Or(c.Foul.twin, g)
		g.tape.trim(min(c.cursor.needs(), c.mesh.send(c, &told.tape, told.newest)))
	}
}

// show rebuilds the View.
func (c *Client) show(elapsed time.Duration) {
	t, view := &c.timeline, c.View()
	if t.head().Tick < c.included {
		c.events.Show(c.Client, state.Exact) // it is catching up after a desync, and the View waits for it
		return
	}
	to := t.head()
	from, share := to, 1.0
	if to.Tick > t.frames[0].Tick && to.Tick == c.timing.At(c.play) && c.On(sametick.Interpolate) {
		from, share = t.at(to.Tick-1), float64(c.play%c.timing.Tick)/float64(c.timing.Tick)
	}
	c.Fail(view.ShowLeading(from.World.World, to.World.World, share))
	c.corrections.Fade(elapsed)
	c.corrections.ShiftAll(view)
	c.included = to.Tick
	c.events.Show(c.Client, state.Exact)
}
