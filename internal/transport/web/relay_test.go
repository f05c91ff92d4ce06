//go:build !js

package web_test

import (
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
)

// narrowest is the UDP payload of an IPv6 packet of 1,280 bytes.
const narrowest = 1280 - 40 - 8

// relay is a narrow path for one client, which can be cut towards that client.
type relay struct {
	port uint16
	cut  atomic.Bool
}

func newRelay(t *testing.T, server netip.AddrPort) *relay {
	socket, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(loopback))
	if err != nil {
		t.Fatal(err)
	}
	r := &relay{port: socket.LocalAddr().(*net.UDPAddr).AddrPort().Port()}
	var running sync.WaitGroup
	t.Cleanup(func() {
		_ = socket.Close()
		running.Wait()
	})
	running.Go(func() {
		var client netip.AddrPort
		for buffer := make([]byte, 2048); ; {
			n, from, err := socket.ReadFromUDPAddrPort(buffer)
			switch {
			case err != nil:
				return
			case n > narrowest:
			case from != server:
				client = from
				_, _ = socket.WriteToUDPAddrPort(buffer[:n], server)
			case !r.cut.Load():
				_, _ = socket.WriteToUDPAddrPort(buffer[:n], client)
			}
		}
	})
	return r
}
