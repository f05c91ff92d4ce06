package rtc

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
)

// route is how a candidate reaches its player. Lower is better.
type route uint8

const (
	viaHost route = iota
	viaNAT
	viaRelay
	viaRelayTCP
)

var routeNames = []string{"host", "srflx", Relay, RelayTCP}

// perRoute bounds the candidates of an attempt, so that a machine with many
// interfaces has room left for those that come later.
var perRoute = [...]int{viaHost: 6, viaNAT: 2, viaRelay: 2, viaRelayTCP: 2}

const maxCandidates = 12

func (r route) relayed() bool { return r >= viaRelay }

// path names a pair of candidates by the worse of its routes.
func (r route) path() string {
	if r.relayed() {
		return routeNames[r]
	}
	return Direct
}

// candidate is all that is told of an ICE candidate. It has no related address,
// which would give away the player behind a relay.
type candidate struct {
	route route
	addr  netip.AddrPort
}

func (c candidate) String() string { return routeNames[c.route] + "/" + c.addr.String() }

func parseCandidate(text string) (candidate, bool) {
	name, address, _ := strings.Cut(text, "/")
	r := slices.Index(routeNames, name)
	addr, err := netip.ParseAddrPort(address)
	return candidate{route(r), addr}, r >= 0 && err == nil && addr.Addr().Zone() == "" && !addr.Addr().Is4In6()
}

// priority ranks by route, as RFC 8445 suggests, and then prefers IPv6.
func (c candidate) priority() uint32 {
	rank := [...]uint32{viaHost: 126 << 24, viaNAT: 100 << 24, viaRelay: 3 << 21, viaRelayTCP: 1 << 21}[c.route]
	if c.addr.Addr().Is6() {
		rank += 1 << 8
	}
	return rank + 255
}

// reachable reports whether a player may be at an address. That rules out
// multicast, and the link-local range in which clouds keep their metadata.
func (c *Config) reachable(ip netip.Addr) bool {
	if ip = ip.Unmap(); c.Loopback {
		return ip.IsLoopback()
	}
	return ip.IsGlobalUnicast() && (ip.Is6() || ip.As4()[0] != 0)
}

// admits reports whether a candidate may join one side's list. Ports below 1024
// belong to other services.
func (c *Config) admits(list []candidate, next candidate, relayOnly bool) bool {
	room := perRoute[next.route]
	for _, known := range list {
		if known.addr == next.addr {
			return false
		}
		if known.route == next.route {
			room--
		}
	}
	return room > 0 && (next.route.relayed() || !relayOnly) && next.addr.Port() >= 1024 && c.reachable(next.addr.Addr())
}

// attribute is the candidate as SDP writes it.
func (c candidate) attribute() string {
	kind := routeNames[min(c.route, viaRelay)]
	if c.route != viaHost {
		kind += " raddr 0.0.0.0 rport 9"
	}
	return fmt.Sprintf("candidate:%d 1 udp %d %v %d typ %s", c.route+1, c.priority(), c.addr.Addr(), c.addr.Port(), kind)
}
