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

// linger is how long a host waits for a goodbye to be acknowledged, once that
// is all there is to wait for. Clients get up to model.Timeout for a backlog.
const linger = 2 * time.Second

// guest is one client as its host knows it. It outlives the transport's connections.
type guest struct {
	host   *Host
	tended time.Duration  // the last tick on which it was sent a snapshot and needed nothing else
	peer   transport.Peer // while conn is attached
	conn   *conn.Conn
	// since is when the client came, and later when it was dismissed.
	since time.Duration

	secret  model.Secret
	attempt uint64 // of the last resume
	resumes int

	hello     *model.Hello
	admission *admission
	seat      state.Seat
	seated    bool
	leaving   sametick.LeaveReason // set once there is no way back
	cause     error
	goodbye   *model.Goodbye
	said      bool // the goodbye is in the stream
	told      bool // the client has said that it is gone
	closed    bool // nothing more will be sent

	off      sametick.Techniques
	interval uint64 // the fewest ticks between snapshots, as the client asked
	inputs   inputBuffer
	commands commandQueue
	movement movement
	handicap
	feed
	postage
}

func (g *guest) playing() bool { return g.seated && g.leaving == 0 }

func (g *guest) receive(e transport.Event) {
	switch {
	case !conn.IsControl(e.Data):
		if err := g.conn.Receive(e.Data, e.At); err != nil {
			g.dismiss(sametick.Misbehaved, model.Because(model.ErrProtocol, "%v", err))
		}
	case e.Data[0] == model.ControlQuit:
		g.told = true
		g.abandon(sametick.Quit, transport.ErrClosed)
	}
}

// detach notes that the transport's connection is gone.
func (g *guest) detach() {
	if g.conn.Attached() {
		g.conn.Detach()
		g.host.byPeer.Set(g.peer, nil)
	}
}

// hangUp closes the transport's connection, if there is one.
func (g *guest) hangUp() {
	if g.conn.Attached() {
		g.host.cfg.Endpoint.Disconnect(g.peer)
		g.detach()
	}
}

// abandon ends the visit with no more said.
func (g *guest) abandon(reason sametick.LeaveReason, cause error) {
	if g.leaving == 0 {
		g.leaving, g.cause = reason, cause
	}
	g.closed = true
	g.hangUp()
}

// drop is dismiss for a client whose stream cannot be waited for.
func (g *guest) drop(reason sametick.LeaveReason, goodbye *model.Goodbye) {
	if g.goodbye = cmp.Or(g.goodbye, goodbye); g.conn.Attached() {
		g.host.turnAway(g.peer, g.goodbye)
		g.detach()
	}
	g.abandon(reason, goodbye)
}

// dismiss says goodbye, after whatever else the client is owed.
func (g *guest) dismiss(reason sametick.LeaveReason, goodbye *model.Goodbye) {
	if g.leaving != 0 {
		return
	}
	owed := g.playing()
	g.leaving, g.cause, g.goodbye, g.since = reason, goodbye, goodbye, g.host.now
	if !g.seated {
		g.host.cfg.Log.Info("player refused", "reason", goodbye.Error())
	}
	if owed {
		g.flushNews()
	}
	if reason == sametick.Misbehaved || g.conn.QueuedOnChannels() == 0 {
		g.sayGoodbye()
	}
}

// sayGoodbye waits for the channels, as a client reads nothing after it.
func (g *guest) sayGoodbye() {
	w := g.host.message(msgGoodbye)
	g.goodbye.Write(w)
	g.send(w)
	g.said = true
}

func (h *Host) message(kind uint64) *wire.Writer {
	h.out.Reset()
	h.out.Bits(kind, 8)
	return &h.out
}

func (g *guest) send(message *wire.Writer) { g.checkSent(g.conn.Send(message.Bytes())) }

// checkSent has a client dropped whose reliable data is past its limits.
func (g *guest) checkSent(err error) {
	if err != nil && g.leaving == 0 {
		g.goodbye = model.Because(model.ErrTooSlow, "%v", err)
		g.leaving, g.cause, g.since = sametick.TooSlow, g.goodbye, g.host.now-model.Timeout
	}
}

