package conn

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/wire"
)

const (
	// Channels is how many reliable streams a connection has beside its main one.
	// A loss or a large message on one holds up no other.
	Channels = 8
	// maxDatagram is the largest unreliable message.
	maxDatagram = 1100

	// Unreliable messages wait this long for the link, up to so many bytes.
	datagramLife  = 200 * time.Millisecond
	datagramQueue = 32 << 10
	maxDatagrams  = 256
)

// ChannelHandler takes what arrives on the channels, as Handler does.
type ChannelHandler interface {
	Reliable(channel int, data []byte) error
	Unreliable(data []byte) error
}

// channels is all that a connection carries beside its main stream and updates.
type channels struct {
	handler ChannelHandler
	streams [Channels]stream
	queued  int // bytes that wait in them
	turn    int // the stream that goes first in the next packet

	served    uint64     // the turn of the last datagram sent
	datagrams []datagram // oldest first
	bytes     []byte     // theirs, end to end
}

type datagram struct {
	key    uint64
	turn   uint64 // the least goes first; it grows with the bytes that its source has waiting
	at     time.Duration
	size   int
	source uint32
}

// OpenChannels lets the connection use its channels. The limits on waiting
// data count for all of them together.
func (c *Conn) OpenChannels(h ChannelHandler, out, in Limits) {
	c.channels = &channels{handler: h}
	for i := range c.channels.streams {
		c.channels.streams[i] = stream{sender{limits: out}, receiver{limits: in}}
	}
}

func (c *Conn) channelsOpen() bool { return c.channels != nil && c.Reached(c.ChannelsAfter) }

// SendOn queues a message that is reliable, and ordered within its channel.
func (c *Conn) SendOn(channel int, f *Frame) error {
	out := &c.channels.streams[channel].out
	before := out.waiting()
	err := out.queue(f, c.channels.queued-before)
	c.channels.queued += out.waiting() - before
	return err
}

// Progress gives a channel's mark after its last message, and the one that the peer has reached.
func (c *Conn) Progress(channel int) (sent, reached uint64) {
	out := &c.channels.streams[channel].out
	return out.end(), out.acked
}

// SendUnreliably queues a message that may be lost, but is never doubled, or
// overtaken by another from its source. Sources share a slow link evenly. A
// message with a key above zero replaces any that waits with that key.
func (c *Conn) SendUnreliably(now time.Duration, source uint32, key uint64, message []byte) error {
	if len(message) > maxDatagram {
		return fmt.Errorf("%w: %d bytes, and the limit is %d", ErrTooLarge, len(message), maxDatagram)
	}
	ch := c.channels
	if i := slices.IndexFunc(ch.datagrams, func(d datagram) bool { return key != 0 && d.key == key }); i >= 0 {
		ch.drop(i)
	}
	turn := ch.served
	for _, d := range ch.datagrams {
		if d.source == source {
			turn = max(turn, d.turn)
		}
	}
	ch.datagrams = append(ch.datagrams, datagram{key: key, turn: turn + uint64(len(message)) + 1, at: now, size: len(message), source: source})
	ch.bytes = append(ch.bytes, message...)
	for len(ch.bytes) > datagramQueue || len(ch.datagrams) > maxDatagrams {
		greediest := slices.MaxFunc(ch.datagrams, byTurn).source
		ch.drop(slices.IndexFunc(ch.datagrams, func(d datagram) bool { return d.source == greediest }))
	}
	return nil
}

func byTurn(a, b datagram) int { return cmp.Compare(a.turn, b.turn) }

func (ch *channels) waiting() int {
	if ch == nil {
		return 0
	}
	return ch.queued
}

// offset is where a datagram's bytes start.
func (ch *channels) offset(i int) (from int) {
	for _, d := range ch.datagrams[:i] {
		from += d.size
	}
	return from
}

func (ch *channels) drop(i int) {
	from := ch.offset(i)
	ch.bytes = slices.Delete(ch.bytes, from, from+ch.datagrams[i].size)
	ch.datagrams = slices.Delete(ch.datagrams, i, i+1)
}

// hasDatagrams drops the stale ones, and reports whether any is left.
func (ch *channels) hasDatagrams(now time.Duration) bool {
	if ch == nil {
		return false
	}
	for len(ch.datagrams) > 0 && now-ch.datagrams[0].at > datagramLife {
		ch.drop(0)
	}
	return len(ch.datagrams) > 0
}

// writeDatagrams adds the one whose turn it is, and more while they keep within allowed bytes.
func (ch *channels) writeDatagrams(b *builder, allowed int) {
	const header = 3
	for first := true; ch.hasDatagrams(b.packet.at); first = false {
		next := slices.MinFunc(ch.datagrams, byTurn)
		i, size := slices.Index(ch.datagrams, next), next.size
		if allowed -= size + header; size+header > b.room || !first && allowed < 0 {
			return
		}
		b.room -= size + header
		b.bits.Bool(true)
		b.bits.Bits(itemDatagram, 1)
		b.bits.Wide(uint64(size))
		wire.Raw(b.bits, ch.bytes[ch.offset(i):][:size])
		ch.served = next.turn
		ch.drop(i)
	}
}

// writeStreams gives each stream its turn at going first, and returns the bytes added.
func (ch *channels) writeStreams(b *builder, allowed int) int {
	before := b.room
	if ch.queued == 0 {
		return 0
	}
	for ch.turn = (ch.turn + 1) % Channels; ch.streams[ch.turn].out.waiting() == 0; {
		ch.turn = (ch.turn + 1) % Channels
	}
	// Streams with little to send go ahead of those that would fill the packet.
	for _, small := range [...]bool{true, false} {
		for n := range Channels {
			i := (ch.turn + n) % Channels
			switch out := &ch.streams[i].out; {
			case out.waiting() == 0 || out.waiting() <= minStreamRoom != small:
			case small:
				out.write(b, uint8(i+1), minStreamRoom+rangeHeader)
			default:
				out.write(b, uint8(i+1), allowed-(before-b.room))
			}
		}
	}
	return before - b.room
}

// checkHeld refuses a peer whose unfinished messages are more than it may have waiting.
func (ch *channels) checkHeld() error {
	held, limits := 0, ch.streams[0].in.limits
	for i := range ch.streams {
		held += ch.streams[i].in.held()
	}
	if limit := limits.Queue + limits.Message + limits.Window; held > limit {
		return fmt.Errorf("%w: over %d bytes", ErrOverloaded, limit)
	}
	return nil
}
