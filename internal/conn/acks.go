package conn

import (
	"math/bits"
	"time"

	"github.com/sametick/sametick/internal/wire"
)

const (
	numberBits = 12
	// ackSpan is how many packets before the newest one an acknowledgement covers.
	ackSpan     = 32
	allReceived = 1<<ackSpan - 1
	// maxListedGaps is how many missing packets are cheaper to list than to map.
	maxListedGaps = 5
	// The log of sent packets starts small, to stay in the cache, and grows up
	// to logSize when more are on the way.
	firstLogSize = 32
	logSize      = 512

	heldUnit    = 250 * time.Microsecond
	arrivalBits = 14 // of milliseconds
)

// sentPacket is what a packet carried. It fills one cache line.
type sentPacket struct {
	number  uint64
	at      time.Duration
	tag     uint64
	runs    [maxRuns]run
	through uint32 // bytes sent, up to its end; wraps
	size    uint16 // zero once acknowledged
	parts   uint8  // of the update that this packet ends
	nRuns   uint8
}

// sentLog remembers recent packets, which are numbered from one.
type sentLog struct {
	newest, acked   uint64
	lastProgress    time.Duration // of the last news, or of the first packet that awaits any
	total, answered uint32        // bytes sent, and those up to the newest acknowledged packet
	packets         []sentPacket  // a ring, whose size is a power of two
}

func (l *sentLog) add(now time.Duration) *sentPacket {
	if l.newest == l.acked {
		l.lastProgress = now
	}
	if size := len(l.packets); l.newest-l.acked+maxParts >= uint64(size) && size < logSize {
		old := l.packets
		l.packets = make([]sentPacket, max(2*size, firstLogSize))
		for _, p := range old {
			if p.number > 0 {
				*l.slot(p.number) = p
			}
		}
	}
	l.newest++
	p := l.slot(l.newest)
	*p = sentPacket{number: l.newest, at: now}
	return p
}

func (l *sentLog) slot(number uint64) *sentPacket { return &l.packets[number&uint64(len(l.packets)-1)] }

func (l *sentLog) find(number uint64) *sentPacket {
	if number == 0 || number > l.newest {
		return nil
	}
	if p := l.slot(number); p.number == number {
		return p
	}
	return nil
}

// allAcked reports whether the count packets up to last all arrived.
func (l *sentLog) allAcked(last uint64, count int) bool {
	for back := range uint64(count) {
		if p := l.find(last - back); p == nil || p.size != 0 {
			return false
		}
	}
	return true
}

func (l *sentLog) weigh(p *sentPacket, size int) {
	l.total += uint32(size)
	p.size, p.through = uint16(size), l.total
}

func (l *sentLog) inFlight() int { return int(l.total - l.answered) }

// receivedLog is what to acknowledge.
type receivedLog struct {
	newest     uint64
	earlier    uint32 // bit i: packet newest-1-i arrived
	arrived    time.Duration
	unreported int  // packets since the last acknowledgement
	urgent     bool // one of them held reliable data

	timedAt time.Duration
	// The peer has had our word on its packets up to heard. It will have had it up
	// to telling once it acknowledges our packet teller, or a later one.
	heard, telling, teller uint64
}

// terseGap is the least time between a Terse connection's timed acknowledgements.
const terseGap = 45 * time.Millisecond

func (l *receivedLog) add(number uint64, at time.Duration) {
	gap := number - l.newest
	l.earlier = l.earlier<<gap | 1<<(gap-1)
	l.newest, l.arrived = number, at
	l.unreported++
}

func (l *receivedLog) write(w *wire.Writer, now time.Duration, terse bool, sent *sentLog) {
	w.Bits(l.newest, numberBits)
	missing := ^l.earlier
	if terse {
		if sent.acked >= l.teller {
			l.heard, l.telling, l.teller = l.telling, l.newest, sent.newest
		}
		missing &= 1<<min(l.newest-l.heard, ackSpan) - 1
	}
	gaps := min(bits.OnesCount32(missing), maxListedGaps+1)
	w.Uint(uint64(gaps))
	if gaps > maxListedGaps {
		w.Bits(uint64(l.earlier), ackSpan)
	} else {
		for ; missing != 0; missing &= missing - 1 {
			w.Bits(uint64(bits.TrailingZeros32(missing)), 5)
		}
	}
	if w.Bool(l.unreported > 0 && (!terse || now-l.timedAt >= terseGap)) {
		l.timedAt = now
		w.Bits(uint64(l.arrived/time.Millisecond), arrivalBits)
		w.Wide(uint64(min(max(now-l.arrived, 0), time.Minute) / heldUnit))
	}
	l.unreported, l.urgent = 0, false
}

// acks is an acknowledgement as read.
type acks struct {
	newest  uint64
	earlier uint32
	timed   bool
	arrived uint64        // the low bits of the peer's clock when newest came
	held    time.Duration // how long the peer waited to say so
}

func readAcks(r *wire.Reader, newestSent uint64) acks {
	behind := (newestSent - r.Bits(numberBits)) & (1<<numberBits - 1)
	a := acks{newest: newestSent - behind, earlier: allReceived}
	if behind > newestSent {
		r.Fail()
	}
	if gaps := r.Within(r.Uint(), maxListedGaps+1); gaps > maxListedGaps {
		a.earlier = uint32(r.Bits(ackSpan))
	} else {
		for range gaps {
			a.earlier &^= 1 << r.Bits(5)
		}
	}
	if a.timed = r.Bool(); a.timed {
		a.arrived = r.Bits(arrivalBits)
		a.held = time.Duration(r.Within(r.Wide(), int(time.Minute/heldUnit))) * heldUnit
	}
	return a
}

// acknowledge acts on the packets that a newly reports, oldest first.
func (c *Conn) acknowledge(a acks, at time.Duration) {
	if a.newest <= c.sent.acked {
		return
	}
	lost := int64(a.newest - c.sent.acked)
	if lost > ackSpan+1 || c.sent.newest-c.sent.acked >= logSize-2*maxParts {
		c.blind++
	}
	for back := min(a.newest-c.sent.acked-1, ackSpan); back <= ackSpan; back-- {
		p := c.sent.find(a.newest - back)
		if p == nil || back > 0 && a.earlier&(1<<(back-1)) == 0 {
			continue
		}
		lost--
		for _, r := range p.runs[:p.nRuns] {
			if freed := c.stream(r.stream).out.acknowledge(r); r.stream > 0 {
				c.channels.queued -= freed
			}
		}
		c.pace.acknowledge(p)
		p.size = 0
		if p.parts > 0 && c.sent.allAcked(p.number, int(p.parts)) {
			c.handler.Delivered(p.tag)
		}
	}
	c.stats.PacketsLost += lost
	c.pace.count(int(a.newest-c.sent.acked), int(lost))
	c.sent.acked, c.sent.lastProgress, c.lastAnswer = a.newest, at, max(c.lastAnswer, at)
	if p := c.sent.find(a.newest); p != nil {
		if c.sent.answered = p.through; a.timed {
			trip := max(at-p.at-a.held, 0)
			c.rtt.add(trip)
			if c.pace.observe(p, a.arrived, trip, at); c.Timed != nil {
				c.Timed(Timing{Sent: p.at, Trip: trip, Arrived: time.Duration(a.arrived) * time.Millisecond})
			}
		}
	}
	if c.large.end != 0 && c.main.out.acked >= c.large.end {
		c.large.end = 0
		c.handler.Delivered(c.large.tag)
	}
}
