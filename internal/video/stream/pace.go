//go:build !js

package stream

import (
	"math"
	"time"
)

// minBitrate is the least that a Pace asks of an encoder, in bits a second.
const minBitrate = 100_000

const (
	startBitrate = 600_000
	paceHistory  = 2048 // parcels; it divides 65,536, where their numbers wrap
	// A span is the time over which the link is judged.
	span = 250 * time.Millisecond
	// The least delay of the last one or two eras is taken for an empty queue's.
	era                   = 15 * time.Second
	shortQueue, longQueue = 25 * time.Millisecond, 70 * time.Millisecond
	heavyLoss             = 0.2
	// A change may cost a restart of the encoder and a keyframe, so changes are few.
	settleTime, climbTime, probeTime = time.Second, 2 * time.Second, 10 * time.Second
	// slack is how much longer than the quickest round trip a parcel may go unreported.
	slack = 300 * time.Millisecond
	// trickle is the time between frames on a link that is behind.
	trickle = 300 * time.Millisecond
	never   = time.Duration(math.MaxInt64)
)

// Pace finds the bitrate that a link can carry, and says when to skip a frame. It
// backs off when a queue grows or loss is heavy, and bears with light loss.
//
// It has no clock or socket. The caller tells it of each parcel sent, which may
// be a packet or a whole picture, and of those that the receiver reports. Times
// count from any moment. It is not safe for concurrent use.
type Pace struct {
	bitrate, limit int
	ceiling        int // what the link delivered when last it was full, or 0
	changedAt      time.Duration
	calmSince      time.Duration

	parcels      [paceHistory]parcel
	next, oldest uint16 // those from oldest to next are in flight
	sentAt       time.Duration

	eraStart         time.Duration
	delay, trip      [2]time.Duration // the least one way and there and back, in this era and the last
	queue            time.Duration    // in the last span
	spanStart        time.Duration
	spanDelay        time.Duration // the least
	bytes, got, lost int           // in this span

	// The delay and the rate delivered at the first of a run of cuts that have not moved the delay. The rate is 0 if there is none.
	stuckDelay time.Duration
	stuckRate  int
}

type parcel struct {
	at    time.Duration
	bytes int
}

// NewPace returns a Pace that stays at or under limit, in bits a second.
func NewPace(limit int) *Pace {
	return &Pace{
		bitrate: min(startBitrate, limit), limit: limit,
		delay: [2]time.Duration{never, never}, trip: [2]time.Duration{never, never}, spanDelay: never,
	}
}

// Bitrate is what to ask of the encoder, in bits a second.
func (p *Pace) Bitrate() int { return p.bitrate }

// Trip is the link's round trip, with the queue that the last span found. It is zero before the first report.
func (p *Pace) Trip() time.Duration {
	if trip := min(p.trip[0], p.trip[1]); trip != never {
		return trip + p.queue
	}
	return 0
}

// Sent notes a parcel, and returns the number that Arrived knows it by.
func (p *Pace) Sent(now time.Duration, bytes int) uint16 {
	if p.next-p.oldest == paceHistory {
		p.oldest++
	}
	p.parcels[p.next%paceHistory], p.sentAt = parcel{now, bytes}, now
	p.next++
	return p.next - 1
}

// Ready reports whether to encode a frame now. It is false while the link is
// behind, but for a frame now and then to learn whether it still is.
func (p *Pace) Ready(now time.Duration) bool {
	trip := min(p.trip[0], p.trip[1], time.Second)
	return p.oldest == p.next || now-p.parcels[p.oldest%paceHistory].at < trip+slack || now-p.sentAt >= trickle
}

// Arrived notes a report that a parcel arrived, at a time on the receiver's own
// clock. Earlier parcels that were not reported are forgotten: the report may be what was lost.
func (p *Pace) Arrived(now time.Duration, number uint16, at time.Duration) {
	if !p.inFlight(number) {
		return
	}
	if now-p.eraStart > era {
		p.eraStart, p.delay, p.trip = now, [2]time.Duration{never, p.delay[0]}, [2]time.Duration{never, p.trip[0]}
	}
	if p.got == 0 {
		p.spanStart = now
	} else if now-p.spanStart >= span {
		p.judge(now)
		p.spanStart, p.spanDelay, p.bytes, p.got, p.lost = now, never, 0, 0, 0
	}
	sent := p.parcels[number%paceHistory]
	p.delay[0], p.trip[0] = min(p.delay[0], at-sent.at), min(p.trip[0], now-sent.at)
	p.spanDelay = min(p.spanDelay, at-sent.at)
	p.bytes, p.got, p.oldest = p.bytes+sent.bytes, p.got+1, number+1
}

// Lost notes a report that a parcel is missing. Call it before Arrived for any later one.
func (p *Pace) Lost(number uint16) {
	if p.inFlight(number) {
		p.lost, p.oldest = p.lost+1, number+1
	}
}

func (p *Pace) inFlight(number uint16) bool { return number-p.oldest < p.next-p.oldest }

func (p *Pace) judge(now time.Duration) {
	queue := p.spanDelay - min(p.delay[0], p.delay[1])
	p.queue = queue
	delivered := int(float64(8*p.bytes) / (now - p.spanStart).Seconds())
	full := queue > longQueue || p.lost > 3 && float64(p.lost) > heavyLoss*float64(p.got+p.lost)
	if full || queue > shortQueue {
		p.calmSince = now
	}
	if full {
		if now-p.changedAt >= settleTime && (queue <= longQueue || !p.rerouted(now, delivered)) {
			p.ceiling = max(min(delivered, p.bitrate), p.bitrate/2)
			p.change(now, p.ceiling/5*4)
		}
		return
	}
	p.stuckRate = 0
	// A still picture uses little of its bitrate, which proves nothing of the link.
	if delivered < p.bitrate/2 && p.bitrate >= startBitrate {
		return
	}
	next, wait := p.bitrate/2*3, climbTime
	if p.bitrate < p.ceiling/4*5 {
		next = p.bitrate / 4 * 5
		if next > p.ceiling/10*9 {
			wait = probeTime
		}
	}
	if now-p.changedAt >= wait && now-p.calmSince >= settleTime {
		p.change(now, next)
	}
}

// rerouted is asked before a cut for delay. A link with a queue delivers at its own rate until that has
// drained. So a delay that stays while much less is delivered is the route's, and becomes the new least.
func (p *Pace) rerouted(now time.Duration, delivered int) bool {
	if p.stuckRate == 0 || (p.spanDelay-p.stuckDelay).Abs() > shortQueue/2 {
		p.stuckDelay, p.stuckRate = p.spanDelay, delivered
	}
	if delivered >= p.stuckRate/10*7 {
		return false
	}
	p.eraStart, p.delay, p.trip = now, [2]time.Duration{p.spanDelay, never}, [2]time.Duration{never, never}
	p.queue, p.ceiling, p.stuckRate = 0, 0, 0
	return true
}

func (p *Pace) change(now time.Duration, bitrate int) {
	p.bitrate, p.changedAt = min(max(bitrate, minBitrate), p.limit), now
}
