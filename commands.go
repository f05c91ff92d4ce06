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
		if entry.Serial == 0 && !yield(Player(entry.Player), values[i]) {
			return
		}
	}
}

// Send gives a command as the player whose View this is. It enters Step on
// that player's next tick, or as soon after as it reaches the host. A command
// that breaks its tags or comes too fast is not sent, and the error says so.
func (c *Commands[T]) Send(command T) error { return c.header.Send(0, command) }

// SendAs is Send for one of several players who share a session.
func (c *Commands[T]) SendAs(p Player, command T) error {
	return c.header.Send(state.Player(p), command)
}

// Sent is a command that was given through a View.
type Sent[T any] struct {
	Value T
	// Player is the one of the session's who gave it.
	Player Player
	// ID is the same in every showing of a command, and unique in its session.
	ID     uint64
	Status CommandStatus
	// First is set on the first showing: the one to play a sound for.
	First bool
}

// CommandStatus is how far a command has got.
type CommandStatus uint8

// A command is pending until it has run or been dropped.
const (
	CommandRan     CommandStatus = 0 // it entered Step on a tick that is final
	CommandPending CommandStatus = 1
	CommandDropped CommandStatus = 2 // the session ended before it was known to have run
)

// String gives the status in a word.
func (s CommandStatus) String() string { return nameOf(s, "status", "ran", "pending", "dropped") }

// Sent yields, in a View, the session's own commands: after each Update all
// that are pending, and once those that have run or been dropped since. A game
// can mask the wait with them. Anywhere else it yields nothing.
func (c *Commands[T]) Sent() iter.Seq[Sent[T]] {
	return func(yield func(Sent[T]) bool) { c.walkSent(yield) }
}

func (c *Commands[T]) walkSent(yield func(Sent[T]) bool) {
	entries, values := c.header.List()
	for i, e := range entries {
		if e.Serial != 0 && !yield(Sent[T]{values[i], Player(e.Player), e.Serial, CommandStatus(e.Status), e.First}) {
			return
		}
	}
}
