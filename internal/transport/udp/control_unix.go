//go:build linux || darwin

package udp

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	controlLengthSize = unix.SizeofCmsghdr - 8
	controlAlign      = controlLengthSize

	info4Type        = unix.IP_PKTINFO
	info4Size        = unix.SizeofInet4Pktinfo
	info4Source      = unsafe.Offsetof(unix.Inet4Pktinfo{}.Spec_dst)
	info4Destination = unsafe.Offsetof(unix.Inet4Pktinfo{}.Addr)
	info6Type        = unix.IPV6_PKTINFO
)

// askDestinations has the socket say where each datagram was sent. A family
// that refuses is answered from whichever address the system picks.
func askDestinations(fd uintptr) {
	_ = unix.SetsockoptInt(int(fd), levelIPv4, unix.IP_PKTINFO, 1)
	_ = unix.SetsockoptInt(int(fd), levelIPv6, unix.IPV6_RECVPKTINFO, 1)
}
