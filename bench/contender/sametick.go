//go:build linux

package contender

import (
	"crypto/rand"
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/transport/udp"
)

var limits = conn.Limits{Message: 64 << 10, Window: 64 << 10, Queue: 1 << 20}

// sametickEnd drives an endpoint's connections as a match does.
type sametickEnd struct {
	options  Options
	endpoint transport.Endpoint
	epoch    time.Time
	now      time.Duration
	updates  uint64
	conns    []*conn.Conn
	byPeer   transport.ByPeer[conn.Conn]
	scratch  conn.Scratch
}

func newSametickEnd(o Options, endpoint transport.Endpoint) *sametickEnd {
	return &sametickEnd{options: o, endpoint: endpoint, epoch: time.Now()}
}

func (e *sametickEnd) Poll() error {
	e.now = time.Since(e.epoch)
	for _, event := range e.endpoint.Poll(e.now) {
		switch event.Kind {
		case transport.Opened:
			c := conn.New(e.endpoint, event.Peer, handler(e.options.Deliver), limits, limits, e.now)
			c.ShareScratch(&e.scratch)
			e.conns = append(e.conns, c)
			e.byPeer.Set(event.Peer, c)
		case transport.Packet:
			if err := e.byPeer.Get(event.Peer).Receive(event.Data, event.At); err != nil {
				return err
			}
		case transport.Closed:
			return event.Err
		}
	}
	return nil
}

func (e *sametickEnd) Flush(payload []byte) error {
	e.updates++
	for _, c := range e.conns {
		var err error
		switch {
		case payload == nil:
		case e.options.Reliable:
			err = c.Send(payload)
		case c.Ready(e.now):
			err = c.Update(e.now, e.updates, payload)
		}
		if err != nil {
			return err
		}
		c.Flush(e.now)
	}
	e.endpoint.Flush(e.now)
	return nil
}

func (e *sametickEnd) Connections() int { return len(e.conns) }

type handler func(payload []byte)

func (h handler) Message(data []byte) error {
	h(data)
	return nil
}

func (h handler) Update(data []byte, _ time.Duration) error { return h.Message(data) }
func (h handler) Delivered(uint64)                          {}

type sametickServer struct {
	*sametickEnd
	addr   netip.AddrPort
	secure *netcode.Server
}

func listenSametick(o Options) (Server, error) {
	socket, err := udp.Listen(loopback)
	if err != nil {
		return nil, err
	}
	config := netcode.ServerConfig{Random: rand.Reader, MaxClients: o.Clients}
	secure, err := netcode.NewMux(socket).NewServer(socket.NewWriter(o.Clients), config)
	if err != nil {
		return nil, err
	}
	return &sametickServer{newSametickEnd(o, transport.Merge(secure)), socket.LocalAddr(), secure}, nil
}

func (s *sametickServer) Addr() netip.AddrPort { return s.addr }

func (s *sametickServer) Ticket(via netip.AddrPort) ([]byte, error) {
	return s.secure.Mint(time.Since(s.epoch), via)
}

func dialSametick(o Options, to netip.AddrPort, token []byte) (End, error) {
	socket, err := udp.Open(to)
	if err != nil {
		return nil, err
	}
	secure, err := netcode.NewClient(socket, token, 0)
	if err != nil {
		return nil, err
	}
	return newSametickEnd(o, secure), nil
}
