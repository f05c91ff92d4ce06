package sametick

import (
	"iter"

	"github.com/sametick/sametick/internal/state"
)

// Commands carries things that a player does once, such as a line of chat, into
// Step. They are reliable, and each player's arrive in order. Step gets only
// values that keep to their tags, with valid UTF-8 and finite numbers; whether
// the player may do that is for Step to check.
//
// A field takes 30 commands a second from each player, in bursts of as many,
// unless it is tagged `net:"rate=N"`.
type Commands[T any] struct{ header state.Commands[T] }

// All yields this tick's commands and their senders.
func (c *Commands[T]) All() iter.Seq2[Player, T] {
	return func(yield func(Player, T) bool) { c.walk(yield) }
}

func (c *Commands[T]) walk(yield func(Player, T) bool) {
	entries, values := c.header.List()
	for i, entry := range entries {
		if !yield(Player(entry.Player), values[i]) {
			return
		}
	}
}

// Send gives a command as the player whose View this is. It enters Step on
// that player's next tick, or as soon after as it reaches the host. A command
// that breaks its tags or comes too fast is not sent, and the error says so.
func (c *Commands[T]) Send(command T) error { return c.header.Send(command) }
