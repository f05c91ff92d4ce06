package netcode

import (
	"bytes"
	"math/rand/v2"
	"net/netip"
	"slices"
	"testing"
	"time"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/sametick/sametick/internal/transport"
)

const tick = 10 * time.Millisecond

var (
	serverAddr = netip.MustParseAddrPort("192.0.2.1:7777")
	strangerAt = netip.MustParseAddrPort("203.0.113.9:999")
	backendKey = [32]byte{1, 2, 3}
	testEpoch  = time.Unix(1_700_000_000, 0)
)

// sent is a datagram as an eavesdropper records it.
type sent struct {
	from, to netip.AddrPort
	at       time.Duration
	data     []byte
}

func (s sent) kind() kind { return kind(s.data[0] & 0xf) }

// network is an in-memory world in virtual time, with one server.
type network struct {
	t       testing.TB
	now     time.Duration
	random  *rand.ChaCha8
	sockets map[netip.AddrPort]*memorySocket
	log     []sent
	lose    func(sent) bool

	server  *Server
	host    *node
	clients []*node
}

// node is an endpoint and everything that it has reported.
type node struct {
	transport.Endpoint
	addr   netip.AddrPort
	events []transport.Event
}

type memorySocket struct {
	net     *network
	addr    netip.AddrPort
	waiting []transport.Datagram
	written []sent
}

func (s *memorySocket) Read(time.Duration) []transport.Datagram {
	batch := s.waiting[:min(len(s.waiting), 16)]
	s.waiting = s.waiting[len(batch):]
	return batch
}

func (s *memorySocket) Write(to netip.AddrPort, data []byte) {
	s.written = append(s.written, sent{from: s.addr, to: to, data: bytes.Clone(data)})
}

func (s *memorySocket) Flush(now time.Duration) {
	for _, d := range s.written {
		d.at = now
		s.net.log = append(s.net.log, d)
		if s.net.lose == nil || !s.net.lose(d) {
			s.net.inject(d.from, d.to, d.data)
		}
	}
	s.written = nil
}

func newNetwork(t testing.TB, cfg ServerConfig) *network {
	n := &network{t: t, random: rand.NewChaCha8([32]byte{7}), sockets: map[netip.AddrPort]*memorySocket{}}
	n.start(cfg)
	return n
}

func backendConfig() ServerConfig {
	return ServerConfig{Key: &backendKey, Addresses: []netip.AddrPort{serverAddr}}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (n *network) socket(addr netip.AddrPort) *memorySocket {
	n.sockets[addr] = &memorySocket{net: n, addr: addr}
	return n.sockets[addr]
}

// start runs a new server in place of any other.
func (n *network) start(cfg ServerConfig) {
	cfg.Random, cfg.Epoch = n.random, testEpoch
	n.server = must(NewServer(n.socket(serverAddr), cfg))
	n.host = &node{Endpoint: n.server, addr: serverAddr}
	n.host.step(n.now)
}

func (n *network) mint() []byte { return must(n.server.Mint(n.now, serverAddr)) }

// backendToken is sealed with the shared key by a clock that is skew seconds ahead.
func (n *network) backendToken(skew uint64, servers ...netip.AddrPort) []byte {
	key := must(chacha20poly1305.NewX(backendKey[:]))
	return must(issue(n.random, key, protocolID, n.server.second(n.now)+skew, defaultTimeout, servers...))
}

func (n *network) dial(token []byte) *node {
	return n.dialFrom(netip.AddrPortFrom(netip.MustParseAddr("198.51.100.1"), uint16(1000+len(n.clients))), token)
}

func (n *network) dialFrom(addr netip.AddrPort, token []byte) *node {
	n.clients = slices.DeleteFunc(n.clients, func(c *node) bool { return c.addr == addr })
	c := &node{Endpoint: must(NewClient(n.socket(addr), token, n.now)), addr: addr}
	n.clients = append(n.clients, c)
	return c
}

// connect completes a handshake and returns the client and the server's name for it.
func (n *network) connect(token []byte) (*node, transport.Peer) {
	n.t.Helper()
	c := n.dial(token)
	n.run(5 * tick)
	opened := n.host.all(transport.Opened)
	if len(c.all(transport.Opened)) != 1 || len(opened) == 0 {
		n.t.Fatalf("no connection: client events %v, server drops %+v", c.events, n.server.Drops())
	}
	return c, opened[len(opened)-1].Peer
}

func (n *network) inject(from, to netip.AddrPort, data []byte) {
	if s := n.sockets[to]; s != nil {
		s.waiting = append(s.waiting, transport.Datagram{From: from, At: n.now, Data: bytes.Clone(data)})
	}
}

func (n *network) run(d time.Duration) {
	for end := n.now + d; n.now < end; {
		n.now += tick
		for _, c := range n.clients {
			c.step(n.now)
		}
		n.host.step(n.now)
	}
}

// sentBy is what an address has sent, of the given kinds or else of all.
func (n *network) sentBy(from netip.AddrPort, kinds ...kind) []sent {
	return slices.DeleteFunc(slices.Clone(n.log), func(s sent) bool {
		return s.from != from || len(kinds) > 0 && !slices.Contains(kinds, s.kind())
	})
}

func (n *network) replay(datagrams []sent) {
	for _, d := range datagrams {
		n.inject(d.from, d.to, d.data)
	}
}

func (n *node) step(now time.Duration) {
	for _, e := range n.Poll(now) {
		e.Data = bytes.Clone(e.Data)
		n.events = append(n.events, e)
	}
	n.Flush(now)
}

func (n *node) all(k transport.Kind) []transport.Event {
	return slices.DeleteFunc(slices.Clone(n.events), func(e transport.Event) bool { return e.Kind != k })
}

func (n *node) payloads() (texts []string) {
	for _, e := range n.all(transport.Packet) {
		texts = append(texts, string(e.Data))
	}
	return texts
}

// closeReason is nil unless the last event is a close.
func (n *node) closeReason() error {
	if len(n.events) == 0 {
		return nil
	}
	return n.events[len(n.events)-1].Err
}

func parsed(token []byte) *connectToken {
	var t connectToken
	return must(&t, t.parse(token))
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %+v, want %+v", what, got, want)
	}
}

func carried(t testing.TB, n *node, want ...string) {
	t.Helper()
	if got := n.payloads(); !slices.Equal(got, want) {
		t.Fatalf("%v received %q, want %q", n.addr, got, want)
	}
}
