//go:build !js

package relay

import (
	"errors"
	"math/rand/v2"
	"net"
	"net/netip"

	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"
)

var (
	errOnlyUDP = errors.New("only UDP is relayed, on a port of the server's choice and in its own address family")
	errQuota   = errors.New("too many allocations")
)

// account is one that has allocations.
type account struct {
	id          string
	allocations int
	absences    int // in a row, which only evict counts
	bytes       *rate.Limiter
}

// allocation is a relayed port, behind the guard and the quotas.
type allocation struct {
	*net.UDPConn
	server *Server
	of     *account
	port   uint16
	peers  map[netip.Addr]bool // that have permissions; under the server's lock
}

func (s *Server) roomFor(id string) bool {
	a := s.accounts[id]
	if len(s.byPort) >= s.cfg.Allocations || a != nil && a.allocations >= s.cfg.AccountAllocations {
		s.metrics.refuse(tooManyAllocations)
		return false
	}
	return true
}

// accountsPerOrigin is how many accounts' allocations one address may have, since guests are free.
const accountsPerOrigin = 8

// originOf gives an IPv4 address, or an IPv6 network.
func originOf(from net.Addr) netip.Prefix {
	at, _ := netip.ParseAddrPort(from.String()) // it may be UDP's or TCP's
	addr := at.Addr().Unmap()
	origin, _ := addr.Prefix(min(addr.BitLen(), 64))
	return origin
}

func (s *Server) hasRoom(id, _ string, from net.Addr) bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if s.origins[originOf(from)] >= accountsPerOrigin*s.cfg.AccountAllocations {
		s.metrics.refuse(tooManyAllocations)
		return false
	}
	return s.roomFor(id)
}

func (s *Server) noteAllocation(from net.Addr, held bool) {
	s.streams.setPatience(from, held)
	s.mu.Lock()
	defer s.mu.Unlock()
	if origin := originOf(from); held {
		s.origins[origin]++
	} else if s.origins[origin]--; s.origins[origin] <= 0 {
		delete(s.origins, origin)
	}
}

// permits grants the server's own address too. A permission has no port, so those are checked for each packet.
func (s *Server) permits(_ net.Addr, peer net.IP) bool {
	if addr := ipOf(peer); addr != s.cfg.Public && !s.guard.admits(addr) {
		s.metrics.refuse(forbiddenAddress)
		return false
	}
	return true
}

func (s *Server) notePermission(at net.Addr, peer net.IP, held bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if a := s.byPort[addrOf(at).Port()]; a != nil && held {
		a.peers[ipOf(peer)] = true
	} else if a != nil {
		delete(a.peers, ipOf(peer))
	}
}

// allocator implements turn.RelayAddressGenerator.
type allocator struct{ *Server }

func (allocator) Validate() error { return nil }

func (allocator) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errOnlyUDP
}

func (allocator) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errOnlyUDP }

func (s allocator) AllocatePacketConn(want turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	if want.UserID == "" || want.RequestedPort != 0 || (want.Network == "udp4") != s.cfg.Public.Is4() {
		return nil, nil, errOnlyUDP
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.roomFor(want.UserID) {
		return nil, nil, errQuota
	}
	conn, err := s.bind(want.Network)
	if err != nil {
		s.metrics.refuse(noFreePort)
		return nil, nil, err
	}
	if s.accounts[want.UserID] == nil {
		s.accounts[want.UserID] = &account{id: want.UserID, bytes: rate.NewLimiter(rate.Limit(s.cfg.AccountRate), s.cfg.AccountRate)}
	}
	a := &allocation{UDPConn: conn, server: s.Server, of: s.accounts[want.UserID], port: addrOf(conn.LocalAddr()).Port(), peers: map[netip.Addr]bool{}}
	s.byPort[a.port] = a
	a.of.allocations++
	s.metrics.allocations.Inc()
	return a, net.UDPAddrFromAddrPort(netip.AddrPortFrom(s.cfg.Public, a.port)), nil
}

// bind opens a free port of the range.
func (s *Server) bind(network string) (conn *net.UDPConn, err error) {
	at := &net.UDPAddr{}
	if host := s.bound.Addr(); !host.IsUnspecified() {
		at.IP = host.AsSlice()
	}
	count := int(s.cfg.MaxPort-s.cfg.MinPort) + 1
	err = errQuota
	for i, first := 0, rand.N(count); i < count && err != nil; i++ {
		if at.Port = int(s.cfg.MinPort) + (first+i)%count; s.byPort[uint16(at.Port)] == nil {
			conn, err = net.ListenUDP(network, at)
		}
	}
	return conn, err
}

func (a *allocation) Close() error {
	s := a.server
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.byPort[a.port] != a {
		return nil
	}
	delete(s.byPort, a.port)
	s.freed[a.port] = s.cfg.Now()
	if a.of.allocations--; a.of.allocations == 0 {
		delete(s.accounts, a.of.id)
	}
	s.metrics.allocations.Dec()
	return a.UDPConn.Close()
}

// spend takes a packet from the quotas, if it is within them.
func (a *allocation) spend(bytes int) bool {
	s := a.server
	if now := s.cfg.Now(); !a.of.bytes.AllowN(now, bytes) || !s.bytes.AllowN(now, bytes) {
		s.metrics.refuse(tooManyBytes)
		return false
	}
	s.metrics.bytes.Add(float64(bytes))
	return true
}

// WriteTo loses what it may not send, as a network would.
func (a *allocation) WriteTo(data []byte, addr net.Addr) (int, error) {
	s, to := a.server, addrOf(addr)
	s.mu.RLock()
	sibling := to.Addr() == s.cfg.Public && s.byPort[to.Port()] != nil
	s.mu.RUnlock()
	if sibling {
		to = netip.AddrPortFrom(s.inner, to.Port())
	}
	if !sibling && !s.guard.admits(to.Addr()) {
		s.metrics.refuse(forbiddenAddress)
	} else if a.spend(len(data)) {
		return a.WriteToUDPAddrPort(data, to)
	}
	return len(data), nil
}

// ReadFrom drops a stranger's packets before they can use up the account's quota.
func (a *allocation) ReadFrom(data []byte) (int, net.Addr, error) {
	for s := a.server; ; {
		n, from, err := a.ReadFromUDPAddrPort(data)
		if err != nil {
			return 0, nil, err
		}
		peer := from.Addr().Unmap()
		s.mu.RLock()
		sibling := peer == s.inner && (s.byPort[from.Port()] != nil || s.cfg.Now().Sub(s.freed[from.Port()]) < inFlight)
		if sibling {
			peer = s.cfg.Public
		}
		permitted := a.peers[peer]
		s.mu.RUnlock()
		if permitted && (sibling || s.guard.admits(peer)) && a.spend(n) {
			return n, net.UDPAddrFromAddrPort(netip.AddrPortFrom(peer, from.Port())), nil
		}
	}
}
