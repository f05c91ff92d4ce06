// Package mailbox joins a connection that goroutines or a browser drive to a
// tick that polls it: messages that arrive at any moment become events, and
// packets wait briefly to be sent.
package mailbox

import (
	"time"
)

const (
	// InboxPackets is how many packets wait for a Poll. One more displaces the oldest.
	InboxPackets = 256
	// Timeout is the silence that ends a connection or a dial.
	Timeout = 10 * time.Second
	// MaxAge is how long a packet may wait to be sent.
	MaxAge = 100 * time.Millisecond
)

// Wake puts a value in c, unless that would block.
func Wake(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}
