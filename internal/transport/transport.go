// Package transport is the seam between the core, which is handed time and
// packets, and whatever carries them.
//
// Every time here is a monotonic duration since an epoch that the driver picks.
package transport

import (
	"errors"
	"fmt"
	"net/netip"
	"time"
)

// MaxPayload is the most bytes that one packet carries, on every transport.
const MaxPayload = 1200

// Overhead is what IPv4, UDP and netcode add to a payload, in bytes.
const Overhead = 47

// CheckPayload panics unless a packet can hold the payload.
func CheckPayload(payload []byte) {
	if len(payload) < 1 || len(payload) > MaxPayload {
		panic(fmt.Sprintf("transport: Send of %d bytes; a packet holds 1 to %d", len(payload), MaxPayload))
	}
}

// Reasons for which a connection closes. An Event's Err matches one of them.
var (
	ErrClosed   = errors.New("the connection is closed")
	ErrTimedOut = errors.New("the connection timed out")
	ErrFull     = errors.New("the server is full")
)

// Reasons for which a dial fails.
var (
	// ErrFingerprint reports a server that is not the one that an invite names.
	ErrFingerprint = errors.New("the server's fingerprint does not match")
	// ErrNoMatch reports a server that has no match of the invite's name.
	ErrNoMatch = errors.New("the server has no such match")
	// ErrNotListening reports a machine that answers, and has no server on the port.
	ErrNotListening = errors.New("nothing is listening")
)

// Peer names one connection of an Endpoint. It is never zero and never reused.
type Peer uint64

// Kind says what an Event reports.
type Kind uint8

// A connection is Opened once, carries Packets, and is Closed once. A dial that
// fails is Closed without having been Opened.
const (
	Opened Kind = 1
	Packet Kind = 2
	Closed Kind = 3
)

// Event is one thing that happened to a connection.
type Event struct {
	Kind Kind
	Peer Peer
	At   time.Duration // when it arrived; never later than the Poll that reports it
	Data []byte        // a Packet's payload
	Err  error         // why it Closed
}

// Endpoint is a set of connections that carry authentic packets, each at most
// once, which may be lost or reordered. One goroutine uses it, and no method
// blocks. A server's endpoint has many peers and a client's has one.
type Endpoint interface {
	// Poll returns what happened since the last call. The events and their
	// data last until the next Poll.
	Poll(now time.Duration) []Event
	// Send queues a copy of 1 to MaxPayload bytes. A closed peer is ignored.
	Send(peer Peer, payload []byte)
	// Backlog is how many flushed bytes still wait on this machine.
	Backlog(peer Peer) int
	// Disconnect closes a connection after what was sent on it. Later polls
	// report nothing more about it.
	Disconnect(peer Peer)
	// Flush puts everything queued on its way.
	Flush(now time.Duration)
}

// OnlyPeer is the other end of a Link.
const OnlyPeer Peer = 1

// Link is one attempt to connect: an Endpoint with the one peer OnlyPeer.
type Link interface {
	Endpoint
	// Close sends what is queued, and frees all that the Link holds.
	Close()
}

// Datagram is one received UDP payload.
type Datagram struct {
	From netip.AddrPort // never an IPv4 address mapped into IPv6
	At   time.Duration
	Data []byte
}

// Socket is a real or simulated UDP socket. One goroutine uses it, and no
// method blocks. A datagram that cannot be sent is lost like any other.
type Socket interface {
	// Read returns a bounded batch of waiting datagrams, empty once there are
	// no more. The caller may overwrite their data, which lasts until the
	// next Read.
	Read(now time.Duration) []Datagram
	// Write queues a copy of data.
	Write(to netip.AddrPort, data []byte)
	// Flush sends what was written.
	Flush(now time.Duration)
}
