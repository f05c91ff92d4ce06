//go:build !js

// Package relay is the lobby's own STUN and TURN server, on one port for UDP and TCP.
package relay

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/time/rate"

	"github.com/sametick/sametick/internal/transport"
)

// The defaults of a Config.
const (
	DefaultAllocations        = 4096
	DefaultAccountAllocations = 64
	DefaultRate               = 50_000_000
	DefaultAccountRate        = 1_000_000
)

const (
	realm = "sametick"
	// largestPacket is the most that pion relays at once, and so the least for a rate.
	largestPacket = 1600
	evictInterval = time.Minute
	// inFlight is how long an allocation's last packets, such as a goodbye, may outlast it.
	inFlight = time.Second
)

// Config describes a Server. Only Addr is needed.
type Config struct {
	// Addr is the host and port to listen on. Allocations take their ports on the same host.
	Addr string
	// Public is the address at which players reach it, with the same ports. The default is Addr's.
	Public netip.Addr
	// MinPort and MaxPort bound the ports of allocations. Zero leaves them to the system.
	MinPort, MaxPort uint16
	// Allow has the addresses that it relays to, although they are not public or are the machine's own.
	Allow []netip.Prefix
	// These are the most allocations, and bytes in a second with both directions counted, in all and for one account.
	Allocations, AccountAllocations int
	Rate, AccountRate               int

	// Plays, if set, is asked now and then whether an account may keep its allocations.
	Plays   func(account string) bool
	Metrics prometheus.Registerer
	Now     func() time.Time
}

func (cfg *Config) complete() error {
	cfg.Allocations, cfg.AccountAllocations = cmp.Or(cfg.Allocations, DefaultAllocations), cmp.Or(cfg.AccountAllocations, DefaultAccountAllocations)
	cfg.Rate, cfg.AccountRate = cmp.Or(cfg.Rate, DefaultRate), cmp.Or(cfg.AccountRate, DefaultAccountRate)
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	switch {
	case min(cfg.Allocations, cfg.AccountAllocations) < 0:
		return errors.New("a number of allocations cannot be negative")
	case min(cfg.Rate, cfg.AccountRate) < largestPacket:
		return fmt.Errorf("a rate must be at least %d bytes a second", largestPacket)
	case cfg.MinPort > cfg.MaxPort || cfg.MinPort == 0 && cfg.MaxPort != 0:
		return fmt.Errorf("the ports %d to %d are no range", cfg.MinPort, cfg.MaxPort)
	case cfg.MinPort != 0 && cfg.MinPort < 1024:
		return fmt.Errorf("players send to no port below 1024, and the range starts at %d", cfg.MinPort)
	}
	return nil
}

// Server is safe for concurrent use.
type Server struct {
	cfg     Config
	secret  string
	bound   netip.AddrPort
	inner   netip.Addr // at which one allocation reaches another, as Public may be a router's
	guard   guard
	bytes   *rate.Limiter
	metrics *metrics
	streams *streamDoor
	turn    *turn.Server

	closed  chan struct{}
	evictor sync.WaitGroup

	mu       sync.RWMutex
	byPort   map[uint16]*allocation
	accounts map[string]*account
	origins  map[netip.Prefix]int // allocations, by whence they were made
	freed    map[uint16]time.Time // when each port's last allocation ended
}

// Listen starts a Server. Close must follow.
func Listen(cfg Config) (*Server, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	packets, streams, err := listen(cfg.Addr)
	if err != nil {
		return nil, fmt.Errorf("cannot listen on %q: %w", cfg.Addr, err)
	}
	s := &Server{
		cfg: cfg, secret: rand.Text(), bound: addrOf(packets.LocalAddr()), bytes: rate.NewLimiter(rate.Limit(cfg.Rate), cfg.Rate),
		metrics: newMetrics(cfg.Metrics), closed: make(chan struct{}), byPort: map[uint16]*allocation{}, accounts: map[string]*account{}, origins: map[netip.Prefix]int{},
		freed: map[uint16]time.Time{},
	}
	if err = s.locate(); err == nil {
		err = s.serve(packets, streams)
	}
	if err != nil {
		_, _ = packets.Close(), streams.Close()
		return nil, err
	}
	s.evictor.Go(s.evictNowAndThen)
	return s, nil
}

// listen opens one port for both protocols. A free one for UDP may be taken for TCP, and then another is tried.
func listen(addr string) (packets *net.UDPConn, streams net.Listener, err error) {
	at, err := net.ResolveUDPAddr("udp", addr)
	if err != nil {
		return nil, nil, err
	}
	for range 16 {
		if packets, err = net.ListenUDP("udp", at); err != nil {
			break
		}
		if streams, err = net.Listen("tcp", packets.LocalAddr().String()); err == nil {
			break
		}
		_ = packets.Close()
	}
	return packets, streams, err
}

