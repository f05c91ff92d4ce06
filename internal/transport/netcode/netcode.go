// Package netcode secures UDP connections with the netcode 1.02 standard.
//
// It has no clock, goroutine or socket of its own. It is handed the time, a
// [transport.Socket] and a source of random bytes, and the same inputs always
// produce the same datagrams.
package netcode

import "time"

// protocolID tells Sametick's tokens and packets from those of other netcode
// applications. On the wire it spells "sametick".
const protocolID uint64 = 0x6b636974656d6173

// realmProtocol is the protocol id of one of the servers that share a socket.
// All of them keep the half of protocolID that spells "same".
func realmProtocol(realm uint32) uint64 { return protocolID ^ uint64(realm)<<32 }

func isSametick(protocol uint64) bool { return (protocol^protocolID)<<32 == 0 }

const (
	version = "NETCODE 1.02\x00"
	keySize = 32
	tagSize = 16

	defaultTimeout = 10 * time.Second

	// sendInterval paces handshake packets and keep-alives. Requests at this
	// pace take 35 kbit/s; at the standard's 10 Hz they overfill 64 kbit/s.
	sendInterval = 250 * time.Millisecond

	// A disconnect is never acknowledged, so it is repeated.
	disconnectCopies = 5
)

// overdue reports whether a silence has lasted too long. While datagrams are
// left unread the peer's may be among them, so it gets twice the time: a flood
// neither expels a live peer early nor keeps a dead one for ever.
func overdue(silence, timeout time.Duration, drained bool) bool {
	if !drained {
		silence /= 2
	}
	return silence >= timeout
}
