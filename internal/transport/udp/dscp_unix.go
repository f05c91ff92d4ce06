//go:build unix

package udp

import "golang.org/x/sys/unix"

func setTrafficClass(fd uintptr, ipv6 bool, class int) error {
	// On Linux, IP_TOS also marks the IPv4 traffic of a socket for both families.
	err := unix.SetsockoptInt(int(fd), levelIPv4, unix.IP_TOS, class)
	if ipv6 {
		return unix.SetsockoptInt(int(fd), levelIPv6, unix.IPV6_TCLASS, class)
	}
	return err
}
