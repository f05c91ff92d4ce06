package netsim

import (
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// Conditioner puts a simulated link in front of a client's real endpoint, which
// has one peer at a time. Packets move only during Poll and Flush, so one that is
// on its way up leaves at the first of those calls after it is due.
//
// It duplicates nothing, because an Endpoint delivers each packet at most once.
type Conditioner struct {
	inner    transport.Endpoint
	pool     pool
	up, down *pipe
	written  queue

	peer   transport.Peer  // whose packets are in down
	closed transport.Event // if its Kind is set, it waits for down to empty
	events []transport.Event
	lent   queue // what events point into
}

var _ transport.Endpoint = (*Conditioner)(nil)

// NewConditioner wraps inner, which the caller must no longer use directly.
func NewConditioner(inner transport.Endpoint, spec Spec, seed uint64) *Conditioner {
	c := &Conditioner{inner: inner}
	c.up, c.down = newPipe(&c.pool, derive(seed, 1)), newPipe(&c.pool, derive(seed, 2))
	c.up.once, c.down.once = true, true
	c.Set(0, spec)
	return c
}

// Set changes the link as Link.Set does. It also covers the packets that inner
// has received since the last Poll.
func (c *Conditioner) Set(now time.Duration, spec Spec) {
	c.up.set(now, spec, false)
	// Moving down on to now would make those packets enter it late.
	c.down.set(c.down.now, spec, true)
}

// Poll reports Opened at once, packets when the link delivers them, and Closed
// after the last of those. It also sends what has become due.
func (c *Conditioner) Poll(now time.Duration) []transport.Event {
	c.pool.putAll(&c.lent)
	c.events = c.events[:0]
	for _, e := range c.inner.Poll(now) {
		c.admit(e)
	}
	for p := c.down.receive(now); p != nil; p = c.down.receive(now) {
		c.deliver(p, p.at)
	}
	if c.down.len() == 0 {
		c.reportClosed()
	}
	if c.sendDue(now) {
		c.inner.Flush(now)
	}
	return c.events
}

// Send queues a copy of payload for the next Flush.
func (c *Conditioner) Send(peer transport.Peer, payload []byte) {
	p := c.pool.get(payload, transport.Overhead)
	p.peer = peer
	c.written.push(p)
}

// Backlog is that of the real endpoint. The link's queue stands for a router's,
// which a sender cannot see.
func (c *Conditioner) Backlog(peer transport.Peer) int {
	return c.inner.Backlog(peer)
}

// Disconnect hands the real endpoint everything still on its way up, and then the
// disconnect, with no further delay or loss: the caller may never poll again.
func (c *Conditioner) Disconnect(peer transport.Peer) {
	rest := c.up.takeAll()
	c.written.moveTo(&rest)
	for p := rest.pop(); p != nil; p = rest.pop() {
		c.forward(p)
	}
	c.inner.Disconnect(peer)

	if peer == c.peer {
		unwanted := c.down.takeAll()
		c.pool.putAll(&unwanted)
		c.closed = transport.Event{}
	}
}

// Flush puts what was sent on the link, and flushes what has crossed it.
func (c *Conditioner) Flush(now time.Duration) {
	for p := c.written.pop(); p != nil; p = c.written.pop() {
		c.up.send(now, p)
	}
	c.sendDue(now)
	c.inner.Flush(now)
}

func (c *Conditioner) admit(e transport.Event) {
	if e.Peer != c.peer {
		c.finishPeer(e.At)
		c.peer = e.Peer
	}
	switch e.Kind {
	case transport.Opened:
		c.events = append(c.events, e)
	case transport.Packet:
		p := c.pool.get(e.Data, transport.Overhead)
		p.peer = e.Peer
		c.down.send(e.At, p)
	case transport.Closed:
		c.closed = e
	}
}

// finishPeer reports all that is left of a connection, because another follows.
func (c *Conditioner) finishPeer(now time.Duration) {
	rest := c.down.takeAll()
	for p := rest.pop(); p != nil; p = rest.pop() {
		c.deliver(p, now)
	}
	c.reportClosed()
}

func (c *Conditioner) deliver(p *packet, at time.Duration) {
	c.events = append(c.events, transport.Event{Kind: transport.Packet, Peer: p.peer, At: at, Data: p.data})
	c.lent.push(p)
	c.closed.At = max(c.closed.At, at)
}

func (c *Conditioner) reportClosed() {
	if c.closed.Kind == transport.Closed {
		c.events = append(c.events, c.closed)
		c.closed = transport.Event{}
	}
}

// sendDue reports whether any packet had crossed the link by now.
func (c *Conditioner) sendDue(now time.Duration) bool {
	sent := false
	for p := c.up.receive(now); p != nil; p = c.up.receive(now) {
		c.forward(p)
		sent = true
	}
	return sent
}

func (c *Conditioner) forward(p *packet) {
	c.inner.Send(p.peer, p.data)
	c.pool.put(p)
}
