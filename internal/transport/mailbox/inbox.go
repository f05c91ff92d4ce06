package mailbox

import (
	"fmt"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// maxGap is the most silence that one interval between polls counts for. A
// stalled page cannot receive, so its stall says nothing about the other side.
const maxGap = time.Second

// ErrSilent ends a connection after Timeout.
var ErrSilent = fmt.Errorf("%w: the other side went silent", transport.ErrTimedOut)

var errUnanswered = fmt.Errorf("%w: no answer to the handshake; check the address and that its TCP port is open", transport.ErrTimedOut)

// Inbox holds what has happened to one connection since it was last drained. It
// is safe for concurrent use, and the zero value is ready.
type Inbox struct {
	mu          sync.Mutex
	openedAt    time.Time
	announced   bool
	ring        [InboxPackets]received
	head, count int
	endedAt     time.Time
	err         error

	heard    bool
	polled   bool
	polledAt time.Duration
	silence  time.Duration
}

type received struct {
	at   time.Time
	data []byte
}

// Open records that the connection is established. It precedes every Push.
func (b *Inbox) Open() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil {
		b.openedAt, b.heard = time.Now(), true
	}
}

// Push records a copy of a message. An empty one is only a sign of life.
func (b *Inbox) Push(message []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.heard = true
	if len(message) == 0 || b.err != nil {
		return
	}
	if b.count == InboxPackets {
		b.head, b.count = (b.head+1)%InboxPackets, b.count-1
	}
	slot := &b.ring[(b.head+b.count)%InboxPackets]
	slot.at, slot.data = time.Now(), append(slot.data[:0], message...)
	b.count++
}

// End records why the connection closed. The first reason stands.
func (b *Inbox) End(why error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil {
		b.endedAt, b.err = time.Now(), why
	}
}

// Drain adds the waiting events to out. It reports whether the connection has
// closed, after which it must not be called again.
func (b *Inbox) Drain(out *Batch, peer transport.Peer) (closed bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.announced && !b.openedAt.IsZero() {
		b.announced = true
		out.add(transport.Event{Kind: transport.Opened, Peer: peer}, b.openedAt)
	}
	for i := range b.count {
		slot := &b.ring[(b.head+i)%InboxPackets]
		out.add(transport.Event{Kind: transport.Packet, Peer: peer, Data: out.keep(slot.data)}, slot.at)
	}
	b.head, b.count = 0, 0
	if b.err == nil && b.timedOut(out.now) {
		b.endedAt, b.err = out.clock, ErrSilent
		if !b.announced {
			b.err = errUnanswered
		}
	}
	if b.err != nil {
		out.add(transport.Event{Kind: transport.Closed, Peer: peer, Err: b.err}, b.endedAt)
	}
	return b.err != nil
}

func (b *Inbox) timedOut(now time.Duration) bool {
	if b.heard || !b.polled {
		b.silence = 0
	} else {
		b.silence += min(now-b.polledAt, maxGap)
	}
	b.heard, b.polled, b.polledAt = false, true, now
	return b.silence >= Timeout
}

// Batch is the result of one Poll. It reuses its memory.
type Batch struct {
	Events   []transport.Event
	payloads []byte
	previous time.Duration // the Poll before, which everything here came after
	now      time.Duration
	clock    time.Time // the monotonic clock at now
}

// Start empties the batch for a Poll at now.
func (b *Batch) Start(now time.Duration) {
	b.Events, b.payloads = b.Events[:0], b.payloads[:0]
	b.previous, b.now, b.clock = b.now, now, time.Now()
}

func (b *Batch) add(e transport.Event, at time.Time) {
	e.At = min(b.now, max(b.now-b.clock.Sub(at), b.previous))
	b.Events = append(b.Events, e)
}

func (b *Batch) keep(data []byte) []byte {
	start := len(b.payloads)
	b.payloads = append(b.payloads, data...)
	return b.payloads[start:len(b.payloads):len(b.payloads)]
}
