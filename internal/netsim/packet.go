package netsim

import (
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// packet belongs to one queue at a time.
type packet struct {
	next *packet
	at   time.Duration // when it left the last stage, or will leave the delay
	size int           // bytes on the wire
	data []byte
	fate fate // once it has left the queues

	kind     kind
	datagram uint64 // which one this is a fragment of, or 0
	leading  int    // fragments before this last one

	from, to netip.AddrPort // on a Network
	peer     transport.Peer // in a Conditioner
}

// kind tells the fillers, which only take up room, from a packet with data.
type kind uint8

const (
	dataPacket kind = iota
	leadingFragment
	crossPacket
)

// fate is what a recording or a network of routers does to a packet.
type fate struct {
	delay     time.Duration // on top of the link's own
	lost      bool
	twice     bool
	overtakes bool // it does not wait behind slower packets
}

// queue is a list of packets. The zero value is empty.
type queue struct {
	head, tail *packet
	len        int
}

func (q *queue) push(p *packet) {
	if q.head == nil {
		q.head = p
	} else {
		q.tail.next = p
	}
	q.tail = p
	q.len++
}

func (q *queue) pushFront(p *packet) {
	if q.head == nil {
		q.tail = p
	}
	q.head, p.next = p, q.head
	q.len++
}

// insertAfter puts p behind before, which is in q.
func (q *queue) insertAfter(before, p *packet) {
	if before == q.tail {
		q.tail = p
	}
	p.next, before.next = before.next, p
	q.len++
}

// insertByTime puts p behind all that are no later, in a queue that is in order of time.
func (q *queue) insertByTime(p *packet) {
	if q.head == nil || q.head.at > p.at {
		q.pushFront(p)
		return
	}
	before := q.head
	for before.next != nil && before.next.at <= p.at {
		before = before.next
	}
	q.insertAfter(before, p)
}

// pop returns nil from an empty queue.
func (q *queue) pop() *packet {
	p := q.head
	if p != nil {
		q.head, p.next = p.next, nil
		q.len--
	}
	return p
}

// moveTo empties q onto the end of dst.
func (q *queue) moveTo(dst *queue) {
	for q.head != nil {
		dst.push(q.pop())
	}
}

// frameRoom holds any packet that fits an Ethernet frame, so that few ever regrow.
const frameRoom = 1500

// pool recycles packets, so that a run stops allocating once it has seen its
// busiest moment.
type pool struct {
	free queue
	lent int // bytes of memory in the packets that are out
}

// get returns a packet that holds a copy of data.
func (f *pool) get(data []byte, overhead int) *packet {
	p := f.free.pop()
	if p == nil {
		p = &packet{data: make([]byte, 0, frameRoom)}
	}
	p.data, p.size = append(p.data[:0], data...), len(data)+overhead
	f.lent += cap(p.data)
	return p
}

func (f *pool) clone(p *packet) *packet {
	twin := f.get(p.data, p.size-len(p.data))
	twin.at, twin.from, twin.to, twin.peer = p.at, p.from, p.to, p.peer
	return twin
}

func (f *pool) put(p *packet) {
	f.lent -= cap(p.data)
	if cap(p.data) == frameRoom { // keeping larger ones would in time make them all large
		f.free.pushFront(p)
	}
}

func (f *pool) putAll(q *queue) {
	for q.head != nil {
		f.put(q.pop())
	}
}
