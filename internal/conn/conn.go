// Package conn turns one peer's packets into a connection: acknowledgements,
// reliable streams of messages, unreliable messages, updates of which only the
// newest matters, and a pace that follows the link. docs/protocol.md gives the format.
//
// A packet that arrives after a newer one counts as lost. So an acknowledged
// update was delivered, and updates are delivered in order.
package conn

import (
	"errors"
	"time"

	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// Errors of sending. After one, the connection works as before.
var (
	ErrTooLarge   = errors.New("the message is past the size limit")
	ErrOverloaded = errors.New("too much reliable data is waiting for the link")
)

const (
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

// Stats are a connection's counts so far, with transport.Overhead counted for each packet.
type Stats struct {
	BytesSent, BytesReceived                  int64
	PacketsSent, PacketsReceived, PacketsLost int64
}

// Add adds other's counts to s.
func (s *Stats) Add(other Stats) {
	s.BytesSent += other.BytesSent
	s.BytesReceived += other.BytesReceived
	s.PacketsSent += other.PacketsSent
	s.PacketsReceived += other.PacketsReceived
	s.PacketsLost += other.PacketsLost
}

// Conn is one end of a connection. It outlives the transport's connections:
// see Detach and Attach.
type Conn struct {
	// Unpaced makes the connection send without regard to the link's speed.
	Unpaced bool
	// ChannelsAfter holds the channels back until the peer has reached this mark,
	// and so has opened its own.
	ChannelsAfter uint64
	// Terse shortens acknowledgements, for packets so small that those weigh:
	// few are timed, and they leave out losses that the peer has heard of.
	Terse bool
	// Repeats is how many bytes of messages that are on their way may ride in
	// each packet, if that is more than the link's loss would have.
	Repeats int
	// Timed, if set, hears of each round trip that is measured.
	Timed func(t Timing)
	// Meter, if set, hears of each packet that is sent.
	Meter meter.Meter

	endpoint transport.Endpoint // nil while detached
	peer     transport.Peer
	handler  Handler
	stats    Stats
	failure  error // of Receive

	lastAnswer, lastSent, lastUpdate time.Duration
	squeezed                         bool // updates have been leaving reliable data behind
	squeezedAt                       time.Duration
	large                            largeUpdate
	blind                            uint64 // see Blind
	nextPart                         int    // of the update being put together
	scratch                          *Scratch
	channels                         *channels // nil until OpenChannels

	received receivedLog
	rtt      roundTrip
	pace     pace
	sent     sentLog
	main     stream
	parts    []byte // of the update being put together
}

// Timing is when a packet was sent and when it arrived, and its round trip.
type Timing struct {
	Sent, Trip time.Duration
	// Arrived is on the peer's clock, to the millisecond below, and modulo ClockWrap.
	Arrived time.Duration
}

// ClockWrap is the period of Timing.Arrived.
const ClockWrap = time.Millisecond << arrivalBits

// stream is one reliable, ordered stream, both ways.
type stream struct {
	out sender
	in  receiver
}

// largeUpdate is an update on its way through the reliable stream.
type largeUpdate struct {
	tag, start, end uint64 // end is zero when there is none
}

// New starts a connection that opened at now.
func New(e transport.Endpoint, peer transport.Peer, h Handler, out, in Limits, now time.Duration) *Conn {
	c := &Conn{handler: h, main: stream{sender{limits: out}, receiver{limits: in}}, lastAnswer: now, scratch: new(Scratch)}
	c.Attach(e, peer, now)
	return c
}

// Scratch is the memory in which a packet is written or read.
type Scratch struct {
	packet wire.Writer
	frame  Frame
	item   [transport.MaxPayload]byte
}

// ShareScratch has the connection use s, as other connections on its goroutine
// do, so that it stays in the processor's cache.
func (c *Conn) ShareScratch(s *Scratch) { c.scratch = s }

// Detach stops sending. Messages still queue, up to their limits.
func (c *Conn) Detach() { c.endpoint = nil }

// Attached reports whether the connection has a way to its peer.
func (c *Conn) Attached() bool { return c.endpoint != nil }

// Attach carries the connection on over a new path, as its peer must too.
// Packets are numbered afresh, and the reliable streams go on where they were.
func (c *Conn) Attach(e transport.Endpoint, peer transport.Peer, now time.Duration) {
	c.endpoint, c.peer = e, peer
	c.sent, c.received, c.pace = sentLog{}, receivedLog{earlier: allReceived}, newPace(now, c.pace.limit)
	c.lastSent, c.lastUpdate = now-2*heartbeat, now-2*heartbeat
	c.rtt.known, c.squeezed, c.nextPart = false, false, 0
	c.blind++
	for id := range uint8(1 + Channels) {
		if s := c.stream(id); s != nil {
			s.out.loseAll()
		}
	}
}

// stream returns the main stream for zero, and otherwise that of the channel
// below id, if it is open.
func (c *Conn) stream(id uint8) *stream {
	switch {
	case id == 0:
		return &c.main
	case c.channels == nil || id > Channels:
		return nil
	}
	return &c.channels.streams[id-1]
}

// Count tells the Meter, if there is one, of the bits of an event or a command.
func (c *Conn) Count(kind meter.Kind, field, bits int, reliable bool) {
	if c.Meter != nil {
		c.Meter.Message(kind, field, bits, reliable)
	}
}

// Stats returns the counts so far.
func (c *Conn) Stats() Stats { return c.stats }

// RTT is the smoothed round trip, or zero before the first acknowledgement.
func (c *Conn) RTT() time.Duration { return c.rtt.smoothed }

// Jitter is the mean deviation of the round trip.
func (c *Conn) Jitter() time.Duration { return c.rtt.deviation }

// Prefetch asks for the memory that the next packet will use, either way.
func (c *Conn) Prefetch() {
	if l := &c.sent; len(l.packets) > 0 {
		state.Prefetch(l.slot(l.acked + 1))
		state.Prefetch(l.slot(l.acked + 2))
		state.Prefetch(l.slot(l.newest + 1))
	}
}

// Lossy reports that the link has lost over one packet in a hundred of late.
func (c *Conn) Lossy() bool { return c.pace.loss.recent > 100 && c.stats.PacketsLost > 0 }

// Loss is the share of the packets sent of late that were lost.
func (c *Conn) Loss() float64 {
	if c.stats.PacketsLost == 0 { // the estimate starts out wary
		return 0
	}
	return float64(c.pace.loss.recent) / 10000
}

// Blind changes whenever updates may have arrived that Delivered will never
// report. Those were all sent before the next one that it does.
func (c *Conn) Blind() uint64 { return c.blind }

// Incoming gives how many bytes have come of the message or large update that is
// on its way, and how many it has. Both are zero until its start has come.
func (c *Conn) Incoming() (done, total int) { return c.main.in.progress() }

// Rate is how many bytes a second the connection allows itself.
func (c *Conn) Rate() int { return c.pace.rate }

// Limit caps Rate, unless bytes is zero.
func (c *Conn) Limit(bytes int) { c.pace.setLimit(bytes) }

// Queued is how many reliable bytes the peer has not acknowledged.
func (c *Conn) Queued() int { return c.main.out.waiting() + c.channels.waiting() }

// QueuedOnChannels is the part of Queued that SendOn added.
func (c *Conn) QueuedOnChannels() int { return c.channels.waiting() }

// Silence is how long it is since the peer acknowledged anything, on any path.
// A live peer does so several times a second.
func (c *Conn) Silence(now time.Duration) time.Duration { return now - c.lastAnswer }

// Unanswered is like Silence for this path, and leaves out time in which
// nothing was sent.
func (c *Conn) Unanswered(now time.Duration) time.Duration {
	if c.sent.newest == c.sent.acked {
		return 0
	}
	return now - c.sent.lastProgress
}

// Drained reports whether the peer has acknowledged every message of Send.
func (c *Conn) Drained() bool { return c.Reached(c.Mark()) }

// Mark names the end of the messages sent so far.
func (c *Conn) Mark() uint64 { return c.main.out.end() }

// Reached reports whether the peer has acknowledged every message before mark.
func (c *Conn) Reached(mark uint64) bool { return c.main.out.acked >= mark }

// Send queues a reliable, ordered message. It leaves with the next update, or
// in Flush if none is due.
func (c *Conn) Send(message []byte) error { return c.queue(message, 0) }

func (c *Conn) queue(message []byte, flags uint64) error {
	f := &c.scratch.frame
	f.set(message, flags)
	defer f.Release()
	// A large update has a limit of its own, and must leave room for the messages behind it.
	return c.main.out.queue(f, -int(c.large.end-min(c.large.end, max(c.large.start, c.main.out.acked))))
}

// IsControl reports whether a packet is none of a Conn's. Its first byte is then odd.
func IsControl(packet []byte) bool { return len(packet) > 0 && packet[0]&1 != 0 }
