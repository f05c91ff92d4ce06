// Package udp is [transport.Socket] on the operating system's sockets.
package udp

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// MaxDatagram is the largest UDP payload that crosses any IPv6 path whole.
// A longer one is not sent, and is received cut to MaxDatagram+1 bytes.
const MaxDatagram = 1232

// profile sizes a socket for its role.
type profile struct {
	batch        int // datagrams per system call, each way
	queue        int // datagrams that wait for or on a goroutine, each way
	kernelBuffer int // bytes asked for each way; zero leaves the system's default
	server       bool
}

var (
	serverProfile = profile{batch: 256, queue: 8192, kernelBuffer: 4 << 20, server: true}
	clientProfile = profile{batch: 8, queue: 512}
)

// answersMany reports whether a socket bound to local can be dialled at several
// addresses, and so must choose the source of its replies.
func (p profile) answersMany(local netip.AddrPort) bool {
	return p.server && local.Addr().IsUnspecified()
}

// arrival is a received datagram as a driver knows it.
type arrival struct {
	from  netip.AddrPort
	local netip.Addr // the address it was sent to, if known
	age   time.Duration
	data  []byte
}

// sender is the sending half of a driver.
type sender interface {
	// write leaves the source address to the system if from is invalid.
	write(from netip.Addr, to netip.AddrPort, data []byte)
	flush()
}

// driver is one way of doing I/O. Its methods never block, apart from close.
type driver interface {
	read() []arrival
	sender
	// newSender returns one that another goroutine may use.
	newSender(batch int) sender
	// control runs f on the descriptor.
	control(f func(fd uintptr)) error
	close() error
}

// opener binds a socket. The IPv6 wildcard takes IPv4 too.
type opener func(netip.AddrPort, profile) (driver, netip.AddrPort, error)

// Socket is a bound UDP socket. One goroutine uses it, Close included.
type Socket struct {
	driver  driver // nil once closed
	local   netip.AddrPort
	sources *sources // nil unless the socket answers at several addresses
	floor   time.Duration
	batch   []transport.Datagram
}

var _ transport.Socket = (*Socket)(nil)

// Listen opens a server's socket. As in package net, an unspecified or zero IP
// address means every address of both families, and port 0 picks a free port.
func Listen(addr netip.AddrPort) (*Socket, error) { return listen(openNative, addr) }

// Open opens a client's socket on a free port, fit for talking to remote. For a
// loopback remote it cannot be reached from other machines.
func Open(remote netip.AddrPort) (*Socket, error) { return open(openNative, remote) }

func listen(opener opener, addr netip.AddrPort) (*Socket, error) {
	ip := addr.Addr().Unmap()
	if ip.IsValid() && !ip.IsUnspecified() {
		return bind(opener, netip.AddrPortFrom(ip, addr.Port()), serverProfile)
	}
	return bind(opener, netip.AddrPortFrom(netip.IPv6Unspecified(), addr.Port()), serverProfile)
}

func open(opener opener, remote netip.AddrPort) (*Socket, error) {
	var local netip.Addr
	switch ip := remote.Addr().Unmap(); {
	case !ip.IsValid() || ip.IsUnspecified() || ip.Zone() != "":
		return nil, fmt.Errorf("udp: cannot dial %v: it needs a host's address, without a zone", remote)
	case ip.Is4() && ip.IsLoopback():
		local = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	case ip.Is4():
		local = netip.IPv4Unspecified()
	case ip.IsLoopback():
		local = ip
	default:
		local = netip.IPv6Unspecified()
	}
	return bind(opener, netip.AddrPortFrom(local, 0), clientProfile)
}

func bind(opener opener, addr netip.AddrPort, p profile) (*Socket, error) {
	if addr.Addr().Zone() != "" {
		return nil, fmt.Errorf("udp: cannot bind %v: IPv6 zones are not supported", addr)
	}
	d, local, err := opener(addr, p)
	if err != nil {
		return nil, fmt.Errorf("udp: cannot bind %v: %w", addr, err)
	}
	s := &Socket{driver: d, local: local}
	if p.answersMany(local) {
		s.sources = newSources()
	}
	return s, nil
}

// LocalAddr is the address that the socket is bound to.
func (s *Socket) LocalAddr() netip.AddrPort { return s.local }

// Read implements [transport.Socket].
//
// A datagram's age may come from the wall clock, which can step. So its time is
// kept between now and the last moment known to precede it: the previous
// datagram's time, or the last Read that found nothing.
func (s *Socket) Read(now time.Duration) []transport.Datagram {
	if s.driver == nil {
		return nil
	}
	s.batch = s.batch[:0]
	for _, a := range s.driver.read() {
		s.floor = min(now, max(now-a.age, s.floor))
		s.batch = append(s.batch, transport.Datagram{From: a.from, At: s.floor, Data: a.data})
		if s.sources != nil && a.local.IsValid() {
			s.sources.heard(now, a.from, a.local)
		}
	}
	if len(s.batch) == 0 {
		s.floor = now
	}
	return s.batch
}

// Write implements [transport.Socket]. A full batch may leave before Flush.
func (s *Socket) Write(to netip.AddrPort, data []byte) {
	if s.driver != nil {
		write(s.driver, s.sources, to, data)
	}
}

// Flush implements [transport.Socket].
func (s *Socket) Flush(time.Duration) {
	if s.driver != nil {
		s.driver.flush()
	}
}

// Close sends what was written and releases the socket. After it, every method
// does nothing.
func (s *Socket) Close() error {
	d := s.driver
	if d == nil {
		return nil
	}
	s.driver = nil
	d.flush()
	return d.close()
}
