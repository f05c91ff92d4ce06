package udp

import (
	"net/netip"
	"sync"
	"time"
)

// parcel is a datagram that waits to be read or sent.
type parcel struct {
	remote     netip.AddrPort
	local      netip.Addr
	at         time.Time
	start, end int
}

// parcels keeps its datagrams' bytes end to end, so memory follows the traffic.
type parcels struct {
	list  []parcel
	bytes []byte
}

func (p *parcels) data(of parcel) []byte { return p.bytes[of.start:of.end:of.end] }

// queue passes datagrams between two goroutines, and loses those past its limit.
type queue struct {
	mu      sync.Mutex
	limit   int
	waiting parcels
}

func (q *queue) push(p parcel, data []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	w := &q.waiting
	if len(w.list) < q.limit {
		p.start, p.end = len(w.bytes), len(w.bytes)+len(data)
		w.list, w.bytes = append(w.list, p), append(w.bytes, data...)
	}
}

// swap replaces spent with everything that waits, and reuses its memory.
func (q *queue) swap(spent *parcels) {
	q.mu.Lock()
	defer q.mu.Unlock()
	*spent, q.waiting = q.waiting, parcels{spent.list[:0], spent.bytes[:0]}
}
