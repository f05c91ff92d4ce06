package netcode

import (
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

func (s *Server) receiveRequest(now time.Duration, d transport.Datagram) {
	if !s.unseal(now, d.Data) {
		return
	}
	use := s.claim(d.From)
	if use == nil {
		return
	}
	use.requested = now
	if !s.deny(use) {
		s.writeHandshake(use.session, kindChallenge, s.challenger.issue(&s.unsealer.grant.identity))
	}
}

// unseal leaves a token that is valid here and now in s.unsealer, or counts the drop.
func (s *Server) unseal(now time.Duration, datagram []byte) bool {
	u := &s.unsealer
	switch {
	case !u.request.parse(datagram) || u.request.protocol != s.protocol:
		s.drops.Malformed++
	case s.history.expired(u.request.expires):
		s.drops.ExpiredToken++
	case u.open(s.ownKey):
		return true
	case s.sharedKey == nil || !u.open(s.sharedKey) || !slices.ContainsFunc(u.grant.servers(), s.answersAt):
		s.drops.BadToken++
	case !s.beganThisRun(now, u.request.expires):
		s.drops.ExpiredToken++
	default:
		return true
	}
	return false
}

func (s *Server) answersAt(a netip.AddrPort) bool { return slices.Contains(s.addresses, a) }

// beganThisRun reports whether the last tokenLifetime seconds of a token began
// between the server's start and now. Runs do not overlap, so that holds for at
// most one of them, whatever the issuer's clock or choice of lifetime: a restart
// loses the history, but cannot reuse a token's keys.
func (s *Server) beganThisRun(now time.Duration, expires uint64) bool {
	if expires > s.second(now)+tokenLifetime {
		return false
	}
	began := time.Unix(int64(expires)-tokenLifetime, 0)
	return !began.Before(s.started) && began.Before(s.epoch.Add(now))
}

// claim binds the unsealed token to an address, or counts the drop and returns nil.
func (s *Server) claim(from netip.AddrPort) *tokenUse {
	r, g := &s.unsealer.request, &s.unsealer.grant
	use := s.history.byTag[r.tag()]
	switch {
	case use != nil && (use.state == tokenConsumed || use.session.remote != from):
		s.drops.UsedToken++
		return nil
	case s.byAddress.Get(from) != nil || s.byClientID[g.clientID] != nil:
		s.drops.Untimely++
		return nil
	case use != nil:
		return use
	case s.history.full():
		s.drops.HistoryFull++
		return nil
	}
	session, err := newSession(from, &g.serverKey, &g.clientKey, s.protocol)
	if err != nil {
		s.drops.BadToken++
		return nil
	}
	if !s.line.hold(from) {
		s.drops.AddressTaken++
		return nil
	}
	use = &tokenUse{tag: r.tag(), expires: r.expires, clientID: g.clientID, session: session}
	s.history.add(use)
	return use
}

// deny refuses a handshake if the server is full, or was at an earlier step of
// it. A refused client has gone, so its packets must not win a slot later.
func (s *Server) deny(use *tokenUse) bool {
	if use.state == tokenPending && s.byPeer.Len() < s.maxClients {
		return false
	}
	use.state = tokenDenied
	s.writeHandshake(use.session, kindDenied, nil)
	return true
}

func (s *Server) writeHandshake(to *session, k kind, body []byte) {
	s.sock.Write(to.remote, to.out.seal(s.scratch[:0], k, s.handshakeNext, body))
	s.handshakeNext++
}

func (s *Server) receiveUnconnected(now time.Duration, d transport.Datagram, p packet) {
	use := s.history.handshakes[d.From]
	if use == nil || now-use.requested >= s.timeout {
		if p.kind == kindDisconnect {
			s.drops.Untimely++ // the first copy removed its sender
		} else {
			s.drops.UnknownSender++
		}
		return
	}
	body, ok := s.open(use.session, p)
	if !ok {
		return
	}
	switch p.kind {
	case kindDisconnect:
		s.history.consume(use)
	case kindResponse:
		s.receiveResponse(now, d.At, use, body)
	default:
		s.drops.Untimely++
	}
}

func (s *Server) receiveResponse(now, at time.Duration, use *tokenUse, body []byte) {
	who, ok := s.challenger.verify(body)
	switch {
	case !ok || who.clientID != use.clientID:
		s.drops.Unauthentic++
	case s.byClientID[use.clientID] != nil:
		s.drops.Untimely++
	case !s.deny(use):
		s.admit(now, at, use)
	}
}

func (s *Server) admit(now, at time.Duration, use *tokenUse) {
	s.lastPeer++
	c := &conn{session: use.session, peer: s.lastPeer, clientID: use.clientID, slot: slices.Index(s.slots, nil)}
	s.line.hold(c.remote) // cannot fail, as the handshake holds it
	s.history.consume(use)
	if c.slot < 0 {
		c.slot = len(s.slots)
		s.slots = append(s.slots, nil)
	}
	s.slots[c.slot], s.byClientID[c.clientID] = c, c
	s.byAddress.Set(c.remote, c)
	s.byPeer.Set(c.peer, c)
	c.heardAt = now
	c.keepAlive = keepAliveBody(c.slot, s.maxClients)
	s.write(c.session, kindKeepAlive, c.keepAlive[:])
	s.report(transport.Event{Kind: transport.Opened, Peer: c.peer, At: at})
}
