package udp

import (
	"net"
	"net/netip"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// classOf returns the traffic class with which a datagram from send arrives.
func classOf(r rig, at netip.AddrPort, send func(to netip.AddrPort)) byte {
	r.Helper()
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(at))
	if err != nil {
		r.Fatal(err)
	}
	defer conn.Close()
	raw, err := conn.SyscallConn()
	if err != nil {
		r.Fatal(err)
	}
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), levelIPv4, unix.IP_RECVTOS, 1)
		_ = unix.SetsockoptInt(int(fd), levelIPv6, unix.IPV6_RECVTCLASS, 1)
	})
	send(conn.LocalAddr().(*net.UDPAddr).AddrPort())
	_ = conn.SetReadDeadline(time.Now().Add(20 * time.Second))
	control := make([]byte, controlSpace)
	_, n, _, _, err := conn.ReadMsgUDPAddrPort(make([]byte, 16), control)
	m, _, ok := nextControl(control[:n])
	if err != nil || !ok {
		r.Fatalf("no traffic class arrived: %v", err)
	}
	if len(m.data) == 4 {
		return byte(native.Uint32(m.data))
	}
	return m.data[0]
}

func TestDSCPMarksEveryFamilyAndEveryWriter(t *testing.T) {
	const expedited = 46
	eachDriver(t, func(r rig) {
		remotes := []netip.AddrPort{netip.MustParseAddrPort("127.0.0.1:0")}
		if hasIPv6() {
			remotes = append(remotes, loopback6)
		}
		for _, remote := range remotes {
			server, client := r.pair(remote)
			for _, s := range []*Socket{client, server, r.keep(listen(r.opener, netip.AddrPort{}))} {
				if class := classOf(r, remote, func(to netip.AddrPort) { send(s, to, []byte("plain")) }); class != 0 {
					r.Errorf("%v marks %#x unasked", s.LocalAddr(), class)
				}
				if err := s.SetDSCP(expedited); err != nil {
					r.Fatal(err)
				}
				own := classOf(r, remote, func(to netip.AddrPort) { send(s, to, []byte("marked")) })
				shared := classOf(r, remote, func(to netip.AddrPort) {
					w := s.NewWriter(1)
					w.Write(to, []byte("marked"))
					w.Flush(0)
				})
				if own != expedited<<2 || shared != own {
					r.Errorf("%v marks %#x to %v, and its Writer %#x", s.LocalAddr(), own, remote.Addr(), shared)
				}
			}
		}
	})
}
