package mailbox

import (
	"sync"
	"time"
)

// queuePackets is how many packets wait to be sent. One more displaces the oldest.
const queuePackets = 64

// Queue holds packets from the tick for a goroutine that may block on them. The
// zero value is ready.
type Queue struct {
	mu                   sync.Mutex
	ring                 [queuePackets]queued
	head, count, flushed int
}

type queued struct {
	flushedAt time.Time
	data      []byte
}

func (q *Queue) at(i int) *queued { return &q.ring[(q.head+i)%queuePackets] }

func (q *Queue) drop() {
	q.head, q.count, q.flushed = (q.head+1)%queuePackets, q.count-1, max(q.flushed-1, 0)
}

// Push adds a copy of payload.
func (q *Queue) Push(payload []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.count == queuePackets {
		q.drop()
	}
	slot := q.at(q.count)
	slot.data = append(slot.data[:0], payload...)
	q.count++
}

// Flush releases what was pushed, and reports whether there was anything.
func (q *Queue) Flush(now time.Time) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	fresh := q.flushed < q.count
	for ; q.flushed < q.count; q.flushed++ {
		q.at(q.flushed).flushedAt = now
	}
	return fresh
}

// Pop appends to buffer the oldest flushed packet that is not stale, if any.
// The newest is never stale, since nothing replaces it.
func (q *Queue) Pop(buffer []byte, now time.Time) []byte {
	q.mu.Lock()
	defer q.mu.Unlock()
	for q.flushed > 1 && now.Sub(q.at(0).flushedAt) > MaxAge {
		q.drop()
	}
	if q.flushed > 0 {
		buffer = append(buffer, q.at(0).data...)
		q.drop()
	}
	return buffer
}

// Bytes counts the flushed packets.
func (q *Queue) Bytes() (n int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range q.flushed {
		n += len(q.at(i).data)
	}
	return n
}
