package snapshots

import (
	"math"
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// prediction is an event that the client has foreseen.
type prediction struct {
	session.Event
	// claimed says that the present run of Step accounts for it, so that
	// another like it is a new event.
	claimed bool
	// confirmedAt is the host's tick for it, once known. It is then kept only
	// so that a rerun from before that tick does not show it again.
	confirmedAt uint64
	// commands counts the player's commands up to those of its tick, or is zero
	// if the tick had none. A command can run late, and its event with it.
	commands uint64
}

// confirmations are the host's events, in order, waiting for their moment.
type confirmations []session.Event

// eventQueue shows each event once, on its source's timeline, and pairs
// predictions with their confirmations.
type eventQueue struct {
	session.EventStore
	window               uint64 // in ticks
	predictions          []prediction
	reliable, unreliable confirmations
	complete             uint64 // every reliable event up to this tick has arrived
}

func newEventQueue(p *state.Plan, t timing) eventQueue {
	const room = 64
	q := eventQueue{EventStore: session.NewEventStore(p.Events, room), window: t.Ticks(model.EventWindow)}
	q.predictions, q.reliable, q.unreliable = make([]prediction, 0, room), make(confirmations, 0, room), make(confirmations, 0, room)
	return q
}

// nearest finds the prediction closest to tick, within the window, among those
// of a field and a source for which open is true.
func (q *eventQueue) nearest(field int, source state.ID, tick uint64, open func(*prediction) bool) *prediction {
	var best *prediction
	limit := uint64(math.MaxUint64)
	for i := range q.predictions {
		p := &q.predictions[i]
		distance := max(p.Tick, tick) - min(p.Tick, tick)
		near := distance <= q.window || p.commands != 0 && tick > p.Tick
		if p.Field == field && p.Source == source && near && distance < limit && open(p) {
			best, limit = p, distance
		}
	}
	return best
}

// show adds an event to the View.
func (q *eventQueue) show(c *Client, e session.Event) { c.Show(e, q.Value(e), state.Coarse) }

// rerun notes that Step is about to run again from the tick after base. What it
// foresaw after base may come again, and so may what the host is known not to
// have done by then.
func (q *eventQueue) rerun(base uint64) {
	for i := range q.predictions {
		p := &q.predictions[i]
		if p.confirmedAt != 0 {
			p.claimed = p.confirmedAt <= base
		} else {
			p.claimed = p.Tick <= base && q.complete < base
		}
	}
}

// hasten moves the predictions past a tick to just after it.
func (q *eventQueue) hasten(tick uint64) {
	for i := range q.predictions {
		q.predictions[i].Tick = min(q.predictions[i].Tick, tick+1)
	}
}

// postpone moves the events of commands that the host had not run by a tick to after it.
func (q *eventQueue) postpone(done, tick uint64) {
	for i := range q.predictions {
		if p := &q.predictions[i]; p.confirmedAt == 0 && p.commands > done {
			p.Tick = max(p.Tick, tick+1)
		}
	}
}

// predict shows the new events of a predicted Step, which ran commands as in a prediction.
func (q *eventQueue) predict(c *Client, w *state.World, commands uint64) {
	for field, log := range w.Events {
		for i, entry := range log.Entries {
			if !entry.Foreseen || entry.Private && !slices.Contains(log.Recipients(entry), c.player) {
				continue
			}
			if p := q.nearest(field, entry.Source, w.Tick, func(p *prediction) bool { return !p.claimed }); p != nil {
				p.claimed, p.Tick = true, w.Tick
				continue
			}
			e, record := q.New(field, entry.Source, w.Tick, state.Predicted)
			if log.Layout.Pack(record, log.Value(i), state.Coarse, log.Layout.Zero()) != nil {
				q.Free(e) // the host decides whether that is a fault
				continue
			}
			q.predictions = append(q.predictions, prediction{Event: e, claimed: true, commands: commands})
			q.show(c, e)
		}
	}
}

// read takes one of the host's events.
func (q *eventQueue) read(r *wire.Reader, field int, tick uint64, into *confirmations) {
	source := model.ReadSource(r)
	if len(*into) >= 2*session.MaxHeldEvents {
		r.Fail()
	}
	e, record := q.New(field, source, tick, state.Confirmed)
	l := q.Fields[field].Layout
	if l.ReadDelta(r, record, l.Zero(), record); !r.OK() {
		return
	}
	if p := q.nearest(field, source, tick, func(p *prediction) bool { return p.confirmedAt == 0 }); p != nil {
		p.confirmedAt = max(tick, 1)
		e.Serial, e.First, e.Foreseen = p.Serial, false, true
	} else if source != 0 {
		// Should Step come to foresee this event yet, it is not a new one.
		q.predictions = append(q.predictions, prediction{Event: q.Copy(e), confirmedAt: max(tick, 1)})
	}
	*into = append(*into, e)
}

// release shows the events whose moment has come, given the tick of the newest
// snapshot that interpolated rows have reached.
func (q *eventQueue) release(c *Client, reached uint64) {
	due := func(e session.Event) bool {
		if e.Tick <= reached {
			return true
		}
		t := c.replica.track(e.Source)
		return e.Tick <= c.replica.newest && (e.Foreseen || e.Source == 0 || t != nil && t.predicted())
	}
	q.showWhile(c, &q.reliable, due)
	q.showWhile(c, &q.unreliable, due)
	q.settle(c, func(p *prediction) bool {
		if p.confirmedAt != 0 {
			return p.confirmedAt <= c.replica.newest
		}
		return p.Tick+q.window <= q.complete
	})
}

// hold drops what would only go stale while nothing is shown.
func (q *eventQueue) hold(newest uint64) error {
	for _, e := range q.unreliable {
		q.Free(e)
	}
	q.unreliable = q.unreliable[:0]
	// Only unconfirmed predictions are shown when they are settled.
	q.settle(nil, func(p *prediction) bool { return p.confirmedAt != 0 && p.confirmedAt <= newest })
	return session.CheckHeldEvents(len(q.reliable))
}

// conclude shows every event that is left, as the session is over.
func (q *eventQueue) conclude(c *Client) {
	q.showWhile(c, &q.reliable, func(session.Event) bool { return true })
	q.showWhile(c, &q.unreliable, func(session.Event) bool { return true })
	q.settle(c, func(*prediction) bool { return true })
}

func (q *eventQueue) showWhile(c *Client, list *confirmations, due func(session.Event) bool) {
	n := 0
	for ; n < len(*list) && due((*list)[n]); n++ {
		q.show(c, (*list)[n])
		q.Free((*list)[n])
	}
	*list = slices.Delete(*list, 0, n)
}

// settle forgets the predictions that are over, and cancels those unconfirmed.
func (q *eventQueue) settle(c *Client, over func(*prediction) bool) {
	kept := q.predictions[:0]
	for i := range q.predictions {
		p := &q.predictions[i]
		if !over(p) {
			kept = append(kept, *p)
			continue
		}
		if p.confirmedAt == 0 {
			p.Status, p.First = state.Cancelled, false
			q.show(c, p.Event)
		}
		q.Free(p.Event)
	}
	q.predictions = kept
}
