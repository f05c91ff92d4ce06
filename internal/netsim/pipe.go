package netsim

import (
	"cmp"
	"time"

	"github.com/sametick/sametick/fixed"
)

const (
	// maxHold is how long a reordered packet waits for another to overtake it.
	maxHold = 250 * time.Millisecond
	// maxPackets bounds a pipe that nobody reads. Further packets are lost.
	maxPackets = 1 << 16
)

// pipe is one direction of a link. It knows nothing of addresses. A packet meets
// MTU, rate, trace, loss, recording, routers, reordering, delay and duplication, in
// that order, and its fate does not depend on when or how often the pipe is polled.
//
// A time earlier than one already seen counts as that one.
type pipe struct {
	pool *pool
	now  time.Duration

	limit  int
	rate   rateQueue
	traced traceQueue
	loss   lossModel
	delay  delayModel
	once   bool // nothing is duplicated

	mtu          int
	dropOversize bool
	refused      int64  // packets dropped for their size
	largest      int    // of those
	fragmented   uint64 // datagrams so far
	reassembly   reassembly

	cross                 crossTraffic
	priority, managed     bool
	rateCoDel, traceCoDel codel
	fillers               int   // in the queues
	spare                 queue // fillers that are not

	playback playback
	journey  journey

	reorder, dup           fixed.Num
	reorderDraws, dupDraws stream

	held      queue // waiting to be overtaken, newest first
	heldUntil time.Duration
	flying    queue // in order of arrival
}

// newPipe returns a perfect pipe. Each impairment has its own stream, so that
// changing one leaves the draws of the others alone.
func newPipe(pool *pool, seed uint64) *pipe {
	return &pipe{
		pool:         pool,
		limit:        defaultQueue,
		loss:         lossModel{random: newStream(derive(seed, 1))},
		delay:        delayModel{random: newStream(derive(seed, 2))},
		reorderDraws: newStream(derive(seed, 3)),
		dupDraws:     newStream(derive(seed, 4)),
		playback:     playback{random: newStream(derive(seed, 5))},
		cross:        crossTraffic{random: newStream(derive(seed, 6))},
	}
}

// set applies spec from now on, to the way down from the host or the way up.
// Packets that are past the queues keep their arrival times.
func (p *pipe) set(now time.Duration, spec Spec, down bool) {
	p.wake(now)
	trace := spec.trace(down)
	spec = spec.way(down).inRange()
	p.limit = spec.Queue
	p.rate.set(p.now, spec.Rate)
	p.traced.set(p.now, trace)
	p.loss.set(spec.Loss, spec.Burst)
	p.delay.delay, p.delay.jitter = spec.Delay, spec.Jitter
	p.reorder, p.dup = fixed.Float(spec.Reorder), fixed.Float(spec.Dup)
	if full {
		p.setFull(spec, down, spec.Rate > 0 || trace != nil)
	}
}

func (p *pipe) setFull(spec Spec, down, queues bool) {
	p.mtu, p.dropOversize = spec.MTU, spec.DropOversize
	if p.priority, p.managed = spec.Priority, spec.CoDel; !p.managed {
		p.rateCoDel, p.traceCoDel = codel{}, codel{}
	}
	if !queues {
		spec.Cross = 0
	}
	p.cross.set(p.now, spec.Cross, min(frameRoom, cmp.Or(spec.MTU, frameRoom)))
	p.playback.set(spec.Ping, down)
	p.journey = journey{spec.Routers, hostNode, cmp.Or(spec.TTL, defaultTTL), cmp.Or(spec.Reroute, defaultReroute)}
	if down {
		p.journey.goal = clientNode
	}
}

// send takes ownership of a packet from the pipe's pool.
func (p *pipe) send(now time.Duration, pkt *packet) {
	p.wake(now)
	pkt.datagram, pkt.leading = 0, 0
	switch oversize := full && p.mtu > 0 && pkt.size > p.mtu; {
	case full && oversize && p.dropOversize:
		p.refused, p.largest = p.refused+1, max(p.largest, pkt.size)
		p.drop(pkt)
	case p.len() >= maxPackets:
		p.drop(pkt)
	case full && oversize:
		p.fragment(pkt)
	default:
		p.enter(p.now, pkt)
	}
}

// enter puts pkt in the first queue, which has been drained up to now.
func (p *pipe) enter(now time.Duration, pkt *packet) {
	pkt.at = now
	if !p.jumps(&p.rate.waiting, pkt) && !p.rate.push(pkt, p.limit) {
		p.drop(pkt)
	}
}

// jumps reports whether pkt has priority over what waits in q, and if so takes it.
func (p *pipe) jumps(q *queue, pkt *packet) bool {
	if !full || !p.priority || pkt.kind == crossPacket || q.head == nil {
		return false
	}
	if !pushAhead(q, pkt, p.limit) {
		p.drop(pkt)
	}
	return true
}

