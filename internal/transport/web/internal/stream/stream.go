// Package stream is what both ends of a WebSocket share: its subprotocols, its
// limits and its errors.
package stream

import (
	"fmt"

	"github.com/sametick/sametick/internal/transport"
)

// A client offers every subprotocol, and the server's choice is its verdict.
// Browsers hide the status of a refused upgrade, but not this.
const (
	ProtocolAdmitted = "sametick.1"
	ProtocolFull     = "sametick.full"
	ProtocolNoMatch  = "sametick.nomatch"
)

// Protocols lists what a client offers.
func Protocols() []string { return []string{ProtocolAdmitted, ProtocolFull, ProtocolNoMatch} }

// OutboxBytes is how much waits to be written. A packet that does not fit is lost.
const OutboxBytes = 64 << 10

// What one client may send, framing included.
const (
	ReadRate  = 512 << 10 // bytes per second
	ReadBurst = 128 << 10
)

// ErrBadMessage ends a connection whose other side does not speak the protocol.
var ErrBadMessage = fmt.Errorf("%w: it sent something other than a binary message of at most %d bytes",
	transport.ErrClosed, transport.MaxPayload)

// Verdict is nil if the subprotocol that a server chose admits the client.
func Verdict(url, protocol string) error {
	switch protocol {
	case ProtocolAdmitted:
		return nil
	case ProtocolFull:
		return transport.ErrFull
	case ProtocolNoMatch:
		return transport.ErrNoMatch
	default:
		return fmt.Errorf("%w: %s is a WebSocket server, but not Sametick's; check the URL", transport.ErrClosed, url)
	}
}

// Unreachable is the error of a dial that failed.
func Unreachable(url string, cause error) error {
	return fmt.Errorf("%w: cannot open %s; check that the server is running, that it allows this page's origin, "+
		"and that an https page uses wss (%w)", transport.ErrClosed, url, cause)
}
