package inputs

import (
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// prediction is an event of a tick that is not final.
type prediction struct {
	session.Event
	// claimed says that a frame has it, on its Tick, so that another like it is a new event.
	claimed bool
	done    bool // it has been confirmed
	older   int  // one more than the index of the last before it of the same origin
}

type origin struct {
	field  int
	source state.ID
}

// eventQueue shows each event once, or once as predicted and once with its fate.
type eventQueue struct {
	session.DueEvents
	window      uint64 // in ticks
	predictions []prediction
	newest      map[origin]int // as prediction.older
}

func newEventQueue(p *state.Plan, t timing) eventQueue {
	q := eventQueue{window: t.Ticks(model.EventWindow), newest: map[origin]int{}}
	q.EventStore = session.NewEventStore(p.Events, 64)
	return q
}

// reaches reports whether an event is for any of a client's players.
func (c *Client) reaches(log *state.Log, e state.Entry) bool {
	return !e.Private || slices.ContainsFunc(log.Recipients(e), func(p state.Player) bool { return slices.Contains(c.Players(), p) })
}

// capture copies event i of a log, as a new one.
func (q *eventQueue) capture(log *state.Log, i int, tick uint64, status state.Status) session.Event {
	e, value := q.New(log.Index, log.Entries[i].Source, tick, status)
	_ = log.Layout.Pack(value, log.Value(i), state.Exact, log.Layout.Zero()) // the host decides whether that is a fault
	return e
}

// nearest finds the prediction that an event on a tick fulfils, or returns -1.
// One that is claimed counts only for its own tick, and only if that is final.
func (q *eventQueue) nearest(field int, source state.ID, tick uint64, final bool) int {
	best, least := -1, 2*q.window+1
	// Of equals, the oldest wins.
	for i := q.newest[origin{field, source}] - 1; i >= 0; i = q.predictions[i].older - 1 {
		p := &q.predictions[i]
		distance := 2 * (max(p.Tick, tick) - min(p.Tick, tick))
		if !p.claimed {
			distance++
		}
		if !p.done && (!p.claimed || final && p.Tick == tick) && distance <= least {
			best, least = i, distance
		}
	}
	return best
}

// predict takes the events of a tick that ran on a guess.
func (q *eventQueue) predict(c *Client, w *state.World) {
	for field, log := range w.Events {
		for i, entry := range log.Entries {
			if entry.Source == 0 || !c.reaches(log, entry) {
				continue
			}
			if j := q.nearest(field, entry.Source, w.Tick, false); j >= 0 {
				q.predictions[j].claimed, q.predictions[j].Tick = true, w.Tick
				continue
			}
			// The prediction keeps a value of its own, to be cancelled with.
			kept := q.capture(log, i, w.Tick, state.Predicted)
			q.add(prediction{Event: kept, claimed: true})
			q.Due = append(q.Due, q.Copy(kept))
		}
	}
}

func (q *eventQueue) add(p prediction) {
	key := origin{p.Field, p.Source}
	p.older = q.newest[key]
	q.predictions = append(q.predictions, p)
	q.newest[key] = len(q.predictions)
}

// rewind notes that the ticks after one are about to run again.
func (q *eventQueue) rewind(tick uint64) {
	for i := range q.predictions {
		p := &q.predictions[i]
		p.claimed = p.claimed && p.Tick <= tick
	}
}

// confirm takes the events of a tick that has become final.
func (q *eventQueue) confirm(c *Client, w *state.World) {
	for field, log := range w.Events {
		for i, entry := range log.Entries {
			if !c.reaches(log, entry) {
				continue
			}
			e := q.capture(log, i, w.Tick, state.Confirmed)
			if j := q.nearest(field, entry.Source, w.Tick, true); j >= 0 {
				e.Serial, e.First = q.predictions[j].Serial, false
				q.Free(q.predictions[j].Event)
				q.predictions[j].done = true
			}
			q.Due = append(q.Due, e)
		}
	}
}

// settle cancels the predictions that no tick after the final one can fulfil.
func (q *eventQueue) settle(final uint64) {
	if !slices.ContainsFunc(q.predictions, func(p prediction) bool { return p.done || p.Tick+q.window <= final }) {
		return
	}
	all := q.predictions
	q.predictions = q.predictions[:0]
	clear(q.newest)
	for _, p := range all {
		switch {
		case p.done:
		case p.Tick+q.window > final:
			q.add(p)
		default:
			p.Status, p.First = state.Cancelled, false
			q.Due = append(q.Due, p.Event)
		}
	}
}

// conclude cancels the rest, as the session is over.
func (q *eventQueue) conclude() { q.settle(state.MaxTick + q.window) }
