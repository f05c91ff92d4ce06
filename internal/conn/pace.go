package conn

import "time"

// Rates are in bytes a second, with Overhead counted.
const (
	startRate = 16_000
	minRate   = 1_000
	maxRate   = 2_000_000
	// Below lossyRate, loss alone is put down to the radio and not to a full queue.
	lossyRate = 64_000

	// A round gathers the fate of at least this many packets, sent or
	// received over this long, so that its least delay sees through jitter.
	roundSamples = 4
	roundLength  = 200 * time.Millisecond
	// minQueue is the least extra delay that is taken for a queue.
	minQueue = 40 * time.Millisecond
	// burstTime is how much unused time a sender may make up for.
	burstTime = 40 * time.Millisecond
)

// pace finds the rate that the link carries without a queue, and meters it out.
//
// It watches the delay in the sending direction alone, as the peer's clock at
// arrival less ours at sending. The clocks' offset cancels against the least
// such delay seen. Extra delay that a cut in the rate does not shrink is no
// queue of ours, but a longer path or a drifting clock, and becomes the new least.
type pace struct {
	rate   int
	freeAt time.Duration // when everything sent so far is paid for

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

type round struct {
	first, packets uint64 // the packet before the round, and how many since were acknowledged
	sentAt         time.Duration
	arrivedAt      time.Duration
	bytes, samples int
	least, most    time.Duration // delays
	rise, fall     time.Duration // the largest, from an earlier delay to a later
	limited        bool          // the rate held something back
}

func newPace(now time.Duration) pace { return pace{rate: startRate, freeAt: now - burstTime} }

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
	p.round.packets++
}

// observe takes the low bits of the peer's clock when a packet arrived.
func (p *pace) observe(sent *sentPacket, arrived uint64, now time.Duration) {
	const wrap = time.Millisecond << arrivalBits
	step := (time.Duration(arrived)*time.Millisecond - sent.at - p.last) % wrap
	step -= step / (wrap / 2) * wrap
	delay := p.last + step
	p.last, p.peerClock = delay, sent.at+delay
	if !p.sampled {
		p.sampled, p.least = true, delay
		p.begin(sent)
		return
	}
	p.least = min(p.least, delay)
	r := &p.round
	if r.samples++; r.samples == 1 {
		r.least, r.most = delay, delay
	}
	r.least, r.most = min(r.least, delay), max(r.most, delay)
	r.rise, r.fall = max(r.rise, delay-r.least), max(r.fall, r.most-delay)
	if r.samples >= roundSamples && max(sent.at-r.sentAt, p.peerClock-r.arrivedAt) >= roundLength {
		p.adjust(sent, now)
		p.begin(sent)
	}
}

func (p *pace) begin(sent *sentPacket) {
	p.round = round{first: sent.number, sentAt: sent.at, arrivedAt: p.peerClock}
}

func (p *pace) adjust(sent *sentPacket, now time.Duration) {
	r := &p.round
	took := max(p.peerClock-r.arrivedAt, time.Millisecond)
	delivered := int(time.Duration(r.bytes) * time.Second / took)
	// A queue that fills or drains moves the delay one way. Jitter moves it both.
	p.jitter = max(min(r.rise, r.fall, p.jitter+25*time.Millisecond), p.jitter-p.jitter/24)
	queue, noise := r.least-p.least, 10*time.Millisecond+3*p.jitter/2
	if p.draining {
		// After an outage the queue comes out in a rush, which shows that the link is back.
		p.ceiling = max(p.ceiling, min(delivered, p.before))
	}
	switch {
	case r.sentAt < p.cutAt: // too early to show what the last cut did
	case p.rate > lossyRate && r.limited && r.packets < (sent.number-r.first)*2/3:
		p.cut(delivered, 0, now)
	case queue <= minQueue+3*p.jitter:
		p.draining = false
		if r.limited {
			p.grow()
		}
	case !p.draining || p.queue > 0 && queue > p.queue+noise:
		p.cut(delivered, queue, now)
	case p.queue == 0 || queue < p.queue-noise:
		p.shrank = p.shrank || p.queue > 0
		p.queue, p.unmoved = queue, 0
	case p.rate > minRate:
		if p.unmoved++; p.unmoved < 3 {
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
	delivered = min(delivered, p.rate)
	p.ceiling = delivered
	percent := 85 - min(int(queue/(20*time.Millisecond)), 35)
	p.rate = max(delivered*percent/100, minRate)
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
	p.rate = min(p.rate+p.rate*percent/100, maxRate)
}
