package rtc

import (
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// A data channel is agreed beforehand as stream 0, on SCTP port 5000. A binary
// message is a packet, and a text message is one of these.
const (
	stillHere = "here"
	goodbye   = "bye"
)

const (
	// keepAlive is the longest that a side says nothing.
	keepAlive = time.Second
	// goodbyes is how often a goodbye is sent, since any may be lost.
	goodbyes = 3
)

var errBadMessage = fmt.Errorf("%w: the other player sent a message of more than %d bytes", transport.ErrClosed, transport.MaxPayload)
