//go:build !js

package rtc

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"

	"github.com/pion/turn/v5"

	"github.com/sametick/sametick/internal/transport"
)

const (
	// maxHeld is how many datagrams wait for one permission.
	maxHeld = 4
	// linger is how long freeing an allocation may wait on TCP.
	linger = 250 * time.Millisecond
)

// allocation is an address on a TURN server. Its writes never wait for the server.
type allocation struct {
	net.PacketConn
	address netip.AddrPort
	client  *turn.Client
	socket  net.Conn
	routes  *routes
	closing sync.Once

	mu      sync.Mutex
	permits map[netip.Addr]*permit
}

// permit is the server's leave to exchange datagrams with one address. One that
// is refused, as a private address will be, is not asked for again.
type permit struct {
	granted bool
	held    []heldDatagram
}

type heldDatagram struct {
	data []byte
	to   net.Addr
}

func (a *allocation) WriteTo(data []byte, to net.Addr) (int, error) {
	if udp, ok := to.(*net.UDPAddr); ok && !a.permitted(data, udp) {
		return len(data), nil
	}
	return a.PacketConn.WriteTo(data, to)
}

// permitted reports whether a datagram can go now. If not, it may go later.
func (a *allocation) permitted(data []byte, to *net.UDPAddr) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	ip := to.AddrPort().Addr().Unmap()
	p := a.permits[ip]
	switch {
	case p == nil:
		p = &permit{}
		a.permits[ip] = p
		go a.ask(p, heldDatagram{bytes.Clone(data), to})
	case !p.granted && len(p.held) < maxHeld:
		p.held = append(p.held, heldDatagram{bytes.Clone(data), to})
	}
	return p.granted
}

// ask sends the first datagram to an address, for which pion gets the permission.
func (a *allocation) ask(p *permit, first heldDatagram) {
	if _, err := a.PacketConn.WriteTo(first.data, first.to); err != nil {
		return
	}
	a.mu.Lock()
	held := p.held
	*p = permit{granted: true}
	a.mu.Unlock()
	for _, d := range held {
		_, _ = a.PacketConn.WriteTo(d.data, d.to)
	}
}

// ReadFrom skips a datagram that is premature, or so long that pion's agent would stop reading.
func (a *allocation) ReadFrom(p []byte) (int, net.Addr, error) {
	for {
		n, from, err := a.PacketConn.ReadFrom(p)
		udp, ok := from.(*net.UDPAddr)
		if !errors.Is(err, io.ErrShortBuffer) && (!ok || !a.routes.premature(transport.Unmap(udp.AddrPort()))) {
			return n, from, err
		}
	}
}

// Close gives the address back to the server. A stream is left for its reader to
// close, since a reset would discard the last packets.
func (a *allocation) Close() error {
	a.closing.Do(func() {
		_ = a.socket.SetDeadline(time.Now().Add(linger))
		_ = a.PacketConn.Close()
		a.client.Close()
		if stream, ok := a.socket.(interface{ CloseWrite() error }); !ok || stream.CloseWrite() != nil {
			_ = a.socket.Close()
		}
	})
	return nil
}
