package netsim

import (
	"time"

	"github.com/sametick/sametick/fixed"
)

// mostRecalled bounds how many cross packets are played before one of the link's own.
const mostRecalled = 1 << 20

// crossTraffic is other people's packets at the bottleneck. They come as a Poisson
// process, whatever becomes of them.
//
// They are played only while a packet of the link's own is queued. Otherwise the
// queues stand still at next, until catchUp.
type crossTraffic struct {
	random  stream
	size    int
	gap     time.Duration // on average; 0 is no traffic
	next    time.Duration
	blocked bool // next was put off until a full queue has room
	queued  int
}

func (c *crossTraffic) set(now time.Duration, rate int64, size int) {
	var gap time.Duration
	if rate > 0 {
		gap = time.Duration(int64(size) * 8 * int64(time.Second) / rate)
	}
	if c.size = size; gap != c.gap || c.blocked {
		c.gap, c.next, c.blocked = gap, now, false
		c.draw()
	}
}

func (c *crossTraffic) draw() {
	c.next += time.Duration(c.random.exponential().Mul(fixed.Num(c.gap)))
}

// idle reports whether the queues hold nothing but cross traffic.
func (p *pipe) idle() bool { return p.rate.waiting.len+p.traced.waiting.len == p.cross.queued }

// crossWhileBusy plays the cross traffic that comes by now, until the pipe is idle.
// It returns how far the queues may drain.
func (p *pipe) crossWhileBusy(now time.Duration) time.Duration {
	for c := &p.cross; c.gap > 0 && c.next <= now; p.admitCross() {
		if p.drain(c.next); p.idle() {
			return c.next
		}
	}
	return now
}

// catchUp brings the queues of a pipe that has advanced up to its time. Of a long
// idle spell it plays only the end, which is all that they would remember.
func (p *pipe) catchUp() {
	c := &p.cross
	if c.gap == 0 || c.next > p.now {
		return
	}
	memory, service := p.memory()
	if skip := p.now - c.next - memory; skip > service {
		// A queue that never empties would otherwise keep step with the link's own packets.
		p.postpone(skip - time.Duration(c.random.pcg.Uint64()%uint64(service+1)))
	}
	for c.next <= p.now {
		p.drain(c.next)
		p.admitCross()
	}
	p.drain(p.now)
}

// admitCross offers the next cross packet to queues that have drained up to it.
func (p *pipe) admitCross() {
	c := &p.cross
	// All that come before a full queue moves would be dropped too.
	switch c.blocked = true; {
	case p.rate.waiting.len >= p.limit:
		c.next = p.rate.done()
	case p.rate.rate == 0 && p.traced.waiting.len >= p.limit:
		c.next = p.traced.trace.at(p.traced.next)
	default:
		c.blocked = false
		c.queued++
		p.enter(c.next, p.filler(crossPacket, c.size))
	}
	c.draw()
}

// memory is a time in which the queues forget what they hold. That is their drift
// to empty or to full, and then several times what a queue at that load takes to settle.
// service is how long one cross packet takes to send.
func (p *pipe) memory() (memory, service time.Duration) {
	c := &p.cross
	var least time.Duration
	if p.rate.rate > 0 {
		service = time.Duration(int64(c.size) * 8 * int64(time.Second) / p.rate.rate)
	}
	if t := p.traced.trace; t != nil {
		n := len(t.millis)
		least = t.at(int64(n - 1)) // any part of its loop may be an outage
		service = max(service, least/time.Duration(n)*time.Duration(c.size)/opportunityBytes)
	}
	if p.managed {
		least = max(least, 16*codelInterval)
	}
	drift := c.queued
	if service >= c.gap {
		drift = p.limit
	}
	perPlace := min(service/max((c.gap-service).Abs(), 1)+1, mostRecalled) // arrivals in which the queue drifts by one
	arrivals := 32 + 2*time.Duration(drift)*perPlace + 16*perPlace*perPlace
	return min(max(arrivals, least/c.gap+1), mostRecalled, Never/2/c.gap) * c.gap, service
}

// postpone moves an idle pipe's queues, as they are, to a later time.
func (p *pipe) postpone(by time.Duration) {
	p.cross.next += by
	p.rate.since += by
	p.traced.skipTo(p.cross.next)
	for _, q := range [...]*queue{&p.rate.waiting, &p.traced.waiting} {
		for pkt := q.head; pkt != nil; pkt = pkt.next {
			pkt.at += by
		}
	}
	for _, c := range [...]*codel{&p.rateCoDel, &p.traceCoDel} {
		if c.nextDrop += by; c.slowAt != 0 {
			c.slowAt += by
		}
	}
}

// filler returns a packet that takes up room but holds no data. It is not from the
// pool, which would never get back the cross traffic of a pipe that is abandoned.
func (p *pipe) filler(kind kind, size int) *packet {
	pkt := p.spare.pop()
	if pkt == nil {
		pkt = new(packet)
	}
	pkt.kind, pkt.size = kind, size
	p.fillers++
	return pkt
}

// pushAhead puts pkt in front of the cross traffic in q, but for a packet that is
// being sent. Only the link's own packets count towards limit. q is not empty.
func pushAhead(q *queue, pkt *packet, limit int) bool {
	before := q.head
	if before.kind != crossPacket {
		limit--
	}
	for before.next != nil && before.next.kind != crossPacket {
		before, limit = before.next, limit-1
	}
	if limit <= 0 {
		return false
	}
	q.insertAfter(before, pkt)
	return true
}
