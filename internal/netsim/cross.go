package netsim

import (
	"time"

	"github.com/sametick/sametick/fixed"
)

// crossTraffic is other people's packets at the bottleneck. They come as a Poisson
// process, whatever becomes of them.
type crossTraffic struct {
	random stream
	size   int
	gap    time.Duration // on average; 0 is no traffic
	next   time.Duration
}

func (c *crossTraffic) set(now time.Duration, rate int64, size int) {
	var gap time.Duration
	if rate > 0 {
		gap = time.Duration(int64(size) * 8 * int64(time.Second) / rate)
	}
	if c.size = size; gap != c.gap {
		c.gap, c.next = gap, now
		c.draw()
	}
}

func (c *crossTraffic) draw() {
	c.next += time.Duration(c.random.exponential().Mul(fixed.Num(c.gap)))
}

// admitCross queues the cross traffic that comes by now.
func (p *pipe) admitCross(now time.Duration) {
	for c := &p.cross; c.gap > 0 && c.next <= now; c.draw() {
		p.drain(c.next)
		p.enter(c.next, p.filler(crossPacket, c.size))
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
