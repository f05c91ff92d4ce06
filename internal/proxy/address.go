package proxy

import (
	"errors"
	"net"
	"net/netip"
	"slices"

	"github.com/sametick/sametick/internal/transport"
)

// kernelBuffer is asked for each way on each socket, so that a burst is not lost
// before it reaches its link.
const kernelBuffer = 4 << 20

func resolveServer(hostport string) (netip.AddrPort, error) {
	resolved, err := net.ResolveUDPAddr("udp", hostport)
	if err != nil {
		return netip.AddrPort{}, err
	}
	if resolved.Port == 0 {
		return netip.AddrPort{}, errors.New("it needs a port")
	}
	to := transport.Unmap(resolved.AddrPort())
	switch ip := to.Addr(); {
	case ip == netip.IPv6Unspecified():
		to = netip.AddrPortFrom(netip.IPv6Loopback(), to.Port())
	case !ip.IsValid() || ip.IsUnspecified():
		to = netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), to.Port())
	case ip.IsMulticast():
		return netip.AddrPort{}, errors.New("it is a multicast group; give one server's address")
	}
	return to, nil
}

// bind takes the same port for TCP and UDP.
func (p *Proxy) bind() error {
	if p.config.Listen == "" {
		return errors.New("write it as HOST:PORT")
	}
	wanted, err := net.ResolveTCPAddr("tcp", p.config.Listen)
	if err != nil {
		return err
	}
	// A port that the system picks for TCP may be taken for UDP.
	for tries := 16; ; tries-- {
		if p.tcp, err = net.ListenTCP("tcp", wanted); err != nil {
			return err
		}
		p.addr = transport.Unmap(p.tcp.Addr().(*net.TCPAddr).AddrPort())
		if p.udp, err = net.ListenUDP("udp", net.UDPAddrFromAddrPort(p.addr)); err == nil {
			break
		}
		_ = p.tcp.Close()
		if wanted.Port != 0 || tries == 0 {
			return err
		}
	}
	enlarge(p.udp)
	if p.addr.Addr().IsUnspecified() {
		askDestinations(p.udp)
	}
	return nil
}

func (p *Proxy) unbind() {
	_ = p.tcp.Close()
	_ = p.udp.Close()
}

// enlarge leaves the system's sizes in place if it refuses.
func enlarge(socket *net.UDPConn) {
	_ = socket.SetReadBuffer(kernelBuffer)
	_ = socket.SetWriteBuffer(kernelBuffer)
}

// reaches reports whether what is sent to to arrives at a socket bound to bound.
func reaches(to, bound netip.AddrPort) bool {
	ip := to.Addr().WithZone("")
	switch {
	case to.Port() != bound.Port():
		return false
	case !bound.Addr().IsUnspecified():
		return ip == bound.Addr().WithZone("")
	case ip.IsLoopback():
		return true
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(ip.AsSlice())
	})
}
