package session

import (
	"cmp"
	"errors"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

// linger is how long a host waits for a goodbye to be acknowledged, once that
// is all there is to wait for. Clients get up to model.Timeout for a backlog.
const linger = 2 * time.Second

// parting is how far the end of a guest's visit has got. It only moves forward, and may skip a step.
type parting uint8

const (
	staying parting = iota // or the goodbye has yet to be sent
	// goodbyeSent means that the goodbye is in the stream.
	goodbyeSent
	// hungUp means that nothing more will be sent. The client may not know.
	hungUp
	// clientKnows means the same, and the client has quit or has acknowledged the goodbye.
	clientKnows
)

// abandon ends the visit with no more said.
func (g *Guest) abandon(reason sametick.LeaveReason, cause error) {
	if g.Leaving == 0 {
		g.Leaving, g.cause = reason, cause
	}
	g.parting = max(g.parting, hungUp)
	g.hangUp()
}

// drop is Dismiss for a client whose stream cannot be waited for.
func (g *Guest) drop(reason sametick.LeaveReason, goodbye *model.Goodbye) {
	if g.goodbye = cmp.Or(g.goodbye, goodbye); g.Conn.Attached() {
		g.host.turnAway(g.peer, g.goodbye)
		g.detach()
	}
	g.abandon(reason, goodbye)
}

// Dismiss says goodbye, after whatever else the client is owed.
func (g *Guest) Dismiss(reason sametick.LeaveReason, goodbye *model.Goodbye) {
	if g.Leaving != 0 {
		return
	}
	owed := g.Playing()
	g.Leaving, g.cause, g.goodbye, g.since = reason, goodbye, goodbye, g.host.Now
	if !g.seated {
		g.host.Config.Log.Info("player refused", "reason", goodbye.Error())
	}
	if owed {
		g.Visitor.Part()
	}
	if reason == sametick.Misbehaved || g.Conn.QueuedOnChannels() == 0 && !g.host.Config.Migration.On {
		g.sayGoodbye()
	}
}

// sayGoodbye puts it in the stream. A client reads nothing after it, so callers let the channels empty first.
func (g *Guest) sayGoodbye() {
	w := g.host.Message(msgGoodbye)
	g.goodbye.Write(w)
	g.Send(w)
	g.parting = goodbyeSent
}

// CheckSent has a client dropped whose reliable data is past its limits.
func (g *Guest) CheckSent(err error) {
	if err != nil && g.Leaving == 0 {
		g.goodbye = model.Because(model.ErrTooSlow, "%v", err)
		g.Leaving, g.cause, g.since = sametick.TooSlow, g.goodbye, g.host.Now-model.Timeout
	}
}

// tend sends and closes as is due, and reports whether g has been forgotten.
func (g *Guest) tend() bool {
	h := g.host
	if g.Tended == h.Now && g.Playing() {
		return false
	}
	silence, waited := g.Conn.Silence(h.Now), h.Now-g.since
	patience, longest := linger, model.Timeout
	if g.goodbye != nil && errors.Is(g.goodbye, model.ErrEnded) && g.secret != (model.Secret{}) {
		patience, longest = h.Config.ResumeWindow, h.Config.ResumeWindow // the results are worth a resume
	}
	if g.goodbye != nil && g.parting == staying && g.Leaving != sametick.TooSlow && (g.Conn.QueuedOnChannels() == 0 && g.mayPart() || waited > longest/2) {
		g.sayGoodbye()
	}
	switch {
	case g.parting >= hungUp:
	case g.parting == goodbyeSent && g.Conn.Drained():
		g.parting = clientKnows
		g.abandon(g.Leaving, g.cause)
	case g.Leaving != 0 && (min(silence, waited) > patience || waited >= longest):
		g.drop(g.Leaving, g.goodbye)
	case g.seated && silence > h.Config.ResumeWindow,
		!g.seated && g.Leaving == 0 && (silence > model.Timeout || g.hello == nil && waited > model.Timeout):
		g.drop(sametick.TimedOut, model.Because(transport.ErrTimedOut, "the server heard nothing from this client for too long"))
	default:
		g.Conn.Flush(h.Now)
	}
	done := g.parting >= hungUp && !g.seated && (!g.admitting() || h.ended)
	if done {
		h.forget(g)
	}
	return done
}
