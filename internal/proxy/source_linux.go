package proxy

import (
	"net"

	"golang.org/x/sys/unix"
)

// askDestinations has each datagram come with a control message that names the
// address it was sent to. Given back with a reply, the same message makes that
// address the source. If the socket refuses, the system picks the source.
func askDestinations(socket *net.UDPConn) {
	raw, err := socket.SyscallConn()
	if err != nil {
		return
	}
	_ = raw.Control(func(fd uintptr) {
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IP, unix.IP_PKTINFO, 1)
		_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1)
	})
}
