package session

import (
	"slices"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// maxGated bounds the events that wait in a gate.
const maxGated = 1 << 19

// gate stands between a model and the View in a match that can migrate. It
// holds each confirmed event back until the heirs have its tick.
type gate struct {
	store   EventStore
	waiting []gated
	// orphans are predictions that the last host did not settle.
	orphans []gated
	// confirmed is the tick up to which events may show. Every reliable one up to seen has come.
	confirmed, seen uint64
	// arrears is the tick up to which the present host has made up for the last.
	arrears uint64
	// Serials are unique above base, which grows with each migration.
	base uint64
}

type gated struct {
	Event
	form state.Form
}

// Show gives the View one showing of an event, or will once it is safe to.
func (c *Client) Show(e Event, value state.Record, form state.Form) {
	g := &c.gate
	if c.Terms.HostTimeout == 0 && g.base == 0 {
		c.addToView(e, value, form)
		return
	}
	if len(g.waiting) >= maxGated {
		c.Fail(model.Because(model.ErrTooSlow, "over %d events wait to be confirmed", maxGated))
		return
	}
	e.Serial += g.base
	kept := g.store.keep(e.Entry, e.Field)
	g.store.Value(kept).Set(value)
	g.waiting = append(g.waiting, gated{kept, form})
}

func (c *Client) addToView(e Event, value state.Record, form state.Form) {
	log := c.View().Events[e.Field]
	c.Fail(log.Layout.Unpack(log.Add(e.Entry), value, form))
}

// pass puts the events that may show in the View.
func (g *gate) pass(c *Client) {
	kept := g.waiting[:0]
	for _, e := range g.waiting {
		if e.Status == state.Confirmed && e.Tick > g.confirmed {
			kept = append(kept, e)
			continue
		}
		c.addToView(e.Event, g.store.Value(e.Event), e.form)
		g.store.Free(e.Event)
	}
	g.waiting = kept
}

// cut drops what a lost host had not confirmed. The model has had every reliable event up to
// the tick received. It has just cancelled its predictions, which wait from the index cancelled on.
func (g *gate) cut(received uint64, cancelled int) {
	g.seen = max(g.seen, min(max(received, g.arrears), g.confirmed))
	kept := g.waiting[:0]
	for i, e := range g.waiting {
		switch unsure := e.Status == state.Confirmed && e.Tick > g.seen; {
		case unsure && !e.First, e.Status == state.Cancelled && i >= cancelled:
			e.Status = state.Cancelled
			g.orphans = append(g.orphans, e)
		case unsure:
			g.store.Free(e.Event)
		default:
			kept = append(kept, e)
		}
	}
	g.waiting, g.arrears = kept, 0
}

// makeUp takes the events that a new host says were missed, and settles the orphans.
func (g *gate) makeUp(c *Client, r *wire.Reader) {
	fields, window := c.Config.Rules.Plan.Events, uint64(model.EventWindow/state.TickLength(c.TickRate()))+1
	var missed Chronicle
	missed.read(r, len(fields))
	for i, d := range missed.after(g.seen) {
		if d.field < 0 || fields[d.field].Unreliable {
			continue
		}
		// The model's own serials will not reach the upper half.
		e := gated{g.store.keep(state.Entry{Source: d.source, Tick: d.tick, Serial: g.base + serialSpan/2 + uint64(i), First: true}, d.field), state.Exact}
		value, l := wire.NewReader(missed.valueOf(d)), fields[d.field].Layout
		if l.ReadDelta(&value, g.store.Value(e.Event), l.Zero(), l.Zero()); !value.OK() {
			r.Fail()
			return
		}
		if j := slices.IndexFunc(g.orphans, func(o gated) bool {
			return o.Field == e.Field && o.Source == e.Source && max(o.Tick, e.Tick)-min(o.Tick, e.Tick) <= window
		}); j >= 0 {
			e.Serial, e.First = g.orphans[j].Serial, false
			g.store.Free(g.orphans[j].Event)
			g.orphans = slices.Delete(g.orphans, j, j+1)
		}
		g.waiting = append(g.waiting, e)
	}
	g.arrears = missed.through
	g.abandonOrphans()
}

func (g *gate) abandonOrphans() { g.waiting, g.orphans = append(g.waiting, g.orphans...), nil }

// serialSpan is how many serials each host's events may take.
const serialSpan = 1 << 44
