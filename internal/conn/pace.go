package conn

import (
	"cmp"
	"time"
)

// Rates are in bytes a second, with transport.Overhead counted.
const (
	startRate = 16_000
	// MinRate is the least that a connection slows to.
	MinRate = 1_000
	// Loss alone takes the rate little lower than this. Bursts of it on a radio
	// link would otherwise starve a game that fills no queue.
	lossFloor = 10_000
	maxRate   = 2_000_000

	// A round gathers the fate of at least this many packets, sent or
	// received over this long, so that its least delay sees through jitter.
	roundSamples = 4
	roundLength  = 200 * time.Millisecond
	// minQueue is the least extra delay that is taken for a queue.
	minQueue = 40 * time.Millisecond
	// Loss is judged over this many packets, and taken for congestion when it is
	// this many percent above what the link loses anyway.
	lossSamples = 64
	lossExcess  = 15
	// burstTime is how much unused time a sender may make up for.
	burstTime = 40 * time.Millisecond
)

// pace finds the rate that the link carries without a queue, and meters it out.
//
// It watches the delay in the sending direction alone, as the peer's clock at
// arrival less ours at sending. The clocks' offset cancels against the least
// such delay seen. Extra delay that a cut in the rate does not shrink is no
// queue of ours, but a longer path or a drifting clock, and becomes the new least.
// Loss is treated alike: what a cut does not shrink is the link's own.
type pace struct {
	rate   int
	limit  int           // the most that rate may be
	freeAt time.Duration // when everything sent so far is paid for
	trip   time.Duration // the round trip without our queue
	loss   losses

	peerClock time.Duration // at the last reported arrival
	least     time.Duration
	last      time.Duration
	jitter    time.Duration // a recent peak
	sampled   bool
	round     round

	ceiling int // what the link carried when it last had a queue; zero before any
	calm    int // rounds of growth past that, with no queue

	// What is known of the queue that is being drained, if any.
	draining bool
	cutAt    time.Duration
	queue    time.Duration // in the last round after the cut; zero before one
	unmoved  int           // rounds in which it stayed the same
	shrank   bool
	before   int // the rate before the first cut
}

// losses are in percent.
type losses struct {
	recent      int // smoothed, in hundredths of a percent
	sent, lost  int // since the last judgement
	own, before int // what the link loses anyway; what led to a cut that is on trial
}

type round struct {
	sentAt         time.Duration
	arrivedAt      time.Duration
	bytes, samples int
	least, most    time.Duration // delays
	rise, fall     time.Duration // the largest, from an earlier delay to a later
	limited        bool          // the rate held something back
}

func newPace(now time.Duration, limit int) pace {
	p := pace{rate: startRate, freeAt: now - burstTime, loss: losses{recent: 500}}
	p.setLimit(limit)
	return p
}

func (p *pace) setLimit(bytes int) {
	p.limit = min(max(cmp.Or(bytes, maxRate), MinRate), maxRate)
	p.rate = min(p.rate, p.limit)
}

// credit is how many bytes may go now without delaying any later.
func (p *pace) credit(now time.Duration) int {
	return int(min(now-p.freeAt, burstTime) * time.Duration(p.rate) / time.Second)
}

// window is how many bytes the path holds at this rate, with time for the peer to answer.
func (p *pace) window() int {
	held := cmp.Or(p.trip, 300*time.Millisecond) + 80*time.Millisecond + 2*p.jitter
	return int(held*time.Duration(p.rate)/time.Second) + 2*UpdateRoom
}

// repeatBytes is how much of a packet repeats may take: one small message on a
// clean link, and more the more it loses.
func (p *pace) repeatBytes() int { return min(40+p.loss.recent*12/100, 320, max(p.rate/50, 40)) }

// clean reports that the link has lost next to nothing of late.
func (p *pace) clean() bool { return p.loss.recent < 10 }

// count takes the news that of so many packets, so many were lost.
func (p *pace) count(sent, lost int) {
	l := &p.loss
	weight := min(sent, 128)
	l.recent = (l.recent*(128-weight) + 10000*lost/sent*weight) / 128
	if sent <= ackSpan { // a longer gap is an outage
		l.sent, l.lost = l.sent+sent, l.lost+lost
	}
}

// lossy judges the loss, once there is enough to judge. It reports congestion, or
// that the last cut did not shrink the loss, of which our rate is then innocent.
func (l *losses) lossy(limited bool) (congested, innocent bool) {
	if l.sent < lossSamples {
		return false, false
	}
	percent, before := 100*l.lost/l.sent, l.before
	l.sent, l.lost, l.before = 0, 0, 0
	switch {
	case before > 0 && percent > l.own+lossExcess/2:
		l.own = max(percent, before)
		return false, true
	case percent > l.own+lossExcess:
		l.before = percent
		return true, false
	}
	if !limited || percent < l.own { // a sender that is pushing may be the cause of more
		l.own += (percent - l.own) / 3
	}
	return false, false
}

func (p *pace) allows(now time.Duration) bool {
	p.round.limited = p.round.limited || now < p.freeAt
	return now >= p.freeAt
}

