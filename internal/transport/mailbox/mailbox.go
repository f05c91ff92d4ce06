// Package mailbox joins a connection that goroutines or a browser drive to a
// tick that polls it: messages that arrive at any moment become events, and
// packets wait briefly to be sent.
package mailbox

import (
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

const (
	// InboxPackets is how many packets wait for a Poll. One more displaces the oldest.
	InboxPackets = 256
	// Timeout is the silence that ends a connection or a dial.
	Timeout = 10 * time.Second
	// MaxAge is how long a packet may wait to be sent.
	MaxAge = 100 * time.Millisecond
)

// CheckPayload panics unless a packet can hold the payload.
func CheckPayload(payload []byte) {
	if len(payload) < 1 || len(payload) > transport.MaxPayload {
		panic(fmt.Sprintf("transport: Send of %d bytes; a packet holds 1 to %d", len(payload), transport.MaxPayload))
	}
}
