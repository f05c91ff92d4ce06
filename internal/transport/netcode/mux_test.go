package netcode

import (
	"math/rand/v2"
	"net/netip"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// sharedNetwork has two servers behind one address. The first is n.server.
type sharedNetwork struct {
	*network
	mux   *Mux
	other *Server
	nodes [2]*node
}

// pair is two servers that the network steps as one.
type pair struct {
	*Server
	nodes *[2]*node
}

func (p pair) Poll(now time.Duration) []transport.Event {
	p.nodes[0].step(now)
	p.nodes[1].step(now)
	return nil
}

func newSharedNetwork(t *testing.T) *sharedNetwork {
	n := &sharedNetwork{network: newNetwork(t, ServerConfig{})}
	sock, cfg := n.server.sock, ServerConfig{Random: rand.NewChaCha8([32]byte{1})}
	n.mux = NewMux(sock)
	n.server, n.other = must(n.mux.NewServer(sock, cfg)), must(n.mux.NewServer(sock, cfg))
	n.nodes = [2]*node{{Endpoint: n.server}, {Endpoint: n.other}}
	n.host.Endpoint = pair{n.server, &n.nodes}
	return n
}

func (n *sharedNetwork) join(s *Server) *node {
	c := n.dial(must(s.Mint(n.now, serverAddr)))
	n.run(time.Second)
	return c
}

func TestSharedSocketKeepsServersApart(t *testing.T) {
	n := newSharedNetwork(t)
	a, b := n.join(n.server), n.join(n.other)
	a.Send(1, []byte("to first"))
	b.Send(1, []byte("to second"))
	n.server.Send(1, []byte("from first"))
	n.other.Send(1, []byte("from second"))
	n.run(time.Second)
	carried(t, n.nodes[0], "to first")
	carried(t, n.nodes[1], "to second")
	carried(t, a, "from first")
	carried(t, b, "from second")
	equal(t, "strays", n.server.Drops().Unauthentic+n.other.Drops().Unauthentic+n.mux.Drops().Total(), 0)

	n.other.Close(n.now)
	n.run(time.Second)
	closedWith(t, b, transport.ErrClosed, "closed")
	n.join(n.other)
	if n.mux.Drops().BadToken == 0 || n.mux.routes.Len() != 1 || len(n.mux.lines) != 1 {
		t.Errorf("a closed server leaves %d routes, %d lines and %+v", n.mux.routes.Len(), len(n.mux.lines), n.mux.Drops())
	}
}

func TestAnAddressBelongsToItsFirstServerUntilItLeaves(t *testing.T) {
	n := newSharedNetwork(t)
	c := n.join(n.server)
	request := parsed(must(n.other.Mint(n.now, serverAddr))).request.append(nil)
	n.inject(c.addr, serverAddr, request)
	c.Send(1, []byte("still here"))
	n.run(time.Second)
	carried(t, n.nodes[0], "still here")
	equal(t, "refusals", n.other.Drops().AddressTaken, 1)

	c.Disconnect(1)
	n.run(time.Second)
	equal(t, "routes after the leave", n.mux.routes.Len(), 0)
	n.inject(c.addr, serverAddr, request)
	n.run(time.Second)
	equal(t, "routes during a handshake", n.mux.routes.Len(), 1)
	n.run(tokenLifetime * time.Second)
	equal(t, "routes once it is abandoned", n.mux.routes.Len(), 0)
}

func TestNeitherRequestsNorOneClientCrowdOutTheRest(t *testing.T) {
	n := newSharedNetwork(t)
	loud, quiet := n.join(n.server), n.join(n.server)
	forged := parsed(n.mint()).request.append(nil)
	forged[len(forged)-1]++
	const each = 2000 // both fit in one Poll
	for range each {
		n.inject(strangerAt, serverAddr, forged)
		n.inject(loud.addr, serverAddr, []byte{0xff})
	}
	quiet.Send(1, []byte("heard"))
	n.run(time.Second)
	carried(t, n.nodes[0], "heard")
	if got, want := n.mux.Drops().Overflow, uint64(2*each-maxWaitingRequests-maxWaitingPerAddress); got < want {
		t.Errorf("%d datagrams overflowed, not %d", got, want)
	}
}

// endless is a socket that is never empty.
type endless struct {
	batch []transport.Datagram
	read  int
}

func (e *endless) Read(time.Duration) []transport.Datagram {
	e.read += len(e.batch)
	return e.batch
}
func (*endless) Write(netip.AddrPort, []byte) {}
func (*endless) Flush(time.Duration)          {}

func TestFloodBoundsAPollOfASharedSocketAndAllocatesNothing(t *testing.T) {
	stranger := netip.MustParseAddrPort("127.0.0.1:9")
	sock := &endless{batch: []transport.Datagram{{From: strangerAt, Data: []byte{0xff}}, {From: stranger, Data: []byte{0xff}}}}
	s := must(NewMux(sock).NewServer(sock, ServerConfig{Random: rand.NewChaCha8([32]byte{})}))
	s.line.hold(strangerAt)
	s.Poll(0)
	equal(t, "datagrams read", sock.read, minServerReads)
	equal(t, "kept up", s.line.keptUp(), false)
	equal(t, "allocations", testing.AllocsPerRun(10, func() { s.Poll(0) }), 0)
}
