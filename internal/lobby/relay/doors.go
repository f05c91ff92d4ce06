//go:build !js

package relay

import (
	"errors"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/stun/v4"

	"github.com/sametick/sametick/internal/ration"
)

// streamPatience is how long a TCP connection may be without an allocation.
const streamPatience = 10 * time.Second

// These are the requests over UDP, and the new TCP connections, from one address.
var (
	requestRate  = ration.Rate{PerSecond: 200, Burst: 2000}
	streamRate   = ration.Rate{PerSecond: 10, Burst: 200}
	loopbackRate = ration.Rate{PerSecond: 20_000, Burst: 50_000}
)

// packetDoor rations requests, as their answers are larger and their sources may be forged.
type packetDoor struct {
	net.PacketConn
	server   *Server
	requests *ration.Limiter
}

func newPacketDoor(conn net.PacketConn, s *Server) packetDoor {
	return packetDoor{conn, s, ration.NewLimiter(requestRate, loopbackRate)}
}

// isRequest looks at the two bits of a STUN message's class.
func isRequest(packet []byte) bool {
	return stun.IsMessage(packet) && packet[0]&0xc1 == 0 && packet[1]&0x10 == 0
}

// ReadFrom fails only once the socket is closed, since pion stops at the first error, and Windows has one for a long packet.
func (d packetDoor) ReadFrom(data []byte) (int, net.Addr, error) {
	for {
		n, from, err := d.PacketConn.ReadFrom(data)
		switch {
		case errors.Is(err, net.ErrClosed):
			return 0, nil, err
		case err != nil:
		case !isRequest(data[:n]) || d.requests.Allow(d.server.cfg.Now(), addrOf(from).Addr()):
			return n, from, nil
		default:
			d.server.metrics.refuse(tooManyRequests)
		}
	}
}

// streamDoor bounds the TCP connections, and closes them with itself.
type streamDoor struct {
	net.Listener
	server  *Server
	accepts *ration.Limiter

	mu   sync.Mutex
	open map[netip.AddrPort]*stream // nil once closed
}

type stream struct {
	net.Conn
	door *streamDoor
}

func newStreamDoor(l net.Listener, s *Server) *streamDoor {
	return &streamDoor{Listener: l, server: s, accepts: ration.NewLimiter(streamRate, loopbackRate), open: map[netip.AddrPort]*stream{}}
}

// Accept likewise waits out a shortage of files.
func (d *streamDoor) Accept() (net.Conn, error) {
	for {
		conn, err := d.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil, err
		} else if err != nil {
			time.Sleep(100 * time.Millisecond)
			continue
		}
		if s := (&stream{conn, d}); d.admit(s) {
			return s, nil
		}
		d.server.metrics.refuse(tooManyRequests)
		_ = conn.Close()
	}
}

func (d *streamDoor) admit(s *stream) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	from := addrOf(s.RemoteAddr())
	if d.open == nil || len(d.open) >= 2*d.server.cfg.Allocations || !d.accepts.Allow(d.server.cfg.Now(), from.Addr()) {
		return false
	}
	d.open[from] = s
	_ = s.SetDeadline(time.Now().Add(streamPatience))
	return true
}

// setPatience lets a connection stay for as long as it has an allocation.
func (d *streamDoor) setPatience(from net.Addr, allocated bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	_, isStream := from.(*net.TCPAddr)
	if s := d.open[addrOf(from)]; s != nil && isStream {
		var deadline time.Time
		if !allocated {
			deadline = time.Now().Add(streamPatience)
		}
		_ = s.SetDeadline(deadline)
	}
}

func (d *streamDoor) Close() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range d.open {
		_ = s.Conn.Close()
	}
	d.open = nil
	return d.Listener.Close()
}

func (s *stream) Close() error {
	s.door.mu.Lock()
	defer s.door.mu.Unlock()
	delete(s.door.open, addrOf(s.RemoteAddr()))
	return s.Conn.Close()
}
