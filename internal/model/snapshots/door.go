package snapshots

import (
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

// maxFarewells bounds the goodbyes that are kept for players who may not have heard them.
const maxFarewells = 4096

// door ties the transport's connections, which come and go, to guests.
type door struct {
	byPeer    transport.ByPeer[guest]
	bySecret  map[model.Secret]*guest
	strangers []stranger // oldest first
	farewells []farewell // likewise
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
	return door{bySecret: map[model.Secret]*guest{}}
}

// connected reports whether a peer has answered lately.
func connected(c *conn.Conn, now time.Duration) bool {
	return c.Attached() && c.Unanswered(now) < time.Second+2*c.RTT()
}

func (h *Host) receive() {
	events := h.cfg.Endpoint.Poll(h.now)
	for i, e := range events {
		h.prefetchEvents(events[i:])
		g := h.byPeer.Get(e.Peer)
		switch {
		case e.Kind == transport.Opened:
			h.strangers = append(h.strangers, stranger{e.Peer, h.now})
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
}

// meet takes a stranger's first packet, or its close.
func (h *Host) meet(e transport.Event) {
	i := slices.IndexFunc(h.strangers, func(s stranger) bool { return s.peer == e.Peer })
	if i < 0 {
		return
	}
	switch h.strangers = slices.Delete(h.strangers, i, i+1); {
	case e.Kind == transport.Closed:
	case conn.IsControl(e.Data):
		h.resume(e.Peer, model.ReadControl(e.Data))
	default:
		g := &guest{host: h, peer: e.Peer, since: h.now}
		g.conn = conn.New(h.cfg.Endpoint, e.Peer, g, downstream, upstream, h.now)
		g.conn.ShareScratch(&h.scratch)
		h.byPeer.Set(e.Peer, g)
		if h.guests = append(h.guests, g); h.ended {
			g.dismiss(sametick.MatchEnded, &model.Goodbye{Reason: model.ErrEnded})
		}
		g.receive(e)
	}
}

// resume moves a guest to a new connection, and closes its old one.
func (h *Host) resume(peer transport.Peer, c model.Control) {
	g := h.bySecret[c.Secret]
	switch {
	case c.Kind != model.ControlResume || g != nil && c.Attempt <= g.attempt: // a later attempt got here first
		h.cfg.Endpoint.Disconnect(peer)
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
		g.conn.Attach(h.cfg.Endpoint, peer, h.now)
		g.resumes++
		h.stats.Resumes++
		h.cfg.Log.Info("player resumed", "player", g.seat.Player, "silence", g.conn.Silence(h.now))
	}
}

// turnAway says goodbye outside the stream, and closes the connection.
func (h *Host) turnAway(peer transport.Peer, goodbye *model.Goodbye) {
	packet := model.Control{Kind: model.ControlGoodbye, Goodbye: goodbye}.Write(&h.out)
	for range model.ControlCopies {
		h.cfg.Endpoint.Send(peer, packet)
	}
	h.cfg.Endpoint.Disconnect(peer)
}

// forget lets go of a guest, and keeps its goodbye in case it comes asking.
func (h *Host) forget(g *guest) {
	h.stats.Add(g.conn.Stats())
	if h.bySecret[g.secret] != g {
		return
	}
	delete(h.bySecret, g.secret)
	if g.goodbye != nil && !g.told {
		if len(h.farewells) == maxFarewells {
			h.farewells = slices.Delete(h.farewells, 0, 1)
		}
		h.farewells = append(h.farewells, farewell{g.secret, g.goodbye, h.now + h.cfg.ResumeWindow})
	}
}

func (h *Host) tendDoor() {
	for len(h.strangers) > 0 && h.now-h.strangers[0].since > model.Timeout/2 {
		h.cfg.Endpoint.Disconnect(h.strangers[0].peer)
		h.strangers = slices.Delete(h.strangers, 0, 1)
	}
	for len(h.farewells) > 0 && h.now > h.farewells[0].until {
		h.farewells = slices.Delete(h.farewells, 0, 1)
	}
}
