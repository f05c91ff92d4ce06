package lab

import (
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/netcode"
)

// tokenTrips is how many round trips TCP, TLS and the request for a token take, or
// between players, signalling through the lobby and ICE's check.
const tokenTrips = 3

// path is one player's way to the dedicated host, or to another player. Each attempt to connect has a socket
// and a link of its own.
type path struct {
	match    *match
	number   int
	to       int               // the other player's, or zero for a dedicated host
	own      bool              // LinkFor gave it its spec
	ends     [2]transport.Link // of a link between players, until each has asked for theirs
	spec     netsim.Spec
	down     bool // nothing gets through
	moves    int  // changes of address so far
	links    []*netsim.Link
	reversed []*netsim.Link // those of them that the other end dialled
	live     int            // the links before this one are at an old address
}

var dead = netsim.Spec{Loss: 1}

func (p *path) present() netsim.Spec {
	if p.cut() {
		return dead
	}
	return p.spec
}

// cut reports that nothing gets through.
func (p *path) cut() bool {
	frozen := func(number int) bool {
		return number > 0 && number <= len(p.match.players) && p.match.players[number-1].frozen
	}
	return p.down || frozen(p.number) || frozen(p.to)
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
		if slices.Contains(p.reversed, link) {
			u, d = d, u
		}
		up, down = up+u, down+d
	}
	return up, down
}

// address is a player's, in a range that is reserved for benchmarks. Nothing is sent to it.
func (p *path) address(number int) netip.Addr {
	return netip.AddrFrom4([4]byte{198, 18 + byte(p.moves%2), byte(number >> 8), byte(number)})
}

// door is where a host takes connections.
type door struct {
	*netcode.Server
	socket        *netsim.Socket
	cheater       *cheater // or nil
	first, closed bool
	callers       map[netip.AddrPort]int // players, by number
}

// openDoor makes one in a range reserved for documentation. Nothing is sent to it.
func (m *match) openDoor(players int) (_ *door, err error) {
	m.doors++
	address := netip.AddrPortFrom(netip.AddrFrom4([4]byte{192, 0, 2, byte(m.doors)}), 7777+uint16(m.doors>>8))
	d := &door{cheater: m.cheater, first: m.doors == 1, socket: m.network.Socket(address), callers: map[netip.AddrPort]int{}}
	// A player who resumes has a second connection until the first is closed.
	d.Server, err = netcode.NewServer(d.socket, netcode.ServerConfig{Random: m.random, MaxClients: 3 * players})
	return d, err
}

// dial starts a player's attempt on a door. A match's first has its token already, as from a lobby.
func (p *path) dial(number int, d *door) transport.Link {
	m := p.match
	socket := m.network.Socket(netip.AddrPortFrom(p.address(number), uint16(20000+m.dials[number]%40000)))
	a := &attempt{path: p, socket: m.cheater.wiretap(number, socket), door: d}
	if m.dials[number]++; len(p.links) > 0 || !d.first {
		a.wait = tokenTrips * p.spec.Trip()
	}
	a.tokenAt, d.callers[socket.Addr()] = m.now+a.wait, number
	link := m.network.Connect(socket, d.socket, p.present())
	if p.links = append(p.links, link); number != p.number {
		p.reversed = append(p.reversed, link)
	}
	return m.cheater.shim(number, a)
}

// attempt is a netcode client that first waits for its token. That exchange is
// not simulated packet by packet: it takes its round trips once the path is up.
type attempt struct {
	transport.Endpoint // nil until there is a token

	path          *path
	socket        transport.Socket
	door          *door
	wait, tokenAt time.Duration
}

func (a *attempt) Poll(now time.Duration) []transport.Event {
	if a.Endpoint != nil {
		return a.Endpoint.Poll(now)
	}
	if a.path.cut() || a.door.closed {
		a.tokenAt = now + a.wait
		return nil
	}
	if now < a.tokenAt {
		return nil
	}
	token, err := a.door.Mint(now, a.door.socket.Addr())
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
