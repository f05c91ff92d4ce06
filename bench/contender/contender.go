//go:build linux

// Package contender gives Sametick, its Go peers and the floor one shape, so that
// the same loops drive them all. docs/benchmarks.md explains each setting.
//
// A contender lives in a process of its own, whose exit is what frees it.
package contender

import (
	"fmt"
	"net"
	"net/netip"
)

// Options are the same at both ends of a contender's connections.
type Options struct {
	// Reliable asks for ordered delivery from client to server, in place of
	// datagrams both ways.
	Reliable bool
	// Size is that of every reliable message, so that a byte stream needs no framing.
	Size    int
	Clients int
	// Largest is the most bytes in a datagram's payload, if that is over 200.
	Largest int
	// Deliver takes each payload, which lasts until it returns. Reliable ones
	// come during Poll, and others on any goroutine.
	Deliver func(payload []byte)
}

// End is a server or a client. One goroutine calls Poll and then Flush, over and over.
type End interface {
	// Poll takes in what has arrived.
	Poll() error
	// Flush sends payload on every connection, unless it is nil, and whatever else is due.
	Flush(payload []byte) error
	// Connections counts those that are open.
	Connections() int
}

// Server is the end that listens, on loopback.
type Server interface {
	End
	Addr() netip.AddrPort
	// Ticket returns what one client needs in order to connect by way of via.
	Ticket(via netip.AddrPort) ([]byte, error)
}

// Contender is a library in one setting.
type Contender struct {
	Listen func(o Options) (Server, error)
	Dial   func(o Options, to netip.AddrPort, ticket []byte) (End, error)
}

// Named returns sametick, floor, quic, kcp, or kcp-fec-D+P with D data shards and P of parity.
func Named(name string) (Contender, error) {
	switch name {
	case "sametick":
		return Contender{listenSametick, dialSametick}, nil
	case "floor":
		return Contender{listenFloor, dialFloor}, nil
	case "quic":
		return Contender{listenQUIC, dialQUIC}, nil
	}
	var k kcpSetting
	if _, err := fmt.Sscanf(name, "kcp-fec-%d+%d", &k.data, &k.parity); err != nil && name != "kcp" {
		return Contender{}, fmt.Errorf("there is no contender %q", name)
	}
	return Contender{k.listen, k.dial}, nil
}

// kernelBuffer is what Sametick's server asks for each way, and so every server does.
const kernelBuffer = 4 << 20

var loopback = netip.MustParseAddrPort("127.0.0.1:0")

// listenUDP opens an ordinary socket, which Go's poller watches.
func listenUDP() (*net.UDPConn, error) {
	socket, err := net.ListenUDP("udp4", net.UDPAddrFromAddrPort(loopback))
	if err != nil {
		return nil, err
	}
	_ = socket.SetReadBuffer(kernelBuffer)
	_ = socket.SetWriteBuffer(kernelBuffer)
	return socket, nil
}
