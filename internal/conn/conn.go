// Package conn turns one peer's packets into a connection: acknowledgements, a
// reliable stream of messages, updates of which only the newest matters, and a
// pace that follows the link.
//
// A packet that arrives after a newer one counts as lost. So an acknowledged
// update was delivered, and updates are delivered in order.
package conn

import (
	"errors"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// Errors of Send.
var (
	ErrTooLarge   = errors.New("the message is past the size limit")
	ErrOverloaded = errors.New("too much reliable data is waiting for the link")
)

const (
	// Overhead is what IPv4, UDP and the secure transport add to a packet.
	Overhead = 47
	// UpdateRoom is the largest update that fits one packet.
	UpdateRoom = transport.MaxPayload - 24

	// maxParts is the most packets that an update is spread over. A larger one
	// would seldom arrive whole, so it goes by the reliable stream.
	maxParts = 4
	// heartbeat is the longest that a connection stays quiet.
	heartbeat = 100 * time.Millisecond
	// maxBurst is the most packets of reliable data in one Flush, well within
	// what one acknowledgement covers.
	maxBurst = 16
	// maxBacklog is how many bytes may wait in the transport before sending pauses.
	maxBacklog = 2 * transport.MaxPayload
)

// Limits bound the reliable data going one way. Both ends must agree on them.
type Limits struct {
	Message int // bytes in one message
	Window  int // bytes on the way; at most 1 MiB
	Queue   int // bytes that may be waiting when another message is sent
}

// Handler takes what a connection receives. Data lasts until the call returns,
// and an error ends Receive.
type Handler interface {
	Message(data []byte) error
	Update(data []byte, at time.Duration) error
	// Delivered reports that the peer got the update that was sent with tag.
	Delivered(tag uint64)
}

// Stats are a connection's counts so far, with Overhead counted for each packet.
type Stats struct {
	BytesSent, BytesReceived int64
	PacketsSent, PacketsLost int64
}

// Conn is one end of a connection.
type Conn struct {
	// Unpaced makes the connection send without regard to the link's speed.
	Unpaced bool

	endpoint transport.Endpoint
	peer     transport.Peer
	handler  Handler
	stats    Stats
	failure  error // of Receive

	sent     sentLog
	received receivedLog
	rtt      roundTrip
	pace     pace
	out      sender
	in       receiver

	lastHeard, lastSent, lastUpdate time.Duration
	squeezed                        bool // an update left reliable data behind
	squeezedAt                      time.Duration
	large                           largeUpdate
	parts                           []byte // of the update being put together
	nextPart                        int
	packet                          wire.Writer
}

// largeUpdate is an update on its way through the reliable stream.
type largeUpdate struct {
	tag, end uint64 // end is zero when there is none
}

// New starts a connection that opened at now.
func New(e transport.Endpoint, peer transport.Peer, h Handler, out, in Limits, now time.Duration) *Conn {
	return &Conn{
		endpoint: e, peer: peer, handler: h, pace: newPace(now),
		received: receivedLog{earlier: allReceived}, out: sender{limits: out}, in: receiver{limits: in},
		lastHeard: now, lastSent: now - heartbeat, lastUpdate: now - 2*heartbeat,
	}
}

// Stats returns the counts so far.
func (c *Conn) Stats() Stats { return c.stats }

// RTT is the smoothed round trip, or zero before the first acknowledgement.
func (c *Conn) RTT() time.Duration { return c.rtt.smoothed }

// Jitter is the mean deviation of the round trip.
func (c *Conn) Jitter() time.Duration { return c.rtt.deviation }

// LastHeard is when the last packet arrived.
func (c *Conn) LastHeard() time.Duration { return c.lastHeard }

// Unanswered is how long the peer has acknowledged nothing that was sent.
func (c *Conn) Unanswered(now time.Duration) time.Duration {
	if c.sent.newest == c.sent.acked {
		return 0
	}
	return now - c.sent.lastProgress
}

// Drained reports whether the peer has acknowledged every message.
func (c *Conn) Drained() bool { return c.Reached(c.Mark()) }

// Mark names the end of the messages sent so far.
func (c *Conn) Mark() uint64 { return c.out.end() }

// Reached reports whether the peer has acknowledged every message before mark.
func (c *Conn) Reached(mark uint64) bool { return c.out.acked >= mark }

// Send queues a reliable, ordered message. It leaves with the next update, or
// in Flush if none is due. After an error the connection works as before.
func (c *Conn) Send(message []byte) error { return c.out.queue(message, false) }

// Ready reports whether the link has room for an update.
func (c *Conn) Ready(now time.Duration) bool { return !c.streamFirst(now) && c.open(now) }

// streamFirst reports that updates must give way to the reliable stream: it
// holds one, or they have been leaving it too little room.
func (c *Conn) streamFirst(now time.Duration) bool {
	return c.large.end != 0 || c.squeezed && now-c.squeezedAt >= heartbeat
}

func (c *Conn) open(now time.Duration) bool {
	switch {
	case c.endpoint.Backlog(c.peer) > maxBacklog:
		return false
	case c.Unanswered(now) > c.rtt.patience():
		// Nothing is getting through, so more would only go stale in a queue.
		return now-c.lastSent >= heartbeat
	}
	return c.pace.allows(now) || c.Unpaced
}

// Budget is the size of update that the link can carry ten times a second.
func (c *Conn) Budget() int {
	budget := UpdateRoom
	if !c.Unpaced {
		budget = min(budget, c.pace.rate/10-Overhead)
	}
	return budget - min(c.out.unsent(), budget/2)
}

// Update sends data, which replaces every earlier update, with a tag above zero.
func (c *Conn) Update(now time.Duration, tag uint64, data []byte) error {
	parts := (len(data) + UpdateRoom - 1) / UpdateRoom
	if parts > maxParts {
		return c.UpdateReliably(tag, data)
	}
	c.lastUpdate = now
	for part := range parts {
		piece := data[part*UpdateRoom : min(len(data), (part+1)*UpdateRoom)]
		c.write(now, updatePart{data: piece, tag: tag, index: part, last: part == parts-1}, true)
	}
	if waiting := c.out.due(now, &c.sent, c.rtt.resendAfter()) > 0; !waiting || !c.squeezed {
		c.squeezed, c.squeezedAt = waiting, now
	}
	return nil
}

// UpdateReliably sends an update in order with the messages, however long it
// takes. The connection is not Ready until it has arrived.
func (c *Conn) UpdateReliably(tag uint64, data []byte) error {
	if err := c.out.queue(data, true); err != nil {
		return err
	}
	c.large = largeUpdate{tag, c.out.end()}
	return nil
}

// Flush sends what no update is going to carry in time. Call it once a tick or
// a frame, after any Update.
func (c *Conn) Flush(now time.Duration) {
	updating := !c.streamFirst(now) && now-c.lastUpdate < 3*heartbeat/2
	for range maxBurst {
		due := c.out.due(now, &c.sent, c.rtt.resendAfter())
		c.squeezed = c.squeezed && due > 0 && !c.sent.crowded()
		if due == 0 || updating && due < UpdateRoom/2 || c.sent.crowded() || !c.open(now) {
			break
		}
		c.write(now, updatePart{}, true)
		c.squeezed = false
	}
	idle := now-c.lastSent >= heartbeat && (!updating || now-c.lastSent >= 2*heartbeat)
	owed := c.received.unreported >= maxBurst/2 || !updating && c.received.urgent
	if (idle || owed) && c.endpoint.Backlog(c.peer) <= maxBacklog {
		c.write(now, updatePart{}, false)
	}
}

// Push sends the next packet of reliable data now, whatever the pace, as a
// last try before closing.
func (c *Conn) Push(now time.Duration) {
	if !c.Drained() {
		c.write(now, updatePart{}, true)
	}
}