// manage lets c drop from q, which has just sent a packet. Those with priority are
// as in a queue of their own, which is not managed.
func (p *pipe) manage(c *codel, q *queue, now time.Duration) {
	if full && p.managed && (!p.priority || q.head == nil || q.head.kind == crossPacket) {
		c.thin(q, now, p)
	}
}

func (p *pipe) drop(pkt *packet) {
	if pkt.kind == dataPacket {
		p.pool.put(pkt)
		return
	}
	if full && pkt.kind == crossPacket {
		p.cross.queued--
	}
	p.fillers--
	p.spare.push(pkt)
}

// receive returns the next packet that has arrived by now, or nil. The caller
// puts it back in the pool.
func (p *pipe) receive(now time.Duration) *packet {
	p.advance(now)
	if first := p.flying.head; first == nil || first.at > p.now {
		return nil
	}
	return p.flying.pop()
}

// next is the earliest time at which a packet can move on, or Never. Nothing
// may have been sent since the last receive.
func (p *pipe) next() time.Duration {
	next := Never
	if p.len() == p.fillers {
		return next
	}
	busy := !full || !p.idle()
	if busy && p.rate.waiting.head != nil {
		next = p.rate.done()
	}
	if busy && p.traced.waiting.head != nil {
		next = min(next, p.traced.trace.at(p.traced.next))
	}
	if p.held.head != nil {
		next = min(next, p.heldUntil)
	}
	if first := p.flying.head; first != nil {
		next = min(next, first.at)
	}
	return next
}

// takeAll empties the pipe at once, with the packets nearest the far end first.
func (p *pipe) takeAll() queue {
	var all queue
	p.flying.moveTo(&all)
	p.held.moveTo(&all)
	for _, q := range [...]*queue{&p.traced.waiting, &p.rate.waiting} {
		for pkt := q.pop(); pkt != nil; pkt = q.pop() {
			if pkt.kind == dataPacket {
				all.push(pkt)
			} else {
				p.drop(pkt)
			}
		}
	}
	p.delay.lastArrival = p.now
	return all
}

func (p *pipe) len() int {
	return p.rate.waiting.len + p.traced.waiting.len + p.held.len + p.flying.len
}

func (p *pipe) advance(now time.Duration) {
	p.now = max(p.now, now)
	if full {
		p.drain(p.crossWhileBusy(p.now))
	} else {
		p.drain(p.now)
	}
	p.expireHeld(p.now)
}

// wake advances a pipe whose queues are about to be used.
func (p *pipe) wake(now time.Duration) {
	if p.advance(now); full {
		p.catchUp()
	}
}

// drain moves on what leaves the queues by now.
func (p *pipe) drain(now time.Duration) {
	for pkt := p.rate.pop(now); pkt != nil; pkt = p.rate.pop(now) {
		p.manage(&p.rateCoDel, &p.rate.waiting, pkt.at)
		p.drainTrace(pkt.at)
		if !p.jumps(&p.traced.waiting, pkt) && !p.traced.push(pkt, p.limit) {
			p.drop(pkt)
		}
	}
	p.drainTrace(now)
}

func (p *pipe) drainTrace(now time.Duration) {
	for pkt := p.traced.pop(now); pkt != nil; pkt = p.traced.pop(now) {
		p.manage(&p.traceCoDel, &p.traced.waiting, pkt.at)
		p.depart(pkt)
	}
}

// depart decides the fate of a packet that has left the queues.
func (p *pipe) depart(pkt *packet) {
	if pkt.kind == crossPacket {
		p.drop(pkt)
		return
	}
	now := pkt.at
	p.expireHeld(now)
	pkt.fate = fate{lost: p.loss.loses()}
	if full && p.playback.recording != nil {
		p.playback.meet(now, &pkt.fate)
	}
	if full && p.journey.routers != nil {
		p.journey.meet(now+pkt.fate.delay, &pkt.fate)
	}
	switch {
	case pkt.fate.lost, full && !p.reassembly.add(pkt):
		p.drop(pkt)
	case p.reorderDraws.happens(p.reorder):
		if p.held.head == nil {
			p.heldUntil = now + maxHold
		}
		p.held.pushFront(pkt)
	default:
		p.launch(now, pkt)
		p.launchHeld(now)
	}
}

func (p *pipe) expireHeld(now time.Duration) {
	if p.heldUntil <= now {
		p.launchHeld(p.heldUntil)
	}
}

func (p *pipe) launchHeld(now time.Duration) {
	for p.held.head != nil {
		p.launch(now, p.held.pop())
	}
}

func (p *pipe) launch(now time.Duration, pkt *packet) {
	pkt.at = p.delay.arrival(now) + pkt.fate.delay
	switch {
	case !full || p.flying.head == nil || p.flying.tail.at <= pkt.at:
		p.flying.push(pkt)
	case pkt.fate.overtakes:
		p.flying.insertByTime(pkt)
	default:
		pkt.at = p.flying.tail.at
		p.flying.push(pkt)
	}
	if (p.dupDraws.happens(p.dup) || pkt.fate.twice) && !p.once {
		p.flying.insertAfter(pkt, p.pool.clone(pkt))
	}
}
