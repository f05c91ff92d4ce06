package session

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// maxFarewells bounds the goodbyes that are kept for players who may not have heard them.
const maxFarewells = 4096

// door ties the transport's connections, which come and go, to guests.
type door struct {
	byPeer    transport.ByPeer[Guest]
	bySecret  map[model.Secret]*Guest
	strangers []stranger // oldest first
	farewells []farewell // likewise
	probers   []*prober
	scratch   conn.Scratch
}

// stranger is a connection that has not yet said whether it joins or resumes.
type stranger struct {
	peer  transport.Peer
	since time.Duration
}

type farewell struct {
	secret  model.Secret
	goodbye *model.Goodbye
	until   time.Duration
}

func newDoor() door {
	return door{bySecret: map[model.Secret]*Guest{}}
}

// connected reports whether a peer has answered lately.
func connected(c *conn.Conn, now time.Duration) bool {
	return c.Attached() && c.Unanswered(now) < time.Second+2*c.RTT()
}

// At returns the guest on a connection, or nil.
func (h *Host) At(peer transport.Peer) *Guest { return h.byPeer.Get(peer) }

// Receive takes in what has arrived. It starts each Tick.
func (h *Host) Receive(now time.Duration) {
	h.Now = now
	events := h.Config.Endpoint.Poll(h.Now)
	for i, e := range events {
		if h.Ahead != nil {
			h.Ahead(events[i:])
		}
		g := h.byPeer.Get(e.Peer)
		switch {
		case e.Kind == transport.Opened:
			h.strangers = append(h.strangers, stranger{e.Peer, h.Now})
		case g == nil:
			h.meet(e)
		case e.Kind == transport.Closed:
			g.detach()
			if g.secret == (model.Secret{}) { // it never had a seat to resume
				g.abandon(sametick.Quit, e.Err)
			}
		default:
			g.receive(e)
		}
	}
	h.tendProbers()
}

// meet takes a stranger's first packet, or its close.
func (h *Host) meet(e transport.Event) {
	i := slices.IndexFunc(h.strangers, func(s stranger) bool { return s.peer == e.Peer })
	if i < 0 {
		h.probed(e)
		return
	}
	switch h.strangers = slices.Delete(h.strangers, i, i+1); {
	case e.Kind == transport.Closed:
	case model.IsProbe(e.Data):
		h.admitProber(e)
	case conn.IsControl(e.Data):
		h.resume(e.Peer, model.ReadControl(e.Data))
	default:
		visitor, g := h.newVisitor()
		*g = Guest{Visitor: visitor, Seats: make([]state.Seat, 0, 1), host: h, peer: e.Peer, since: h.Now}
		g.Conn = conn.New(h.Config.Endpoint, e.Peer, visitor, Downstream, Upstream, h.Now)
		g.Conn.Meter = h.Config.Meter
		g.Conn.ShareScratch(&h.scratch)
		h.byPeer.Set(e.Peer, g)
		if h.guests = append(h.guests, g); h.ended {
			g.Dismiss(sametick.MatchEnded, &model.Goodbye{Reason: model.ErrEnded})
		}
		g.receive(e)
	}
}

// resume moves a guest to a new connection, and closes its old one.
func (h *Host) resume(peer transport.Peer, c model.Control) {
	g := h.bySecret[c.Secret]
	switch {
	case c.Kind != model.ControlResume || g != nil && c.Attempt <= g.attempt: // a later attempt got here first
		h.Config.Endpoint.Disconnect(peer)
	case g == nil:
		goodbye := model.Because(transport.ErrTimedOut, "the server no longer holds this player's seat")
		if i := slices.IndexFunc(h.farewells, func(f farewell) bool { return f.secret == c.Secret }); i >= 0 {
			goodbye = h.farewells[i].goodbye
		}
		h.turnAway(peer, goodbye)
	default:
		g.hangUp()
		g.peer, g.attempt = peer, c.Attempt
		h.byPeer.Set(peer, g)
		g.Conn.Attach(h.Config.Endpoint, peer, h.Now)
		g.resumes++
		h.Counts.Resumes++
		h.Config.Log.Info("player resumed", "player", g.Player(), "silence", g.Conn.Silence(h.Now))
	}
}

// turnAway says goodbye outside the stream, and closes the connection.
func (h *Host) turnAway(peer transport.Peer, goodbye *model.Goodbye) {
	packet := model.Control{Kind: model.ControlGoodbye, Goodbye: goodbye}.Write(&h.Out)
	for range model.ControlCopies {
		h.Config.Endpoint.Send(peer, packet)
	}
	h.Config.Endpoint.Disconnect(peer)
}

// forget lets go of a guest, and keeps its goodbye in case it comes asking.
func (h *Host) forget(g *Guest) {
	h.Counts.Add(g.Conn.Stats())
	if h.bySecret[g.secret] != g {
		return
	}
	delete(h.bySecret, g.secret)
	if g.goodbye != nil && g.parting != clientKnows {
		if len(h.farewells) == maxFarewells {
			h.farewells = slices.Delete(h.farewells, 0, 1)
		}
		h.farewells = append(h.farewells, farewell{g.secret, g.goodbye, h.Now + h.Config.ResumeWindow})
	}
}

func (h *Host) tendDoor() {
	for len(h.strangers) > 0 && h.Now-h.strangers[0].since > model.Timeout/2 {
		h.Config.Endpoint.Disconnect(h.strangers[0].peer)
		h.strangers = slices.Delete(h.strangers, 0, 1)
	}
	for len(h.farewells) > 0 && h.Now > h.farewells[0].until {
		h.farewells = slices.Delete(h.farewells, 0, 1)
	}
}
