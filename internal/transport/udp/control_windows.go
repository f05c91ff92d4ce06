package udp

import (
	"math/bits"

	"golang.org/x/sys/windows"
)

const (
	controlLengthSize = bits.UintSize / 8
	controlAlign      = controlLengthSize

	info4Type        = windows.IP_PKTINFO
	info4Size        = 8 // the address, then an interface index
	info4Source      = 0
	info4Destination = 0
	info6Type        = windows.IPV6_PKTINFO
)

// askDestinations has the socket say where each datagram was sent. A family
// that refuses is answered from whichever address the system picks.
func askDestinations(fd uintptr) {
	_ = windows.SetsockoptInt(windows.Handle(fd), levelIPv4, windows.IP_PKTINFO, 1)
	_ = windows.SetsockoptInt(windows.Handle(fd), levelIPv6, windows.IPV6_PKTINFO, 1)
}
