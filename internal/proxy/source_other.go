//go:build !linux

package proxy

import "net"

// askDestinations leaves the source of replies to the system. Only Linux takes
// a received control message back unchanged.
func askDestinations(*net.UDPConn) {}
