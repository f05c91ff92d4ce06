package netcode

import (
	"crypto/cipher"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/sametick/sametick/internal/transport"
)

// Each bound is a floor, or so much per client slot if that is more.
const (
	minServerReads = 4096
	readsPerSlot   = 16
	minHistory     = 16384
	historyPerSlot = 8
)

var errClientSilent = fmt.Errorf("%w: the client went silent", transport.ErrTimedOut)

// Server accepts clients that present a connect token.
type Server struct {
	port
	line *line // nil unless the socket is shared

	// Mint reads these, so they never change.
	protocol uint64
	epoch    time.Time
	timeout  time.Duration
	ownKey   cipher.AEAD
	randomMu sync.Mutex
	random   io.Reader

	sharedKey  cipher.AEAD // nil without a backend
	addresses  []netip.AddrPort
	started    time.Time // at the first Poll
	unsealer   unsealer
	challenger challenger
	history    history
	// handshakeNext numbers challenges and denials. They share a key with the
	// connection that follows, so they take the upper half of the nonces.
	handshakeNext uint64

	maxClients int
	slots      []*conn // nil where free; the only collection that is iterated
	byAddress  transport.ByAddress[conn]
	byPeer     transport.ByPeer[conn]
	byClientID map[uint64]*conn
	lastPeer   transport.Peer
}

var _ transport.Endpoint = (*Server)(nil)

// conn is a connected client. Nothing in it passes to the slot's next holder.
type conn struct {
	*session
	peer      transport.Peer
	clientID  uint64
	slot      int
	confirmed bool // the client knows that it is connected
	keepAlive [keepAliveSize]byte
}

// NewServer returns a server that reads and writes sock.
func NewServer(sock transport.Socket, cfg ServerConfig) (*Server, error) {
	cfg, err := cfg.resolve()
	if err != nil {
		return nil, err
	}
	s := &Server{
		port:          port{sock: sock},
		protocol:      protocolID,
		epoch:         cfg.Epoch.Round(0),
		timeout:       cfg.Timeout,
		random:        cfg.Random,
		history:       newHistory(max(minHistory, historyPerSlot*cfg.MaxClients)),
		handshakeNext: 1 << 63,
		maxClients:    cfg.MaxClients,
		byClientID:    map[uint64]*conn{},
	}
	for _, a := range cfg.Addresses {
		s.addresses = append(s.addresses, canonical(a))
	}
	var ownKey, challengeKey [keySize]byte
	if err := fill(cfg.Random, ownKey[:], challengeKey[:]); err != nil {
		return nil, err
	}
	var ownErr, challengeErr, sharedErr error
	s.ownKey, ownErr = chacha20poly1305.NewX(ownKey[:])
	s.challenger.aead, challengeErr = chacha20poly1305.New(challengeKey[:])
	if cfg.Key != nil {
		s.sharedKey, sharedErr = chacha20poly1305.NewX(cfg.Key[:])
	}
	if err := errors.Join(ownErr, challengeErr, sharedErr); err != nil {
		return nil, fmt.Errorf("netcode: %w", err)
	}
	return s, nil
}

// Drops counts the datagrams discarded so far. It belongs to the goroutine that polls.
func (s *Server) Drops() Drops { return s.drops }

// Close disconnects every client, and leaves the Mux if there is one. Only Mint
// and Drops may follow it.
func (s *Server) Close(now time.Duration) {
	for _, c := range s.slots {
		if c != nil {
			s.Disconnect(c.peer)
		}
	}
	s.sock.Flush(now)
	s.line.close()
}

func (s *Server) maxReads() int { return max(minServerReads, readsPerSlot*s.maxClients) }

func (s *Server) second(now time.Duration) uint64 { return uint64(max(0, s.epoch.Add(now).Unix())) }

// Poll implements [transport.Endpoint].
func (s *Server) Poll(now time.Duration) []transport.Event {
	if s.started.IsZero() {
		s.started = s.epoch.Add(now)
	}
	s.history.sweep(s.second(now))
	drained := s.drain(now, s.maxReads(), s.receive) && s.line.keptUp()
	for _, c := range s.slots {
		if c != nil && overdue(now-c.heardAt, s.timeout, drained) {
			s.close(c, now, errClientSilent)
		}
	}
	return s.events
}

func (s *Server) receive(now time.Duration, d transport.Datagram) {
	if isRequest(d.Data) {
		s.receiveRequest(now, d)
		return
	}
	p, ok := parsePacket(d.Data)
	if !ok || p.kind == kindDenied || p.kind == kindChallenge {
		s.drops.Malformed++
		return
	}
	c := s.byAddress.Get(d.From)
	if c == nil {
		s.receiveUnconnected(now, d, p)
		return
	}
	body, ok := s.open(c.session, p)
	if !ok {
		return
	}
	switch p.kind {
	case kindResponse:
		s.drops.Untimely++
	case kindDisconnect:
		s.close(c, d.At, transport.ErrClosed)
	case kindPayload:
		s.reportPayload(c.peer, d.At, body)
		fallthrough
	case kindKeepAlive:
		c.heardAt, c.confirmed = now, true
	}
}

// Send implements [transport.Endpoint]. It panics if the payload's size is out of range.
func (s *Server) Send(peer transport.Peer, payload []byte) {
	transport.CheckPayload(payload)
	c := s.byPeer.Get(peer)
	if c == nil {
		return
	}
	if !c.confirmed {
		s.write(c.session, kindKeepAlive, c.keepAlive[:])
	}
	s.write(c.session, kindPayload, payload)
}

// Remote is a peer's address, or the zero one if it is closed.
func (s *Server) Remote(peer transport.Peer) netip.AddrPort {
	if c := s.byPeer.Get(peer); c != nil {
		return c.remote
	}
	return netip.AddrPort{}
}

// Backlog is always zero: a datagram leaves or is lost.
func (s *Server) Backlog(transport.Peer) int { return 0 }

// Disconnect implements [transport.Endpoint]. The client is told by the next Flush.
func (s *Server) Disconnect(peer transport.Peer) {
	if c := s.byPeer.Get(peer); c != nil {
		s.writeDisconnect(c.session)
		s.remove(c)
	}
}

// Flush implements [transport.Endpoint].
func (s *Server) Flush(now time.Duration) {
	for _, c := range s.slots {
		if c == nil {
			continue
		}
		if c.idle(now) {
			s.write(c.session, kindKeepAlive, c.keepAlive[:])
		}
		c.flushed(now)
	}
	s.sock.Flush(now)
}

func (s *Server) close(c *conn, at time.Duration, why error) {
	s.remove(c)
	s.report(transport.Event{Kind: transport.Closed, Peer: c.peer, At: at, Err: why})
}

func (s *Server) remove(c *conn) {
	s.slots[c.slot] = nil
	s.line.release(c.remote)
	s.byAddress.Set(c.remote, nil)
	s.byPeer.Set(c.peer, nil)
	delete(s.byClientID, c.clientID)
}
