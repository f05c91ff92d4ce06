package conn

import (
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// updatePart is the piece of an update that one packet carries, if any.
type updatePart struct {
	data  []byte
	tag   uint64
	index int
	last  bool
}

// write sends one packet: its number, acknowledgements, ranges of the reliable
// stream, and to its end a part of an update.
func (c *Conn) write(now time.Duration, part updatePart, withStream bool) {
	w := &c.packet
	w.Reset()
	p := c.sent.add(now)
	w.Bits(p.number, numberBits)
	c.received.write(w, now)
	if withStream {
		room := transport.MaxPayload - len(part.data) - (w.Len()+7)/8 - 2
		c.out.write(w, p, &c.sent, room, max(c.pace.rate/10, minStreamRoom), c.rtt.resendAfter())
	}
	w.Bool(false)
	if w.Bool(len(part.data) > 0) {
		if !w.Bool(part.index == 0 && part.last) {
			w.Bits(uint64(part.index), 2)
			w.Bool(part.last)
		}
		if part.last {
			p.tag, p.parts = part.tag, uint8(part.index+1)
		}
		w.Bits(0, uint(-w.Len()&7))
		wire.Raw(w, part.data)
	}
	packet := w.Bytes()
	c.endpoint.Send(c.peer, packet)
	p.size = uint16(len(packet) + Overhead)
	c.pace.spend(now, int(p.size))
	c.lastSent = now
	c.stats.PacketsSent++
	c.stats.BytesSent += int64(p.size)
}

// minStreamRoom keeps reliable data moving on the slowest link.
const minStreamRoom = 256

// Receive takes a packet that arrived at the time at, and calls the handler:
// first for deliveries, then for messages, then for the update. An error means
// that the peer broke the protocol or the handler refused, and ends the connection.
func (c *Conn) Receive(packet []byte, at time.Duration) error {
	if c.failure == nil {
		c.failure = c.receive(packet, at)
	}
	return c.failure
}

func (c *Conn) receive(packet []byte, at time.Duration) error {
	c.stats.BytesReceived += int64(len(packet) + Overhead)
	c.lastHeard = max(c.lastHeard, at)
	r := wire.NewReader(packet)
	previous := c.received.newest
	number := Expand(r.Bits(numberBits), numberBits, previous)
	acks := readAcks(&r, c.sent.newest)
	if !r.OK() || number <= previous {
		return r.Err()
	}
	c.received.add(number, at)
	c.acknowledge(acks, at)
	if c.in.read(&r) {
		c.received.urgent = true
	}
	hasUpdate := r.Bool()
	part := updatePart{last: true}
	if hasUpdate && !r.Bool() {
		part.index, part.last = int(r.Bits(2)), r.Bool()
	}
	part.data = r.Rest()
	if !r.OK() {
		return r.Err()
	}
	if err := c.deliverMessages(at); err != nil {
		return err
	}
	if !hasUpdate || number != previous+1 {
		c.nextPart = 0
	}
	if !hasUpdate {
		return nil
	}
	return c.deliverPart(part, at)
}

func (c *Conn) deliverMessages(at time.Duration) error {
	for {
		data, isUpdate, err := c.in.next()
		switch {
		case data == nil:
			return err
		case isUpdate:
			err = c.handler.Update(data, at)
		default:
			err = c.handler.Message(data)
		}
		if err != nil {
			return err
		}
	}
}

func (c *Conn) deliverPart(part updatePart, at time.Duration) error {
	expected := c.nextPart
	c.nextPart = 0
	switch {
	case part.index == 0 && part.last:
		return c.handler.Update(part.data, at)
	case part.index == 0:
		c.parts = c.parts[:0]
	case part.index != expected:
		return nil
	}
	c.parts = append(c.parts, part.data...)
	if part.last {
		return c.handler.Update(c.parts, at)
	}
	c.nextPart = part.index + 1
	return nil
}

// acknowledge acts on the packets that a newly reports, oldest first.
func (c *Conn) acknowledge(a acks, at time.Duration) {
	if a.newest <= c.sent.acked {
		return
	}
	c.stats.PacketsLost += int64(a.newest - c.sent.acked)
	for back := min(a.newest-c.sent.acked-1, ackSpan); back <= ackSpan; back-- {
		p := c.sent.find(a.newest - back)
		if p == nil || back > 0 && a.earlier&(1<<(back-1)) == 0 {
			continue
		}
		p.acked = true
		c.stats.PacketsLost--
		c.out.acknowledge(p)
		c.pace.acknowledge(p)
		if p.parts > 0 && c.sent.allAcked(p.number, int(p.parts)) {
			c.handler.Delivered(p.tag)
		}
	}
	c.sent.acked, c.sent.lastProgress = a.newest, at
	if p := c.sent.find(a.newest); p != nil && a.timed {
		c.rtt.add(max(at-p.at-a.held, 0))
		c.pace.observe(p, a.arrived, at)
	}
	if c.large.end != 0 && c.out.acked >= c.large.end {
		c.large.end = 0
		c.handler.Delivered(c.large.tag)
	}
}

// Expand returns the number nearest to near whose low bits are low.
func Expand(low uint64, bits uint, near uint64) uint64 {
	ahead := int64((low-near)<<(64-bits)) >> (64 - bits)
	if ahead < 0 && uint64(-ahead) > near {
		return 0
	}
	return near + uint64(ahead)
}
