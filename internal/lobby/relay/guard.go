//go:build !js

package relay

import (
	"net/netip"
	"slices"
)

var (
	// inward are the IPv4 addresses that are not on the Internet, and IPv6's tunnel to any of them.
	inward = prefixes("0.0.0.0/8", "10.0.0.0/8", "100.64.0.0/10", "127.0.0.0/8", "169.254.0.0/16", "172.16.0.0/12",
		"192.0.0.0/24", "192.168.0.0/16", "198.18.0.0/15", "224.0.0.0/3", "2001::/32")

	globalIPv6 = netip.MustParsePrefix("2000::/3")
	nat64      = netip.MustParsePrefix("64:ff9b::/96")
	sixToFour  = netip.MustParsePrefix("2002::/16")
)

func prefixes(texts ...string) (all []netip.Prefix) {
	for _, text := range texts {
		all = append(all, netip.MustParsePrefix(text))
	}
	return all
}

func within(all []netip.Prefix, addr netip.Addr) bool {
	return slices.ContainsFunc(all, func(p netip.Prefix) bool { return p.Contains(addr) })
}

// plain gives the IPv4 address that an IPv6 one stands for, if any.
func plain(addr netip.Addr) netip.Addr {
	addr = addr.WithZone("").Unmap()
	switch b := addr.As16(); {
	case nat64.Contains(addr):
		return netip.AddrFrom4([4]byte(b[12:]))
	case sixToFour.Contains(addr):
		return netip.AddrFrom4([4]byte(b[2:6]))
	}
	return addr
}

// guard says which addresses a player may reach through the relay.
type guard struct {
	allowed []netip.Prefix
	own     []netip.Addr // the machine's
}

func (g guard) admits(addr netip.Addr) bool {
	if addr = plain(addr); within(g.allowed, addr) {
		return true
	}
	return (addr.Is4() || globalIPv6.Contains(addr)) && !within(inward, addr) && !slices.Contains(g.own, addr)
}
