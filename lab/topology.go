package lab

import (
	"cmp"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/netcode"
)

// Topology says who talks to whom. The zero Topology is Dedicated.
type Topology string

const (
	// Dedicated puts a server in the middle.
	Dedicated Topology = "dedicated"
	// Hosted has the first player host the match, and pay for its traffic.
	Hosted Topology = "hosted"
	// Mesh is Hosted with a link between every two players as well. It needs an input model, or owners.
	Mesh Topology = "mesh"
)

// maxMesh is the most players in a mesh, whose links grow as their square.
const maxMesh = 32

func (t Topology) check(players int) error {
	switch {
	case !slices.Contains([]Topology{"", Dedicated, Hosted, Mesh}, t):
		return fmt.Errorf("unknown topology %q; use %s, %s or %s", t, Dedicated, Hosted, Mesh)
	case t == Mesh && players > maxMesh:
		return fmt.Errorf("a mesh of %d players is past the limit of %d", players, maxMesh)
	}
	return nil
}

// path returns the one between two players, or between one and the dedicated host, who is zero.
func (m *match) path(a, b int) *path {
	key := [2]int{max(a, b), min(a, b)}
	p := m.between[key]
	if p != nil {
		return p
	}
	p = &path{match: m, number: key[0], to: key[1], spec: m.weather.spec, down: m.weather.down, moves: m.weather.moves}
	for _, end := range [...]int{p.to, p.number} {
		if own, ok := m.links.own[end]; ok {
			p.spec, p.own = own, true
		}
	}
	m.between[key], m.paths = p, append(m.paths, p)
	return p
}

// traffic is what a player has sent and been sent, on all of their paths.
func (m *match) traffic(number int) (up, down int64) {
	for _, p := range m.paths {
		switch there, back := p.sent(); number {
		case p.number:
			up, down = up+there, down+back
		case p.to:
			up, down = up+back, down+there
		}
	}
	return up, down
}

// dialPeer gives a player their end of a link to another. The first of the two
// to ask makes the link, and the other end waits on the path.
func (p *player) dialPeer(other *player) transport.Link {
	way := p.match.path(p.number, other.number)
	side := 0
	if p.number == way.to {
		side = 1
	}
	if way.ends[side] == nil {
		way.ends = way.connectPeers()
	}
	end := peerEnd{way.ends[side], way, way.ends[1-side], 1 - side}
	if way.ends[side] = nil; end.Link == nil {
		return nil
	}
	return p.match.cheater.shim(p.number, end)
}

// peerEnd withdraws the other end of its link when it closes, if that still waits.
type peerEnd struct {
	transport.Link
	way   *path
	other transport.Link
	side  int // the other's
}

func (e peerEnd) Close() {
	if e.Link.Close(); e.way.ends[e.side] == e.other {
		e.way.ends[e.side] = nil
	}
}

// connectPeers makes a link on which the lower player is netcode's server.
func (p *path) connectPeers() [2]transport.Link {
	m := p.match
	m.peerLinks++
	port := uint16(1024 + m.peerLinks%16000)
	near, far := m.network.Socket(netip.AddrPortFrom(p.address(p.number), port)), m.network.Socket(netip.AddrPortFrom(p.address(p.to), port))
	server, err := netcode.NewServer(far, netcode.ServerConfig{Random: m.random, MaxClients: 1})
	if err != nil {
		return [2]transport.Link{} // so the host relays
	}
	p.links = append(p.links, m.network.Connect(near, far, p.present()))
	wait := signalTrips * p.spec.Trip()
	dialling := &attempt{path: p, socket: near, door: &door{Server: server, socket: far}, wait: wait, tokenAt: m.now + wait}
	return [2]transport.Link{dialling, &listening{Server: server, match: m}}
}

// signalTrips is how many round trips two peers take to learn how to reach each other.
const signalTrips = 2

// listening is a server with one client, as a transport.Link.
type listening struct {
	*netcode.Server
	match *match
	peer  transport.Peer
}

func (l *listening) Poll(now time.Duration) []transport.Event {
	events := l.Server.Poll(now)
	for i := range events {
		l.peer, events[i].Peer = cmp.Or(l.peer, events[i].Peer), 1
	}
	return events
}

func (l *listening) Send(_ transport.Peer, payload []byte) { l.Server.Send(l.peer, payload) }
func (l *listening) Backlog(transport.Peer) int            { return l.Server.Backlog(l.peer) }
func (l *listening) Disconnect(transport.Peer)             { l.Server.Disconnect(l.peer) }
func (l *listening) Close()                                { l.Server.Close(l.match.now) }