// tend sends and closes as is due, and reports whether g has been forgotten.
func (g *guest) tend() bool {
	h := g.host
	if g.tended == h.now && g.playing() {
		return false
	}
	silence, waited := g.conn.Silence(h.now), h.now-g.since
	patience, longest := linger, model.Timeout
	if g.goodbye != nil && errors.Is(g.goodbye, model.ErrEnded) && g.secret != (model.Secret{}) {
		patience, longest = h.cfg.ResumeWindow, h.cfg.ResumeWindow // the results are worth a resume
	}
	if g.goodbye != nil && !g.said && !g.closed && g.leaving != sametick.TooSlow && (g.conn.QueuedOnChannels() == 0 || waited > longest/2) {
		g.sayGoodbye()
	}
	switch {
	case g.closed:
	case g.said && g.conn.Drained():
		g.told = true
		g.abandon(g.leaving, g.cause)
	case g.leaving != 0 && (min(silence, waited) > patience || waited >= longest):
		g.drop(g.leaving, g.goodbye)
	case silence > h.cfg.ResumeWindow && g.seated, g.leaving == 0 && !g.seated && (silence > model.Timeout || g.hello == nil && waited > model.Timeout):
		g.drop(sametick.TimedOut, model.Because(transport.ErrTimedOut, "the server heard nothing from this client for too long"))
	default:
		g.conn.Flush(h.now)
	}
	done := g.closed && !g.seated && (!g.admitting() || h.ended)
	if done {
		h.forget(g)
	}
	return done
}

// Message implements conn.Handler.
func (g *guest) Message(data []byte) error {
	r := wire.NewReader(data)
	switch kind := r.Bits(8); {
	case g.leaving != 0:
	case kind == msgHello && g.hello == nil:
		g.greet(&r)
	case kind == msgCommand && g.seated:
		return g.queueCommand(&r)
	case kind == msgMailbox && g.seated:
		g.full = r.Bool()
	case kind == msgLimits && g.hello != nil:
		updates, bytes := r.Within(r.Wide(), state.MaxTickRate), r.Within(r.Wide(), maxRequestedRate)
		if g.interval = 0; updates > 0 {
			g.interval = uint64((g.host.cfg.TickRate + updates - 1) / updates)
		}
		g.conn.Limit(bytes)
		return r.Err()
	default:
		return fmt.Errorf("a message of kind %d is out of place", kind)
	}
	return nil
}

// Update implements conn.Handler.
func (g *guest) Update(data []byte, at time.Duration) error {
	if !g.playing() {
		return nil
	}
	r := wire.NewReader(data)
	g.off = 0
	if r.Bool() {
		g.off = sametick.Techniques(r.Bits(techniqueBits))
	}
	if !g.host.cfg.Debug {
		g.off &^= sametick.SendDeltas | sametick.AdaptRate
	}
	g.conn.Unpaced = g.off&sametick.AdaptRate != 0
	newest, afresh := g.inputs.read(&r, g.host.world.Tick+1, at, g.host.now-at)
	if afresh {
		g.commands.hasten()
		g.movement.waiting, g.movement.received = g.movement.waiting[:0], 0
	}
	if g.host.format.claims {
		g.readClaims(&r, newest)
	}
	return r.Err()
}

func (g *guest) queueCommand(r *wire.Reader) error {
	h := g.host
	field := r.Within(r.Uint(), len(h.world.Commands)-1)
	tick := conn.Expand(r.Bits(tickBits), tickBits, h.world.Tick)
	value := r.Rest()
	if !r.OK() {
		return r.Err()
	}
	if !g.commands.hasRoom(len(value)) {
		return model.ErrRateLimited
	}
	if g.inputs.hold > 0 {
		tick = max(tick, h.world.Tick+1+g.inputs.hold)
	}
	g.commands.push(min(tick, h.world.Tick+h.timing.ticks(maxPrediction)), field, value)
	return nil
}

// runCommands hands Step the commands that are due. One that is over its rate
// waits, since a bad link can bunch up an honest client's. A player who has
// quit stays for one more tick, in which their last commands run.
func (g *guest) runCommands() {
	h, q := g.host, &g.commands
	quitting := g.leaving == sametick.Quit
	for len(q.list) > 0 && (g.leaving == 0 || quitting) {
		c := q.list[0]
		if c.tick > h.world.Tick && !quitting || !q.allow(c.field, h.now) {
			break
		}
		if err := q.run(h.world.World, g.seat.Player, h.last, c, 0); err != nil {
			g.dismiss(sametick.Misbehaved, model.Because(model.ErrProtocol, "a bad command: %v", err))
		}
		q.pop()
	}
	if quitting {
		q.list = nil
	}
}
