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
	bare  bool // the packet is to carry acknowledgements alone
}

// The bit that says what an item of a packet is.
const (
	itemRange    = 0
	itemDatagram = 1
)

// builder is a packet being filled with items.
type builder struct {
	bits         *wire.Writer
	packet       *sentPacket
	log          *sentLog
	timeout      time.Duration // after which a segment is taken for lost
	room         int           // bytes left in the packet
	repeats      int           // bytes left for repeats
	fresh, again int           // bytes of streams so far, sent for the first time and not
}

// write sends one packet: its number, acknowledgements, items, and to its end
// a part of an update. It returns how many bytes the channels' streams added,
// which is about spare at most.
func (c *Conn) write(now time.Duration, part updatePart, spare int) (moved int) {
	w := &c.scratch.packet
	w.Reset()
	p := c.sent.add(now)
	w.Bits(p.number<<1, 1+numberBits)
	c.received.write(w, now, c.Terse, &c.sent)
	var b builder
	if !part.bare && (c.channels != nil || c.main.out.waiting() > 0) {
		b = builder{
			bits: w, packet: p, log: &c.sent, timeout: c.rtt.resendAfter(),
			room: transport.MaxPayload - len(part.data) - (w.Len()+7)/8 - 2, repeats: max(c.pace.repeatBytes(), c.Repeats),
		}
		c.main.out.write(&b, 0, c.share())
		if c.channelsOpen() {
			before := b.room
			c.channels.writeDatagrams(&b, max(spare, c.pace.rate/30))
			moved = c.channels.writeStreams(&b, spare-(before-b.room))
		}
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
	if c.Meter != nil {
		c.Meter.Packet(len(packet), len(part.data), b.fresh, b.again)
	}
	c.sent.weigh(p, len(packet)+transport.Overhead)
	c.pace.spend(now, int(p.size))
	c.lastSent = now
	c.stats.PacketsSent++
	c.stats.BytesSent += int64(p.size)
	return moved
}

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
	c.stats.BytesReceived += int64(len(packet) + transport.Overhead)
	c.stats.PacketsReceived++
	r := wire.NewReader(packet)
	if r.Bool() {
		r.Fail()
	}
	previous := c.received.newest
	number := Expand(r.Bits(numberBits), numberBits, previous)
	acks := readAcks(&r, c.sent.newest)
	if !r.OK() || number <= previous {
		return r.Err()
	}
	c.received.add(number, at)
	c.acknowledge(acks, at)
	if r.Bool() {
		if err := c.readItems(&r, at); err != nil {
			return err
		}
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
	if !hasUpdate || number != previous+1 {
		c.nextPart = 0
	}
	if !hasUpdate {
		return nil
	}
	return c.deliverPart(part, at)
}

// readItems takes a packet's ranges and datagrams, of which there is at least one.
func (c *Conn) readItems(r *wire.Reader, at time.Duration) error {
	for more := true; more; more = r.Bool() {
		item, id, offset := r.Bits(1), uint8(0), uint64(0)
		if item == itemRange {
			id, offset = uint8(r.Within(r.Uint(), Channels)), r.Bits(offsetBits)
		}
		data := c.scratch.item[:r.Within(r.Wide(), transport.MaxPayload)]
		r.Raw(data)
		s := c.stream(id)
		var err error
		switch {
		case !r.OK() || s == nil || item == itemDatagram && c.channels == nil:
			return wire.ErrMalformed
		case item == itemDatagram:
			err = c.channels.handler.Unreliable(data)
		case s.in.has(offset, len(data)): // a repeat, which is no reason to hurry an acknowledgement
		case !s.in.take(offset, data):
			return wire.ErrMalformed
		default:
			c.received.urgent = true
			err = c.deliverMessages(id, &s.in, at)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *Conn) deliverMessages(id uint8, in *receiver, at time.Duration) error {
	for {
		data, isUpdate, err := in.next()
		switch {
		case err != nil:
		case data == nil && id > 0:
			return c.channels.checkHeld()
		case data == nil:
			return nil
		case id > 0:
			err = c.channels.handler.Reliable(int(id-1), data)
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

// Expand returns the number nearest to near whose low bits are low.
func Expand(low uint64, bits uint, near uint64) uint64 {
	ahead := int64((low-near)<<(64-bits)) >> (64 - bits)
	if ahead < 0 && uint64(-ahead) > near {
		return 0
	}
	return near + uint64(ahead)
}
