// Package plain connects endpoints over a simulated network with no handshake
// and no cipher, so that tests of the layers above can read and forge payloads.
package plain

import (
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/transport"
)

// Endpoint is a transport.Endpoint on a simulated socket. Unlike a real one it
// passes on duplicates, and tells the other side nothing of a Disconnect.
type Endpoint struct {
	// Tap, if set, sees each payload that is sent.
	Tap func(payload []byte)

	socket *netsim.Socket
	peers  []netip.AddrPort // by Peer, less one; invalid once disconnected
	opened int
	events []transport.Event
	bytes  []byte
}

// New makes the endpoint with a number, which gives it its address.
func New(network *netsim.Network, number uint16) *Endpoint {
	return &Endpoint{socket: network.Socket(netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, 1}), number+1))}
}

// Connect links a client to a host. Each reports the other as Opened on its next Poll.
func Connect(network *netsim.Network, client, host *Endpoint, spec netsim.Spec) *netsim.Link {
	client.peers, host.peers = append(client.peers, host.socket.Addr()), append(host.peers, client.socket.Addr())
	return network.Connect(client.socket, host.socket, spec)
}

// Poll implements transport.Endpoint.
func (e *Endpoint) Poll(now time.Duration) []transport.Event {
	e.events, e.bytes = e.events[:0], e.bytes[:0]
	for ; e.opened < len(e.peers); e.opened++ {
		e.events = append(e.events, transport.Event{Kind: transport.Opened, Peer: transport.Peer(e.opened + 1), At: now})
	}
	for batch := e.socket.Read(now); len(batch) > 0; batch = e.socket.Read(now) {
		for _, d := range batch {
			if i := slices.Index(e.peers, d.From); i >= 0 {
				e.bytes = append(e.bytes, d.Data...)
				data := e.bytes[len(e.bytes)-len(d.Data):]
				e.events = append(e.events, transport.Event{Kind: transport.Packet, Peer: transport.Peer(i + 1), At: d.At, Data: data})
			}
		}
	}
	return e.events
}

// Send implements transport.Endpoint.
func (e *Endpoint) Send(peer transport.Peer, payload []byte) {
	transport.CheckPayload(payload)
	if e.Tap != nil {
		e.Tap(payload)
	}
	if to := e.peers[peer-1]; to.IsValid() {
		e.socket.Write(to, payload)
	}
}

// Backlog implements transport.Endpoint.
func (*Endpoint) Backlog(transport.Peer) int { return 0 }

// Disconnect implements transport.Endpoint.
func (e *Endpoint) Disconnect(peer transport.Peer) {
	if int(peer) <= len(e.peers) {
		e.peers[peer-1] = netip.AddrPort{}
	}
}

// Flush implements transport.Endpoint.
func (e *Endpoint) Flush(now time.Duration) { e.socket.Flush(now) }

// Close makes an Endpoint with one peer a transport.Link.
func (*Endpoint) Close() {}
