package model

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/wire"
)

// Why a message is not sent, or not passed on.
var (
	ErrNoMessages   = errors.New("the match carries no messages; give its host a Message hook")
	ErrNoSuchPlayer = errors.New("no such player is in the match")
	ErrNotPassed    = errors.New("the host's Message hook did not pass the message on")
)

// notices is indexed by the code on the wire, so it only ever grows at its end.
var notices = [...]error{nil, ErrNoSuchPlayer, ErrNotPassed, conn.ErrOverloaded, ErrRateLimited}

// On the wire a message is a byte of channel, delivery and notice, then varints
// of its sender and of one more than its recipient, and then its data.
const maxEnvelope = 1 + 2*binary.MaxVarintLen32

// ChannelLimits are those of a connection's channels, for messages of up to
// largest bytes of which so many may wait.
func ChannelLimits(largest, waiting int) conn.Limits {
	room := max(largest, 64<<10)
	return conn.Limits{Message: largest + maxEnvelope, Window: min(room, 1<<20), Queue: waiting * room}
}

// CheckMessage reports what keeps m from being sent in a match whose reliable
// messages have up to largest bytes.
func CheckMessage(m sametick.Message, largest int) error {
	limit := sametick.MaxUnreliable
	if m.Delivery == sametick.Reliable {
		limit = largest
	}
	switch {
	case m.Channel < 0 || m.Channel >= sametick.Channels:
		return fmt.Errorf("there is no channel %d; use 0 to %d", m.Channel, sametick.Channels-1)
	case m.Delivery > sametick.Newest:
		return fmt.Errorf("there is no %v", m.Delivery)
	case len(m.Data) > limit:
		return fmt.Errorf("%w: %d bytes, and the limit for %v ones is %d", conn.ErrTooLarge, len(m.Data), m.Delivery, limit)
	}
	return nil
}

// Envelope encodes messages, and keeps the last.
type Envelope struct {
	bytes    []byte
	channel  int
	delivery sametick.Delivery
	source   uint32
	key      uint64
	frame    conn.Frame
}

// Seal encodes a message that CheckMessage has passed.
func (e *Envelope) Seal(m sametick.Message) {
	notice := max(slices.Index(notices[:], m.Err), 0)
	e.bytes = append(e.bytes[:0], byte(m.Channel|int(m.Delivery)<<3|notice<<5))
	e.bytes = binary.AppendUvarint(binary.AppendUvarint(e.bytes, uint64(m.From)), uint64(m.To+1))
	e.bytes, e.channel, e.delivery, e.key = append(e.bytes, m.Data...), m.Channel, m.Delivery, 0
	if e.source = uint32(m.From); m.Delivery == sametick.Reliable {
		e.frame.Set(e.bytes)
	}
	if m.Delivery == sametick.Newest {
		// A client's own messages differ by recipient, and a host's by sender.
		e.key = 1<<63 | uint64(m.Channel)<<60 | uint64(m.From&(1<<30-1))<<30 | uint64(m.To&(1<<30-1))
	}
}

// Send queues the sealed message on c.
func (e *Envelope) Send(c *conn.Conn, now time.Duration) error {
	if e.delivery == sametick.Reliable {
		return c.SendOn(e.channel, &e.frame)
	}
	return c.SendUnreliably(now, e.source, e.key, e.bytes)
}

// Release lets go of the memory of a large message.
func (e *Envelope) Release() {
	if e.frame.Release(); cap(e.bytes) > keptBytes {
		e.bytes = nil
	}
}

// keptBytes is the most memory that an Envelope or a Mailbox keeps between uses.
const keptBytes = 256 << 10

// OpenMessage decodes a message that came reliably or not. Its Data is part of data.
func OpenMessage(data []byte, reliable bool) (sametick.Message, error) {
	if len(data) == 0 || int(data[0]>>5) >= len(notices) {
		return sametick.Message{}, wire.ErrMalformed
	}
	m := sametick.Message{Channel: int(data[0] & 7), Delivery: sametick.Delivery(data[0] >> 3 & 3), Err: notices[data[0]>>5]}
	data = data[1:]
	for _, p := range [...]*sametick.Player{&m.From, &m.To} {
		v, width := binary.Uvarint(data)
		if width <= 0 || v >= 1<<32 {
			return m, wire.ErrMalformed
		}
		*p, data = sametick.Player(v), data[width:]
	}
	if m.To, m.Data = m.To-1, data; reliable != (m.Delivery == sametick.Reliable) {
		return m, wire.ErrMalformed
	}
	return m, CheckMessage(m, sametick.MaxReliable)
}
