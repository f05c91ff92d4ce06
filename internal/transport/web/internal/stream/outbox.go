//go:build !js

package stream

import (
	"encoding/binary"
	"sync"

	"github.com/sametick/sametick/internal/transport/mailbox"
)

// lengthSize is the prefix of a queued packet, and the least that a WebSocket
// frame adds to one.
const lengthSize = 2

// Outbox queues packets from the tick for a goroutine that may block on them.
type Outbox struct {
	mu      sync.Mutex
	queued  []byte // packets behind their lengths
	flushed int    // how much of queued may be written
	writing int    // bytes taken and not yet written
	taken   []byte // belongs to drain
	ready   chan struct{}
}

// newOutbox returns an empty queue.
func newOutbox() *Outbox { return &Outbox{ready: make(chan struct{}, 1)} }

// Send queues a copy of payload if there is room.
func (o *Outbox) Send(payload []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.writing+len(o.queued)+lengthSize+len(payload) <= OutboxBytes {
		o.queued = append(binary.LittleEndian.AppendUint16(o.queued, uint16(len(payload))), payload...)
	}
}

// Flush releases what was sent.
func (o *Outbox) Flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.flushed == len(o.queued) {
		return
	}
	o.flushed = len(o.queued)
	mailbox.Wake(o.ready)
}

// Backlog is how many flushed bytes are unwritten, counting two of framing per packet.
func (o *Outbox) Backlog() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.flushed + o.writing
}

// drain passes each flushed packet to write. One goroutine calls it.
func (o *Outbox) drain(write func([]byte) error) error {
	o.mu.Lock()
	o.taken = append(o.taken[:0], o.queued[:o.flushed]...)
	o.queued = o.queued[:copy(o.queued, o.queued[o.flushed:])]
	o.writing, o.flushed = o.flushed, 0
	o.mu.Unlock()

	for rest := o.taken; len(rest) > 0; {
		end := lengthSize + int(binary.LittleEndian.Uint16(rest))
		if err := write(rest[lengthSize:end]); err != nil {
			return err
		}
		rest = rest[end:]
		o.mu.Lock()
		o.writing = len(rest)
		o.mu.Unlock()
	}
	return nil
}
