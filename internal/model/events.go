package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// EventWindow is how far apart an event's prediction and confirmation may lie.
const EventWindow = 100 * time.Millisecond

// EventRef is one of the events of a World's present tick.
type EventRef struct {
	Log   *state.Log
	Index int
}

// Entry is all of the event but its value.
func (e EventRef) Entry() *state.Entry { return &e.Log.Entries[e.Index] }

// EventsInOrder lists a World's events as they were emitted, in the memory of scratch.
func EventsInOrder(scratch []EventRef, w *state.World) []EventRef {
	list := scratch[:0]
	for _, log := range w.Events {
		for i := range log.Entries {
			list = append(list, EventRef{log, i})
		}
	}
	slices.SortFunc(list, func(a, b EventRef) int { return cmp.Compare(a.Entry().Serial, b.Entry().Serial) })
	return list
}

// WriteSource encodes the row that an event comes from, which is zero for none.
func WriteSource(w *wire.Writer, id state.ID) {
	if w.Bool(id != 0) {
		id.Write(w)
	}
}

// ReadSource undoes WriteSource.
func ReadSource(r *wire.Reader) state.ID {
	if r.Bool() {
		return state.ReadID(r)
	}
	return 0
}
