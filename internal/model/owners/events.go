package owners

import (
	"slices"

	"github.com/sametick/sametick/internal/meter"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// emission is an event of the client's own, whose fate is not yet known.
type emission struct {
	session.Event
	predicted bool        // the player is among its recipients
	number    uint64      // among those sent, or zero while its source is only claimed
	deed      wire.Writer // without its kind
}

// eventQueue shows each event once, or once as predicted and once with its fate.
type eventQueue struct {
	session.DueEvents
	open, spare []*emission
	sent        uint64           // how many have been
	order       []model.EventRef // scratch
}

func newEventQueue(p *state.Plan) (q eventQueue) {
	q.EventStore = session.NewEventStore(p.Events, 16)
	return q
}

// capture shows and sends the events of a Step.
func (q *eventQueue) capture(c *Client) error {
	w := c.world
	q.order = model.EventsInOrder(q.order, w.World)
	for _, ref := range q.order {
		log, entry := ref.Log, ref.Entry()
		if entry.Source == 0 {
			continue // it was emitted during a restart
		}
		if len(q.spare) == 0 {
			q.spare = append(q.spare, new(emission))
		}
		e := q.spare[len(q.spare)-1]
		q.spare, q.open = q.spare[:len(q.spare)-1], append(q.open, e)
		var record state.Record
		e.Event, record = q.New(log.Index, entry.Source, w.Tick, state.Predicted)
		e.number, e.predicted = 0, !entry.Private || slices.Contains(log.Recipients(*entry), c.Player())
		if err := log.Layout.Pack(record, log.Value(ref.Index), state.Coarse, log.Layout.Zero()); err != nil {
			return err
		}
		e.write(w.Players, log, *entry, record)
		if e.predicted {
			q.Due = append(q.Due, q.Copy(e.Event))
		}
		// The roster has yet to hear of this Step, so a row that it has just claimed is not one that is decided here.
		if r := c.find(e.Source); r == nil || c.decides(r) {
			q.send(c, e)
		}
	}
	return nil
}

func (e *emission) write(players []state.Player, log *state.Log, entry state.Entry, value state.Record) {
	w := &e.deed
	w.Reset()
	w.Uint(uint64(e.Field))
	e.Source.Write(w)
	if w.Bool(entry.Private) {
		for _, p := range players {
			if slices.Contains(log.Recipients(entry), p) {
				w.Bool(true)
				writePlayer(w, p)
			}
		}
		w.Bool(false)
	}
	log.Layout.WriteDelta(w, value, log.Layout.Zero())
}

func (q *eventQueue) send(c *Client, e *emission) {
	q.sent++
	e.number = q.sent
	c.binding = c.binding || !c.world.Events[e.Field].Unreliable
	c.Conn.Count(meter.Event, e.Field, e.deed.Len(), true)
	c.deed(deedEvent).Copy(e.deed.Bytes(), 0, e.deed.Len())
}

// release sends the events of rows whose claims have been granted, and cancels those of the refused.
func (q *eventQueue) release(c *Client) {
	q.open = slices.DeleteFunc(q.open, func(e *emission) bool {
		if e.number != 0 {
			return false
		}
		r := c.find(e.Source)
		if r == nil || !c.simulates(r) {
			return q.close(e, state.Cancelled, e.Tick)
		}
		if c.decides(r) {
			q.send(c, e)
		}
		return false
	})
}

// close shows an emission's fate, and returns true.
func (q *eventQueue) close(e *emission, fate state.Status, tick uint64) bool {
	if e.Status, e.First, e.Tick = fate, false, tick; e.predicted {
		q.Due = append(q.Due, e.Event)
	} else {
		q.Free(e.Event)
	}
	q.spare = append(q.spare, e)
	return true
}

// settle takes the host's word on an event that was sent.
func (q *eventQueue) settle(number uint64, confirmed bool, tick uint64) {
	i := slices.IndexFunc(q.open, func(e *emission) bool { return e.number == number })
	if i < 0 || number == 0 {
		return
	}
	if confirmed {
		q.close(q.open[i], state.Confirmed, tick)
	} else {
		q.close(q.open[i], state.Cancelled, tick)
	}
	q.open = slices.Delete(q.open, i, i+1)
}

// cancelAfter cancels all but the first so many that were sent, as if they came so many ticks later.
func (q *eventQueue) cancelAfter(number, later uint64) {
	q.open = slices.DeleteFunc(q.open, func(e *emission) bool {
		return (e.number == 0 || e.number > number) && q.close(e, state.Cancelled, e.Tick+later)
	})
}

// read takes another peer's event.
func (q *eventQueue) read(c *Client, r *wire.Reader) {
	field, source := r.Within(r.Uint(), len(q.Fields)-1), model.ReadSource(r)
	if len(q.Due) >= 2*session.MaxHeldEvents {
		r.Fail()
	}
	if !r.OK() {
		return
	}
	s, record := q.New(field, source, c.newsTick, state.Confirmed)
	l := c.world.Events[field].Layout
	if l.ReadDelta(r, record, l.Zero(), record); r.OK() {
		q.Due = append(q.Due, s)
	}
}