func (p *pace) spend(now time.Duration, bytes int) {
	p.freeAt = max(p.freeAt, now-burstTime) + time.Duration(bytes)*time.Second/time.Duration(p.rate)
	p.freeAt = min(p.freeAt, now+2*time.Second) // an unpaced sender runs up no lasting debt
}

func (p *pace) acknowledge(sent *sentPacket) {
	p.round.bytes += int(sent.size)
}

// observe takes the low bits of the peer's clock when a packet arrived.
func (p *pace) observe(sent *sentPacket, arrived uint64, trip, now time.Duration) {
	const wrap = ClockWrap
	step := (time.Duration(arrived)*time.Millisecond - sent.at - p.last) % wrap
	step -= step / (wrap / 2) * wrap
	delay := p.last + step
	p.last, p.peerClock = delay, sent.at+delay
	if !p.sampled {
		p.sampled, p.least, p.trip = true, delay, trip
		p.begin(sent)
		return
	}
	// No queue is longer than the whole round trip. That undoes an arrival that a
	// stalled peer dated too early, which would otherwise look like one for good.
	p.least = max(min(p.least, delay), delay-trip-time.Millisecond)
	p.trip += (max(trip-(delay-p.least), time.Millisecond) - p.trip) / 8
	r := &p.round
	if r.samples++; r.samples == 1 {
		r.least, r.most = delay, delay
	}
	r.least, r.most = min(r.least, delay), max(r.most, delay)
	r.rise, r.fall = max(r.rise, delay-r.least), max(r.fall, r.most-delay)
	if r.samples >= roundSamples && max(sent.at-r.sentAt, p.peerClock-r.arrivedAt) >= roundLength {
		p.adjust(now)
		p.begin(sent)
	}
}

func (p *pace) begin(sent *sentPacket) {
	p.round = round{sentAt: sent.at, arrivedAt: p.peerClock}
}

func (p *pace) adjust(now time.Duration) {
	r := &p.round
	took := max(p.peerClock-r.arrivedAt, time.Millisecond)
	delivered := int(time.Duration(r.bytes) * time.Second / took)
	// A queue that fills or drains moves the delay one way. Jitter moves it both,
	// but so does the turn from filling to draining, just after a cut.
	if r.sentAt >= p.cutAt {
		p.jitter = max(min(r.rise, r.fall, p.jitter+25*time.Millisecond), p.jitter-p.jitter/24)
	}
	queue, noise := r.least-p.least, 10*time.Millisecond+3*p.jitter/2
	if p.draining {
		// After an outage the queue comes out in a rush, which shows that the link is back.
		p.ceiling = max(p.ceiling, min(delivered, p.before))
	}
	queued := queue > minQueue+3*p.jitter
	if r.sentAt < p.cutAt { // too early to show what the last cut did
		if p.loss.sent, p.loss.lost = 0, 0; queued && delivered*9/10 < p.rate {
			p.cut(delivered, queue, now) // but the link is slower than it then seemed
		}
		return
	}
	congested, innocent := p.loss.lossy(r.limited)
	if innocent {
		p.ceiling = 0
	}
	switch {
	case congested && p.rate > lossFloor:
		p.cut(max(delivered, lossFloor), 0, now)
	case !queued:
		p.draining = false
		if r.limited {
			p.grow()
		}
	case !p.draining || p.queue > 0 && queue > p.queue+noise || r.limited && delivered < p.rate*6/10:
		p.cut(delivered, queue, now)
	case p.queue == 0 || queue < p.queue-noise:
		p.shrank = p.shrank || p.queue > 0
		p.queue, p.unmoved = queue, 0
	default:
		// At the lowest rate, a queue that stays may be that of a link that is slower still.
		if p.unmoved++; p.unmoved < 3 || p.rate == MinRate && p.unmoved < 12 {
			break
		}
		if p.least, p.draining = r.least, false; !p.shrank {
			p.ceiling = 0 // there never was a queue
		}
	}
}

// cut goes below the rate that got through, the further the longer the queue.
func (p *pace) cut(delivered int, queue, now time.Duration) {
	if !p.draining {
		p.before, p.shrank = p.rate, false
	}
	p.ceiling, delivered = min(delivered, p.before), min(delivered, p.rate)
	percent := 85 - min(int(queue/(20*time.Millisecond)), 35)
	p.rate = max(delivered*percent/100, MinRate)
	p.draining, p.cutAt, p.queue, p.unmoved, p.calm = true, now, 0, 0, 0
}

// grow is careful near the ceiling, and quick far below it or once it has proved to be gone.
func (p *pace) grow() {
	const careful, quick, proof = 2, 30, 8
	percent := quick
	switch {
	case p.ceiling == 0:
	case p.rate < p.ceiling*85/100:
		percent = min(quick, 90*p.ceiling/p.rate-100)
	case p.rate < p.ceiling:
		percent = careful
	default:
		p.calm++
		percent = min(careful+3*max(p.calm-proof, 0), quick)
	}
	p.rate = min(p.rate+p.rate*percent/100, p.limit)
}
