package netsim

import (
	"cmp"
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

const (
	headersIPv4 = 20 + 8
	headersIPv6 = 40 + 8
	maxDatagram = 1<<16 - 1 - headersIPv4
	maxBatch    = 256
)

// Socket is a UDP socket on a Network.
type Socket struct {
	network *Network
	addr    netip.AddrPort
	routes  map[netip.AddrPort]*route
	inbound []*pipe

	written queue
	arrived []*packet // in order of arrival
	unread  []*packet // the end of arrived
	lent    queue     // what batch points into
	batch   []transport.Datagram
}

var _ transport.Socket = (*Socket)(nil)

// Addr returns the socket's own address.
func (s *Socket) Addr() netip.AddrPort {
	return s.addr
}

// Write queues a copy of data for the next Flush. More than 65,507 bytes do not
// fit a UDP datagram, and are never sent.
func (s *Socket) Write(to netip.AddrPort, data []byte) {
	if len(data) > maxDatagram {
		return
	}
	to = transport.Unmap(to)
	headers := headersIPv6
	if s.addr.Addr().Is4() && to.Addr().Is4() {
		headers = headersIPv4
	}
	p := s.network.pool.get(data, headers)
	p.from, p.to = s.addr, to
	s.written.push(p)
}

// Flush puts what was written on its links. A datagram to an address with no
// link is lost.
func (s *Socket) Flush(now time.Duration) {
	for p := s.written.pop(); p != nil; p = s.written.pop() {
		if tap := s.network.Tap; tap != nil {
			tap(now, p.from, p.to, p.data)
		}
		if r := s.routes[p.to]; r != nil {
			r.sent += int64(p.size)
			r.pipe.send(now, p)
		} else {
			s.network.pool.put(p)
		}
	}
}

// Read returns up to 256 of the datagrams that have arrived by now, in order of
// arrival. Between links, a tie goes to the one that was connected first. The
// data lasts until this socket's next Read.
func (s *Socket) Read(now time.Duration) []transport.Datagram {
	s.network.pool.putAll(&s.lent)
	if len(s.unread) == 0 {
		s.collect(now)
	}
	n := min(len(s.unread), maxBatch)
	s.batch = s.batch[:0]
	for _, p := range s.unread[:n] {
		s.batch = append(s.batch, transport.Datagram{From: p.from, At: p.at, Data: p.data})
		s.lent.push(p)
	}
	s.unread = s.unread[n:]
	return s.batch
}

func (s *Socket) collect(now time.Duration) {
	s.arrived = s.arrived[:0]
	for _, in := range s.inbound {
		for p := in.receive(now); p != nil; p = in.receive(now) {
			s.arrived = append(s.arrived, p)
		}
	}
	slices.SortStableFunc(s.arrived, func(a, b *packet) int { return cmp.Compare(a.at, b.at) })
	s.unread = s.arrived
}
