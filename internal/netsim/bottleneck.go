package netsim

import "time"

// rateQueue sends packets one after another at a fixed speed.
//
// It works out a departure only once time has reached it, so that a change of
// speed applies to everything still waiting. Before a push or a set, the caller
// must pop all that is due by then.
type rateQueue struct {
	waiting queue
	rate    int64         // bits per second; 0 is unlimited
	since   time.Duration // when sent was last brought up to date
	sent    int64         // of the first packet, in billionths of a bit
}

func (b *rateQueue) set(now time.Duration, rate int64) {
	if b.waiting.head != nil {
		b.sent += int64(now-b.since) * b.rate
	}
	b.since, b.rate = now, rate
}

// push queues p at p.at, unless limit packets wait already.
func (b *rateQueue) push(p *packet, limit int) bool {
	if b.waiting.len >= limit {
		return false
	}
	if b.waiting.head == nil {
		b.since, b.sent = p.at, 0
	}
	b.waiting.push(p)
	return true
}

// pop returns the next packet whose last bit has left by now, or nil.
func (b *rateQueue) pop(now time.Duration) *packet {
	p := b.waiting.head
	if p == nil {
		return nil
	}
	done := b.done()
	if done > now {
		return nil
	}
	p.at, b.since, b.sent = done, done, 0
	return b.waiting.pop()
}

// done is when the first packet's last bit leaves. There must be such a packet.
func (b *rateQueue) done() time.Duration {
	if b.rate == 0 {
		return b.since
	}
	left := int64(b.waiting.head.size)*8*int64(time.Second) - b.sent
	return b.since + time.Duration((left+b.rate-1)/b.rate)
}

// traceQueue sends packets at the opportunities of a Trace. Packets share an
// opportunity or span several, and what none of them uses is gone. The caller has
// the same duty as with a rateQueue.
type traceQueue struct {
	waiting queue
	trace   *Trace        // nil is unlimited
	since   time.Duration // when the queue last started or changed trace
	next    int64         // the opportunity in use
	room    int           // bytes left in it
	sent    int           // bytes of the first packet that took earlier ones
}

func (b *traceQueue) set(now time.Duration, trace *Trace) {
	b.trace = trace
	b.skipTo(now)
}

// skipTo gives up the opportunities until now, inclusive, as Mahimahi does
// before it queues a packet.
func (b *traceQueue) skipTo(now time.Duration) {
	b.since = now
	if b.trace != nil {
		b.next, b.room = b.trace.after(now), opportunityBytes
	}
}

// push queues p at p.at, unless limit packets wait already.
func (b *traceQueue) push(p *packet, limit int) bool {
	if b.waiting.len >= limit {
		return false
	}
	if b.waiting.head == nil {
		b.skipTo(p.at)
		b.sent = 0
	}
	b.waiting.push(p)
	return true
}

// pop returns the next packet whose last byte has left by now, or nil.
func (b *traceQueue) pop(now time.Duration) *packet {
	p := b.waiting.head
	if p == nil {
		return nil
	}
	if b.trace == nil {
		p.at = b.since
		return b.waiting.pop()
	}
	for at := b.trace.at(b.next); at <= now; at = b.trace.at(b.next) {
		if left := p.size - b.sent; left <= b.room {
			p.at, b.room, b.sent = at, b.room-left, 0
			return b.waiting.pop()
		}
		b.sent += b.room
		b.next, b.room = b.next+1, opportunityBytes
	}
	return nil
}
