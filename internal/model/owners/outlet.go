package owners

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// The odds of an update that are no table's.
const (
	oddsStep = iota
	oddsTable
	oddsAge
	headerOdds
)

const (
	// Updates' numbers and ticks travel as their low bits.
	numberBits, tickBits = 16, 20
	// keptSamples is how many of a row's latest samples both ends keep, beside its baseline.
	keptSamples = 32
	// maxUpdateRows bounds the work that one update can cause.
	maxUpdateRows = 512
	// welcomeNumber is that of the update which a welcome stands for.
	welcomeNumber = 1
)

// coder is the scratch memory of a peer's outlets and inlets.
type coder struct {
	encoder codec.Encoder
	decoder codec.Decoder
}

// carried is a sample with the update that it was in.
type carried struct {
	sample
	update, tick uint64
	version      uint64 // in an outlet
}

// trail is one slot's samples at either end of a link, oldest first.
type trail struct {
	id      state.ID
	table   *table
	samples []carried
	based   bool // an outlet knows that the first has arrived
	waiting bool // an inlet has yet to hand on the last
}

func (t *trail) drop(from, to int) {
	for _, s := range t.samples[from:to] {
		t.table.free(s.Record)
	}
	t.samples = slices.Delete(t.samples, from, to)
}

// begin empties the trail, unless it is the row's.
func (t *trail) begin(of *table, id state.ID) {
	if t.table != of || t.id != id {
		t.drop(0, len(t.samples))
		t.id, t.table, t.based = id, of, false
	}
}

// push adds a copy of s. It keeps the first, which may be the baseline, and the latest.
func (t *trail) push(s carried) {
	record := t.table.take()
	record.Set(s.Record)
	s.Record = record
	if t.samples = append(t.samples, s); len(t.samples) > keptSamples+1 {
		t.drop(1, 2)
	}
}

// trails are by slot, and made on first use.
type trails []*trail

func (ts *trails) at(slot int) *trail {
	for slot >= len(*ts) {
		*ts = append(*ts, nil)
	}
	if (*ts)[slot] == nil {
		(*ts)[slot] = new(trail)
	}
	return (*ts)[slot]
}

func (ts *trails) close() {
	for _, t := range *ts {
		if t != nil {
			t.drop(0, len(t.samples))
		}
	}
	*ts = nil
}

// seed gives both ends the global fields of a welcome as a baseline.
func (ts *trails) seed(globals *row, value state.Record, version uint64) {
	t := ts.at(0)
	t.begin(globals.table, 0)
	t.push(carried{sample: sample{Record: value}, update: welcomeNumber, version: version})
	t.based = true
}

// outlet sends rows over one link. A change is in a few updates in a row, and then
// in one for each round trip, until one of them is acknowledged.
type outlet struct {
	trails trails
	number uint64 // of the last update
	tick   uint64 // likewise
	next   int    // the slot to start from, so that all get their turn

	odds     codec.Models
	which    uint64
	learning uint64 // the update whose lesson may be on its way
}

func newOutlet(ro *roster) outlet {
	return outlet{number: welcomeNumber, odds: codec.NewModels(ro.odds)}
}

// chooser gives the version of a row that a link is to have, or nil.
type chooser interface{ choose(r *row) *version }

// due returns the version of a row to send, or nil. One that has gone so many times waits, if it last did after a tick.
func (o *outlet) due(r *row, c chooser, copies int, after uint64) *version {
	if r == nil {
		return nil
	}
	v := c.choose(r)
	if v == nil || v.number == 0 {
		return nil
	}
	if r.slot >= len(o.trails) || o.trails[r.slot] == nil {
		return v
	}
	t := o.trails[r.slot]
	n := len(t.samples)
	if t.based && t.samples[0].version == v.number || n >= copies && t.samples[n-copies].version == v.number && t.samples[n-1].tick > after {
		return nil
	}
	return v
}

// dispatch is one update: what goes with its rows, and then what came of it.
type dispatch struct {
	now      time.Duration
	interval uint64 // the fewest ticks since the last
	force    bool   // it goes even with no rows
	// seals is how many the host must have acted on before it uses the rows.
	seals uint64

	bytes, rows, postponed int
}