// locate works out the server's addresses.
func (s *Server) locate() error {
	host := s.bound.Addr()
	s.cfg.Public, s.inner = cmp.Or(s.cfg.Public, host).Unmap(), host
	switch public := s.cfg.Public; {
	case public.IsUnspecified():
		return fmt.Errorf("players cannot be sent to %s; give the public address", s.bound)
	case host.IsUnspecified() && public.Is4():
		s.inner = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case host.IsUnspecified():
		s.inner = netip.IPv6Loopback()
	case host.Is4() != public.Is4():
		return fmt.Errorf("the public address %s and %s are not of one family", public, host)
	}
	s.guard = guard{allowed: s.cfg.Allow, own: []netip.Addr{s.cfg.Public}}
	interfaces, err := net.InterfaceAddrs()
	for _, each := range interfaces {
		if prefix, err := netip.ParsePrefix(each.String()); err == nil {
			s.guard.own = append(s.guard.own, prefix.Addr().Unmap())
		}
	}
	return err
}

func (s *Server) serve(packets *net.UDPConn, streams net.Listener) (err error) {
	s.streams = newStreamDoor(streams, s)
	s.turn, err = turn.NewServer(turn.ServerConfig{
		Realm: realm, AuthHandler: s.authenticate, QuotaHandler: s.hasRoom, StrictAddressFamily: s.cfg.Public.Is4(),
		PacketConnConfigs: []turn.PacketConnConfig{{PacketConn: newPacketDoor(packets, s), RelayAddressGenerator: allocator{s}, PermissionHandler: s.permits}},
		ListenerConfigs:   []turn.ListenerConfig{{Listener: s.streams, RelayAddressGenerator: allocator{s}, PermissionHandler: s.permits}},
		EventHandler: turn.EventHandler{
			OnAllocationCreated: func(from, _ net.Addr, _, _, _ string, _ net.Addr, _ int) { s.noteAllocation(from, true) },
			OnAllocationDeleted: func(from, _ net.Addr, _, _, _ string) { s.noteAllocation(from, false) },
			OnPermissionCreated: func(_, _ net.Addr, _, _, _ string, at net.Addr, peer net.IP) { s.notePermission(at, peer, true) },
			OnPermissionDeleted: func(_, _ net.Addr, _, _, _ string, at net.Addr, peer net.IP) { s.notePermission(at, peer, false) },
		},
		// Whatever it would log, a stranger can cause.
		LoggerFactory: &logging.DefaultLoggerFactory{Writer: io.Discard, DefaultLogLevel: logging.LogLevelDisabled},
	})
	return err
}

// Addr is where players reach the server.
func (s *Server) Addr() netip.AddrPort { return netip.AddrPortFrom(s.cfg.Public, s.bound.Port()) }

// URLs are those of its STUN, and of its TURN over each protocol.
func (s *Server) URLs() []string {
	at := s.Addr().String()
	return []string{"stun:" + at, "turn:" + at + "?transport=udp", "turn:" + at + "?transport=tcp"}
}

// Secret is for Credentials, and is new for each Server.
func (s *Server) Secret() string { return s.secret }

// Close ends every allocation.
func (s *Server) Close() {
	close(s.closed)
	s.evictor.Wait()
	_ = s.turn.Close()
	for _, a := range s.allocations() {
		_ = a.Close()
	}
}

func (s *Server) evictNowAndThen() {
	for s.cfg.Plays != nil {
		select {
		case <-s.closed:
			return
		case <-time.After(evictInterval):
			s.evict(s.cfg.Plays)
		}
	}
}

func (s *Server) allocations() []*allocation {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return slices.Collect(maps.Values(s.byPort))
}

// evict ends the allocations of the accounts that did not play the last time either.
// A match that has only just ended may have results on their way.
func (s *Server) evict(plays func(account string) bool) {
	asked := map[*account]bool{}
	for _, a := range s.allocations() {
		if !asked[a.of] {
			asked[a.of] = true
			if a.of.absences++; plays(a.of.id) {
				a.of.absences = 0
			}
		}
		if a.of.absences > 1 {
			_ = a.Close()
		}
	}
}

func addrOf(addr net.Addr) (at netip.AddrPort) {
	switch addr := addr.(type) {
	case *net.UDPAddr:
		at = addr.AddrPort()
	case *net.TCPAddr:
		at = addr.AddrPort()
	}
	return transport.Unmap(at)
}

func ipOf(ip net.IP) netip.Addr {
	addr, _ := netip.AddrFromSlice(ip)
	return addr.Unmap()
}
