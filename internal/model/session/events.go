package session

import (
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// MaxHeldEvents bounds the events that wait for the game to call Update.
const MaxHeldEvents = 1 << 17

// Event is one showing of an event. Its value is in an EventStore.
type Event struct {
	state.Entry
	Field int
	slot  int
}

// EventStore holds the values of a client's events, each until it is freed.
type EventStore struct {
	Fields []*state.Field
	values []values // by field
	serial uint64
}

// NewEventStore starts with room for so many of each field's.
func NewEventStore(fields []*state.Field, room int) EventStore {
	return EventStore{Fields: fields, values: newValues(fields, room)}
}

// New makes the first showing of a new event, and returns its value to be filled.
func (s *EventStore) New(field int, source state.ID, tick uint64, status state.Status) (Event, state.Record) {
	s.serial++
	e := s.keep(state.Entry{Source: source, Tick: tick, Serial: s.serial, Status: status, First: true}, field)
	return e, s.Value(e)
}

func (s *EventStore) keep(e state.Entry, field int) Event {
	return Event{e, field, s.values[field].take()}
}

// Copy makes another showing of an event, which is freed apart.
func (s *EventStore) Copy(e Event) Event {
	copied := s.keep(e.Entry, e.Field)
	s.Value(copied).Set(s.Value(e))
	return copied
}

// Value returns an event's, until the store is given another event.
func (s *EventStore) Value(e Event) state.Record { return s.values[e.Field].at(e.slot) }

// Free lets go of an event's value.
func (s *EventStore) Free(e Event) { s.values[e.Field].release(e.slot) }

// CheckHeldEvents ends a session for which too many events wait.
func CheckHeldEvents(count int) error {
	if count > MaxHeldEvents {
		return model.Because(model.ErrTooSlow, "over %d events wait for an Update", MaxHeldEvents)
	}
	return nil
}

// DueEvents is for a model whose events all go to the next View.
type DueEvents struct {
	EventStore
	Due []Event
}

// Hold drops what would only go stale while nothing is shown, and checks how many are left.
func (q *DueEvents) Hold() error {
	q.Due = slices.DeleteFunc(q.Due, func(e Event) bool {
		stale := e.First && e.Status == state.Confirmed && q.Fields[e.Field].Unreliable
		if stale {
			q.Free(e)
		}
		return stale
	})
	return CheckHeldEvents(len(q.Due))
}

// Show hands them all to Client.Show. Their values are in the given form.
func (q *DueEvents) Show(c *Client, form state.Form) {
	for _, e := range q.Due {
		c.Show(e, q.Value(e), form)
		q.Free(e)
	}
	q.Due = q.Due[:0]
}
