package model

import (
	"slices"

	"github.com/sametick/sametick"
)

// Mailbox holds copies of messages. The zero value is empty.
type Mailbox struct {
	messages []sametick.Message
	bytes    []byte
}

// Size is about how many bytes the messages take.
func (b *Mailbox) Size() int { return len(b.bytes) + 64*len(b.messages) }

// Replace is Add that drops an older message like m, if m is Newest.
func (b *Mailbox) Replace(m sametick.Message) {
	if m.Delivery == sametick.Newest {
		b.messages = slices.DeleteFunc(b.messages, func(old sametick.Message) bool {
			return old.Delivery == m.Delivery && old.Channel == m.Channel && old.From == m.From && old.To == m.To
		})
	}
	b.Add(m)
}

// Add copies m in.
func (b *Mailbox) Add(m sametick.Message) {
	// If this moves the bytes, the earlier messages keep the old memory.
	start := len(b.bytes)
	b.bytes = append(b.bytes, m.Data...)
	m.Data = b.bytes[start:len(b.bytes):len(b.bytes)]
	b.messages = append(b.messages, m)
}

// Messages lists what was added, until Clear.
func (b *Mailbox) Messages() []sametick.Message { return b.messages }

// Clear empties the mailbox.
func (b *Mailbox) Clear() {
	clear(b.messages)
	if b.messages, b.bytes = b.messages[:0], b.bytes[:0]; cap(b.bytes) > keptBytes {
		b.bytes = nil
	}
}
