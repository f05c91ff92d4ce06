package transport

import (
	"net/netip"
	"strings"
)

// SplitAddress divides host:port, and leaves an IPv6 host in its brackets, as a URL
// needs it. It stands in for package net, which a browser's client does not link.
func SplitAddress(address string) (host, port string, ok bool) {
	colon := strings.LastIndexByte(address, ':')
	if colon < 0 {
		return "", "", false
	}
	host, port = address[:colon], address[colon+1:]
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		return host, port, !strings.ContainsAny(host[1:len(host)-1], "[]")
	}
	return host, port, !strings.ContainsAny(host, ":[]")
}

// Unmap turns an IPv4 address that is mapped into IPv6 back into a plain one.
func Unmap(a netip.AddrPort) netip.AddrPort { return netip.AddrPortFrom(a.Addr().Unmap(), a.Port()) }
