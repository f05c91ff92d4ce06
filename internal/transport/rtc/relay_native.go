//go:build !js

package rtc

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"strconv"
	"sync"
	"time"

	"github.com/pion/ice/v4"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
)

const (
	// udpHeadStart is how long a server's UDP has before its TCP is tried.
	udpHeadStart = 250 * time.Millisecond
	// tcpBuffer keeps stale packets from piling up in the kernel.
	tcpBuffer = 16 << 10
	// maxFrame is the longest message that STUN's header can announce.
	maxFrame = 20 + 1<<16
)

// relays are a link's TURN allocations. pion's agent could make them, but it
// would hold one for each URL for as long as the link lives, and stop all its
// checks to wait for each permission.
type relays struct {
	mu       sync.Mutex
	held     []*allocation
	released bool
}

// hold reports false if it is too late.
func (r *relays) hold(a *allocation) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.released {
		r.held = append(r.held, a)
	}
	return !r.released
}

// release frees every allocation but the one at keep.
func (r *relays) release(keep netip.AddrPort) {
	r.mu.Lock()
	r.released = true
	held := r.held
	r.mu.Unlock()
	for _, a := range held {
		if a.address != keep {
			_ = a.Close()
		}
	}
}

// gatherRelay gets an allocation from a server, by UDP if that is prompt.
func (a *agent) gatherRelay(server Server) {
	var headStart time.Duration
	var overUDP, overTCP []*stun.URI
	for _, uri := range server.uris() {
		switch {
		case uri.Scheme == stun.SchemeTypeTURN && uri.Proto == stun.ProtoTypeUDP:
			overUDP, headStart = append(overUDP, uri), udpHeadStart
		case uri.Proto == stun.ProtoTypeTCP && uri.Scheme != stun.SchemeTypeSTUNS:
			overTCP = append(overTCP, uri)
		}
	}
	needTCP, haveUDP := context.WithCancel(a.link.ctx)
	for _, uri := range overUDP {
		a.working.Go(func() {
			if a.addRelay(a.link.ctx, server, uri, viaRelay) == nil {
				haveUDP()
			}
		})
	}
	a.working.Go(func() {
		defer haveUDP()
		select {
		case <-time.After(headStart):
			for _, uri := range overTCP {
				a.working.Go(func() { _ = a.addRelay(a.link.ctx, server, uri, viaRelayTCP) })
			}
		case <-needTCP.Done():
		}
	})
}

func (a *agent) addRelay(ctx context.Context, server Server, uri *stun.URI, via route) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	held, err := allocate(ctx, server, uri, &a.working)
	if err != nil {
		return err
	}
	held.routes = &a.routes
	found := candidate{via, held.address}
	local, err := ice.UnmarshalCandidate(found.attribute())
	if err != nil || !a.relays.hold(held) {
		return errors.Join(err, held.Close())
	}
	a.routes.note(local, via)
	if err := a.ice.AddVirtualCandidate(local, held); err != nil {
		return errors.Join(err, held.Close())
	}
	a.link.find(found)
	return nil
}

func allocate(ctx context.Context, server Server, uri *stun.URI, working *sync.WaitGroup) (*allocation, error) {
	socket, err := dialRelay(ctx, uri)
	if err != nil {
		return nil, err
	}
	cfg := &turn.ClientConfig{Username: server.Username, Password: server.Credential, LoggerFactory: silent}
	if uri.Proto == stun.ProtoTypeUDP {
		cfg.Conn, cfg.TURNServerAddr = connected{socket, socket.RemoteAddr()}, socket.RemoteAddr().String()
	} else {
		cfg.Conn = turn.NewSTUNConn(socket)
	}
	client, err := turn.NewClient(cfg)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	working.Go(func() {
		defer socket.Close()
		buffer := make([]byte, maxFrame)
		for {
			n, from, err := cfg.Conn.ReadFrom(buffer)
			if err == nil {
				_, _ = client.HandleInbound(buffer[:n], from)
			} else if uri.Proto == stun.ProtoTypeTCP || errors.Is(err, net.ErrClosed) {
				return // other errors of UDP are ICMP's, and pass
			}
		}
	})
	relayed, err := client.AllocateWithContext(ctx)
	if err != nil {
		client.Close()
		return nil, errors.Join(err, socket.Close())
	}
	address, _ := netip.ParseAddrPort(relayed.LocalAddr().String())
	return &allocation{PacketConn: relayed, address: address, client: client, socket: socket, permits: map[netip.Addr]*permit{}}, nil
}

// dialRelay prefers IPv4 for UDP, whose dial cannot tell which family works.
func dialRelay(ctx context.Context, uri *stun.URI) (net.Conn, error) {
	var dialer net.Dialer
	address := net.JoinHostPort(uri.Host, strconv.Itoa(uri.Port))
	if uri.Proto == stun.ProtoTypeUDP {
		if conn, err := dialer.DialContext(ctx, "udp4", address); err == nil {
			return conn, nil
		}
		return dialer.DialContext(ctx, "udp6", address)
	}
	conn, err := dialer.DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	if tcp, ok := conn.(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(tcpBuffer)
	}
	if !uri.IsSecure() {
		return conn, nil
	}
	secure := tls.Client(conn, &tls.Config{ServerName: uri.Host})
	if err := secure.HandshakeContext(ctx); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return secure, nil
}
