package lab

import (
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/netcode"
)

// tokenTrips is how many round trips TCP, TLS and the request for a token take.
const tokenTrips = 3

// path is one player's way to the host, or to another player. Each attempt to connect has a socket
// and a link of its own.
type path struct {
	match  *match
	number int
	to     int               // the other player's, or zero for a dedicated host
	own    bool              // LinkFor gave it its spec
	ends   [2]transport.Link // of a link between players, until each has asked for theirs
	spec   netsim.Spec
	down   bool // nothing gets through
	moves  int  // changes of address so far
	links  []*netsim.Link
	live   int // the links before this one are at an old address
}

var dead = netsim.Spec{Loss: 1}

func (p *path) present() netsim.Spec {
	if p.down {
		return dead
	}
	return p.spec
}

func (p *path) apply() {
	for _, link := range p.links[p.live:] {
		link.Set(p.match.now, p.present())
	}
}

func (p *path) set(spec netsim.Spec) {
	p.spec = spec
	p.apply()
}

func (p *path) setDown(down bool) {
	p.down = down
	p.apply()
}

// move gives the player a new address. Nothing reaches or leaves the old one.
func (p *path) move() {
	for _, link := range p.links[p.live:] {
		link.Set(p.match.now, dead)
	}
	p.live = len(p.links)
	p.moves++
}

func (p *path) sent() (up, down int64) {
	for _, link := range p.links {
		u, d := link.Sent()
		up, down = up+u, down+d
	}
	return up, down
}

// address is a player's, in a range that is reserved for benchmarks. Nothing is sent to it.
func (p *path) address(number int) netip.Addr {
	return netip.AddrFrom4([4]byte{198, 18 + byte(p.moves%2), byte(number >> 8), byte(number)})
}

// dial starts an attempt. The first has its token already, as from a lobby.
func (p *path) dial() transport.Link {
	m := p.match
	socket := m.network.Socket(netip.AddrPortFrom(p.address(p.number), uint16(20000+len(p.links)%40000)))
	a := &attempt{path: p, socket: socket, server: m.endpoint, address: hostAddress}
	if len(p.links) > 0 {
		a.wait = tokenTrips * 2 * p.spec.Delay
	}
	a.tokenAt = m.now + a.wait
	p.links = append(p.links, m.network.Connect(a.socket, m.socket, p.present()))
	return a
}

// attempt is a netcode client that first waits for its token. That exchange is
// not simulated packet by packet: it takes its round trips once the path is up.
type attempt struct {
	transport.Endpoint // nil until there is a token

	path          *path
	socket        *netsim.Socket
	server        *netcode.Server
	address       netip.AddrPort // the server's
	wait, tokenAt time.Duration
}

func (a *attempt) Poll(now time.Duration) []transport.Event {
	if a.Endpoint != nil {
		return a.Endpoint.Poll(now)
	}
	if a.path.down {
		a.tokenAt = now + a.wait
	}
	if now < a.tokenAt || a.path.down {
		return nil
	}
	token, err := a.server.Mint(now, a.address)
	var client *netcode.Client
	if err == nil {
		client, err = netcode.NewClient(a.socket, token, now)
	}
	if err != nil {
		return []transport.Event{{Kind: transport.Closed, Peer: 1, At: now, Err: err}}
	}
	a.Endpoint = client
	return client.Poll(now)
}

func (a *attempt) Flush(now time.Duration) {
	if a.Endpoint != nil {
		a.Endpoint.Flush(now)
	}
}

func (a *attempt) Disconnect(peer transport.Peer) {
	if a.Endpoint != nil {
		a.Endpoint.Disconnect(peer)
	}
}

func (a *attempt) Close() {
	a.Disconnect(1)
	a.Flush(a.path.match.now)
}
