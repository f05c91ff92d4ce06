// Package netsim simulates networks in virtual time: links with delay, jitter,
// loss, duplication, reordering and a limited or recorded speed.
//
// Time is a duration since an epoch that the caller picks, and is never negative.
// There is no clock or goroutine, and a seed reproduces a run bit for bit on
// every platform. docs/links.md describes the settings.
package netsim

import (
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// Network is a set of sockets and the links between them. One goroutine uses it
// and all its parts, and the times that it passes never go backwards.
type Network struct {
	// Tap, if set, sees every datagram as it is sent, whatever its fate. It
	// must not keep or change payload.
	Tap func(at time.Duration, from, to netip.AddrPort, payload []byte)

	seed    uint64
	pool    pool
	sockets map[netip.AddrPort]*Socket
}

// NewNetwork returns an empty network.
func NewNetwork(seed uint64) *Network {
	return &Network{seed: seed, sockets: map[netip.AddrPort]*Socket{}}
}

// Socket returns the socket at addr, which the first call creates.
func (n *Network) Socket(addr netip.AddrPort) *Socket {
	addr = transport.Unmap(addr)
	s := n.sockets[addr]
	if s == nil {
		s = &Socket{network: n, addr: addr, routes: map[netip.AddrPort]*route{}}
		n.sockets[addr] = s
	}
	return s
}

// Connect links two sockets of this network. Up is from client to host. If they
// were linked already, the new link carries what is sent from now on, and the old
// one still delivers what it holds.
//
// Each direction's randomness depends only on the seed and the two addresses, so
// other links, and the order in which they are made, cannot change it.
func (n *Network) Connect(client, host *Socket, spec Spec) *Link {
	l := &Link{up: n.route(client, host), down: n.route(host, client)}
	l.Set(0, spec)
	return l
}

func (n *Network) route(from, to *Socket) *route {
	r := &route{pipe: newPipe(&n.pool, deriveFromAddr(deriveFromAddr(n.seed, from.addr), to.addr))}
	from.routes[to.addr] = r
	to.inbound = append(to.inbound, r.pipe)
	return r
}

// route is the way from one socket to another.
type route struct {
	pipe *pipe
	sent int64
}

// Link is the path between two sockets, in both directions.
type Link struct {
	up, down *route
}

// Set changes the link from now on. Packets in flight arrive when they were due
// to, and later ones do not overtake them. Those that wait in a queue drain at
// the new speed, even if they are more than the new queue would admit.
func (l *Link) Set(now time.Duration, spec Spec) {
	l.up.pipe.set(now, spec, false)
	l.down.pipe.set(now, spec, true)
}

// Sent returns the bytes sent so far, before any loss, with IP and UDP headers.
func (l *Link) Sent() (up, down int64) {
	return l.up.sent, l.down.sent
}

// Oversize returns how many packets were dropped for being over the MTU, either way, and the size of the largest.
func (l *Link) Oversize() (dropped int64, largest int) {
	return l.up.pipe.refused + l.down.pipe.refused, max(l.up.pipe.largest, l.down.pipe.largest)
}
