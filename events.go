package sametick

import (
	"iter"

	"github.com/sametick/sametick/internal/state"
)

// Events carries things that happen, such as hits, out of Step to the players.
// Confirmed events arrive once and in order. Tag the field `net:"unreliable"`
// for events that may be lost.
//
// An event whose source a client predicts shows there twice: as Predicted, and
// later as Confirmed or Cancelled. Any other event shows once, as Confirmed.
type Events[T any] struct{ header state.Events[T] }

// Event is one showing of an event.
type Event[T any] struct {
	// Value is the host's once confirmed, which may differ from the prediction.
	Value T
	// Source is the row that it came from, or zero, and Tick the one on which it happened.
	Source Entity
	Tick   uint64
	// ID is the same for both showings of an event, and unique on this peer.
	ID     uint64
	Status EventStatus
	// First is set on the first showing: the one to play a sound for.
	First bool
}

// EventStatus is how sure an event is.
type EventStatus uint8

// A prediction is confirmed by the host's event of the same field and source
// within a tenth of a second of it.
const (
	Confirmed EventStatus = 0
	Predicted EventStatus = 1
	Cancelled EventStatus = 2
)

// String gives the status's name in lower case.
func (s EventStatus) String() string {
	return nameOf(s, "status", "confirmed", "predicted", "cancelled")
}

// Emit sends an event to the players who see the source row. With a zero
// source it goes to everyone, and is never predicted.
func (e *Events[T]) Emit(source Entity, value T) { e.header.Emit(source.id, value) }

// EmitTo sends an event to the named players alone, or to Everyone, whether or not they see the source.
func (e *Events[T]) EmitTo(source Entity, value T, players ...Player) {
	state.EmitTo(&e.header, source.id, value, players)
}

// All yields the events that the last Update brought to a View, or anywhere
// else those of the present tick.
func (e *Events[T]) All() iter.Seq[Event[T]] {
	return func(yield func(Event[T]) bool) { e.walk(yield) }
}

func (e *Events[T]) walk(yield func(Event[T]) bool) {
	entries, values := e.header.List()
	for i, entry := range entries {
		event := Event[T]{
			Value: values[i], Source: Entity{entry.Source}, Tick: entry.Tick,
			ID: entry.Serial, Status: EventStatus(entry.Status), First: entry.First,
		}
		if !yield(event) {
			return
		}
	}
}
