//go:build !linux

package udp

import "net/netip"

func openNative(addr netip.AddrPort, p profile) (driver, netip.AddrPort, error) {
	return openPortable(addr, p)
}
