//go:build !js

package rtc

import (
	"crypto/rand"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/netcode"
)

// nowhere stands for the other end of a path, so that no token holds a real address.
var nowhere = netip.AddrPortFrom(netip.AddrFrom4([4]byte{0, 0, 0, 1}), 1)

// maxDatagram is more than any packet of netcode's or any of TURN's around one.
const maxDatagram = 1500

// secured is the carrier between two native peers: a netcode client, or a
// server with one slot.
type secured struct {
	link    *link
	started time.Time

	mu       sync.Mutex
	socket   pathSocket
	endpoint transport.Endpoint
}

func newNetcodeServer(l *link) (c carrier, token []byte, err error) {
	s := &secured{link: l, started: time.Now()}
	server, err := netcode.NewServer(&s.socket, netcode.ServerConfig{Random: rand.Reader, MaxClients: 1})
	if err != nil {
		return nil, nil, err
	}
	s.endpoint = server
	token, err = server.Mint(0, nowhere)
	return s, token, err
}

func newNetcodeClient(l *link, token []byte) (c carrier, err error) {
	s := &secured{link: l, started: time.Now()}
	s.endpoint, err = netcode.NewClient(&s.socket, token, 0)
	return s, err
}

func (s *secured) start(path net.Conn) error {
	s.socket.path = path
	s.beat()
	return nil
}

func (s *secured) read() error {
	buffer := make([]byte, maxDatagram)
	for {
		n, err := s.socket.path.Read(buffer)
		if err != nil && !errors.Is(err, io.ErrShortBuffer) {
			return err
		}
		s.step(buffer[:n])
	}
}

// beat counts as a sign of life, since netcode has its own timeout.
func (s *secured) beat() {
	s.link.inbox.Push(nil)
	s.step(nil)
}

// step hands netcode a datagram, if there is one, and sends what it has to say.
func (s *secured) step(datagram []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Since(s.started)
	s.socket.unread[0] = transport.Datagram{From: nowhere, At: now, Data: datagram}
	for _, e := range s.endpoint.Poll(now) {
		switch e.Kind {
		case transport.Opened:
			s.link.opened()
		case transport.Packet:
			s.link.received(e.Data)
		case transport.Closed:
			s.link.end(plainly(e.Err))
		}
	}
	s.endpoint.Flush(now)
}

// plainly drops netcode's words of servers and addresses.
func plainly(why error) error {
	if errors.Is(why, transport.ErrTimedOut) {
		return mailbox.ErrSilent
	}
	return why
}

func (s *secured) write(packet []byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endpoint.Send(transport.OnlyPeer, packet)
}

func (s *secured) finish() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.endpoint.Disconnect(transport.OnlyPeer)
}

// pathSocket is a [transport.Socket] that is given one datagram at a time, and
// writes at once.
type pathSocket struct {
	path   net.Conn
	unread [1]transport.Datagram
	read   [1]transport.Datagram
}

func (p *pathSocket) Read(time.Duration) []transport.Datagram {
	if p.read, p.unread = p.unread, [1]transport.Datagram{}; len(p.read[0].Data) == 0 {
		return nil
	}
	return p.read[:]
}

func (p *pathSocket) Write(_ netip.AddrPort, data []byte) { _, _ = p.path.Write(data) }

func (*pathSocket) Flush(time.Duration) {}
