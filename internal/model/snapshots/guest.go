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

// linger is how long a host waits for a goodbye to be acknowledged, once that
// is all there is to wait for. Clients get up to model.Timeout for a backlog.
const linger = 2 * time.Second

// guest is one client as its host knows it.
type guest struct {
	host *Host
	peer transport.Peer
	conn *conn.Conn // nil once closed
	// since is when the connection opened, and later when it was dismissed.
	since time.Duration

	hello     *model.Hello
	admission *admission
	seat      state.Seat
	seated    bool
	leaving   sametick.LeaveReason // set once there is no way back
	cause     error

	off      sametick.Techniques
	inputs   inputBuffer
	commands commandQueue
	feed
}

func (h *Host) open(peer transport.Peer) {
	g := &guest{host: h, peer: peer, since: h.now}
	g.conn = conn.New(h.cfg.Endpoint, peer, g, downstream, upstream, h.now)
	h.guests, h.byPeer[peer] = append(h.guests, g), g
	if h.ended {
		g.dismiss(sametick.MatchEnded, &model.Goodbye{Reason: model.ErrEnded})
	}
}

func (g *guest) playing() bool { return g.seated && g.leaving == 0 }

// lose notes that the connection is gone.
func (g *guest) lose(cause error) {
	if g.leaving == 0 {
		g.leaving, g.cause = sametick.Quit, cause
		if errors.Is(cause, transport.ErrTimedOut) {
			g.leaving = sametick.TimedOut
		}
	}
	g.conn = nil
	delete(g.host.byPeer, g.peer)
}

// dismiss says goodbye, after whatever else the client is owed.
func (g *guest) dismiss(reason sametick.LeaveReason, goodbye *model.Goodbye) {
	if g.leaving != 0 {
		return
	}
	owed := g.playing()
	g.leaving, g.cause, g.since = reason, goodbye, g.host.now
	if !g.seated {
		g.host.cfg.Log.Info("player refused", "reason", goodbye)
	}
	if owed {
		g.flushNews()
	}
	w := g.host.message(msgGoodbye)
	goodbye.Write(w)
	g.send(w)
}

func (h *Host) message(kind uint64) *wire.Writer {
	h.out.Reset()
	h.out.Bits(kind, 8)
	return &h.out
}

func (g *guest) send(message *wire.Writer) { g.checkSent(g.conn.Send(message.Bytes())) }

// checkSent drops a client whose reliable data is past its limits. There is no
// room for a goodbye behind that, so the client learns only of the close.
func (g *guest) checkSent(err error) {
	if err != nil && g.leaving == 0 {
		g.leaving, g.cause, g.since = sametick.TooSlow, fmt.Errorf("%w: %w", model.ErrTooSlow, err), g.host.now-model.Timeout
	}
}

// tend sends and closes as is due, and reports whether g can be forgotten.
func (g *guest) tend() bool {
	now := g.host.now
	if g.conn != nil {
		quiet, waited := now-g.conn.LastHeard(), now-g.since
		switch {
		case g.leaving == 0 && (max(quiet, g.conn.Unanswered(now)) > model.Timeout || g.hello == nil && waited > model.Timeout),
			g.leaving != 0 && (g.conn.Drained() || min(quiet, waited) > linger || waited >= model.Timeout):
			g.host.cfg.Endpoint.Disconnect(g.peer)
			g.lose(transport.ErrTimedOut)
		default:
			g.conn.Flush(now)
		}
	}
	return g.conn == nil && !g.seated && (g.admission == nil || g.admission.spent || g.host.ended)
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
	if g.inputs.read(&r, g.host.world.Tick+1, at, g.host.now-at) {
		g.commands.hasten()
	}
	return r.Err()
}

// Delivered implements conn.Handler.
func (g *guest) Delivered(tick uint64) {
	if !g.playing() {
		return
	}
	// Ticks pass while a large snapshot is on its way, but none is sent, so
	// its entry is still there.
	if e := g.history.entry(tick); e.tick == tick {
		e.received, g.acked = true, max(g.acked, tick)
	}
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