// send sends an update if one is due, and reports whether it did.
func (o *outlet) send(ro *roster, link *conn.Conn, c chooser, d *dispatch) (bool, error) {
	tick := ro.world.Tick
	if tick-o.tick < d.interval || !link.Ready(d.now) {
		return false, nil
	}
	e, learn := &ro.coder.encoder, o.learning == 0
	e.Start(link.Meter)
	w := e.Plain()
	w.Bits(o.number+1, numberBits)
	w.Bits(tick, tickBits)
	w.Bits(o.which, 1)
	if w.Bool(learn); w.Bool(d.seals != 0) {
		w.Wide(d.seals)
	}
	e.Rows()
	span := ro.timing.Start(d.interval)
	room, last, age, first := link.Room(span)*8*15/16, -1, uint64(0), o.next
	copies, overdue := 2, model.Minus(tick, ro.timing.Ticks(link.RTT()+pulse))
	if e.Learn = learn; link.Lossy() {
		copies++
	}
	for i := range ro.slots {
		slot := (first + i) % len(ro.slots)
		v := o.due(ro.slots[slot], c, copies, overdue)
		switch {
		case v == nil:
			continue
		case d.rows == 0:
			e.Model = o.odds.Open(o.which, learn)
		case e.Len() > room || d.rows == maxUpdateRows:
			if d.postponed++; d.postponed == 1 {
				o.next = slot
			}
			continue
		}
		e.Int(&e.Model[oddsStep], int64(slot-last))
		last, d.rows = slot, d.rows+1
		o.write(e, ro.slots[slot], v, tick, &age)
	}
	switch e.Sent(); {
	case d.rows == 0 && !d.force:
		return false, nil
	case d.rows == 0:
		e.Model, o.next = o.odds.Open(o.which, learn), 0
	case d.postponed > 0:
		link.WantMore(span)
	default:
		o.next = 0
	}
	e.Int(&e.Model[oddsStep], 0)
	if o.number, o.tick = o.number+1, tick; learn {
		o.learning = o.number
	}
	data := e.Finish()
	d.bytes = len(data)
	return true, link.Update(d.now, o.number, data)
}

// write encodes a row. age is that of the last baseline that was named.
func (o *outlet) write(e *codec.Encoder, r *row, v *version, tick uint64, age *uint64) {
	t, past, heading := r.table, o.trails.at(r.slot), codec.Heading{Owner: state.Player(v.epoch), Jumps: v.jumps}
	if past.begin(t, r.id); !past.based {
		e.Uint(&e.Model[oddsTable], uint64(t.Index)+1)
		e.Whole(t.shape, tick, r.id, heading, state.Sample{Record: v.Record})
	} else {
		base, guess := &past.samples[0], t.scratch[0]
		e.Uint(&e.Model[oddsTable], 0)
		e.Int(&e.Model[oddsAge], int64(o.number+1-base.update-*age))
		if *age = o.number + 1 - base.update; t.shape.Stamped() {
			t.project(guess, base.Record, t.stamp(v.Record))
			t.setStamp(guess, base.expected(t, tick))
		} else {
			guess = base.Record
		}
		if base.epoch != v.epoch || base.jumps != v.jumps {
			e.Restate(t.shape, false, heading, v.Words, guess.Words)
		} else {
			e.Hold(t.shape, false, v.Words, guess.Words)
		}
		e.Blobs(t.shape, v.Blobs, base.Blobs)
	}
	past.push(carried{v.sample, o.number + 1, tick, v.number})
}

// expected is the stamp of a sample that is as old in the update of a tick as c was in its own.
func (c *carried) expected(t *table, tick uint64) uint64 { return t.stamp(c.Record) + tick - c.tick }

// delivered notes that an update has arrived.
func (o *outlet) delivered(number uint64) {
	if o.learning != 0 && number >= o.learning {
		if number == o.learning {
			o.which ^= 1
		}
		o.learning = 0
	}
	for _, t := range o.trails {
		for i := 0; t != nil && i < len(t.samples); i++ {
			if t.samples[i].update == number {
				t.drop(0, i)
				t.based = true
				break
			}
		}
	}
}
