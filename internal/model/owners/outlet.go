package owners

import (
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
