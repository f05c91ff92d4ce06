package owners

import (
	"errors"
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// maxInletBytes bounds what one player's updates can make another peer hold.
const maxInletBytes = 32 << 20

var errHoarding = errors.New("its rows take too much memory")

// inlet receives what an outlet sends. It holds each row's newest sample until
// the reliable streams have told enough to use it.
type inlet struct {
	from   state.Player // zero for the host
	trails trails
	odds   codec.Models
	bytes  int
	// The last update's.
	number, tick, seals uint64
	waiting             []*trail
}

func newInlet(ro *roster, from state.Player) inlet {
	return inlet{from: from, number: welcomeNumber, odds: codec.NewModels(ro.odds)}
}

// read takes an update that was sent at about the tick near, and counts its rows.
func (in *inlet) read(ro *roster, data []byte, near uint64) (rows int, err error) {
	d := &ro.coder.decoder
	d.Decoder = wire.NewDecoder(data)
	r := &d.Plain
	number := conn.Expand(r.Bits(numberBits), numberBits, in.number)
	if number <= in.number {
		return 0, wire.ErrMalformed
	}
	in.number, in.tick, in.seals = number, conn.Expand(r.Bits(tickBits), tickBits, near), 0
	which := r.Bits(1)
	if d.Learn = r.Bool(); r.Bool() {
		in.seals = r.Wide()
	}
	d.Model = in.odds.Open(which, d.Learn)
	for slot, age := int64(-1), uint64(0); r.OK(); rows++ {
		step := d.Int(&d.Model[oddsStep])
		if step == 0 {
			break
		}
		if slot += step; rows == maxUpdateRows || slot < 0 || slot > maxRows || slot == 0 && in.from != 0 {
			return rows, wire.ErrMalformed
		}
		past := in.trails.at(int(slot))
		in.bytes -= past.weight()
		in.readRow(ro, past, slot == 0, &age)
		if in.bytes += past.weight(); in.from != 0 && in.bytes > maxInletBytes {
			return rows, errHoarding
		}
	}
	return rows, r.Err()
}

func (in *inlet) readRow(ro *roster, past *trail, global bool, age *uint64) {
	d := &ro.coder.decoder
	var s sample
	if index := d.Plain.Within(d.Uint(&d.Model[oddsTable]), len(ro.stores())); index == 0 {
		s = in.readChange(d, past, age)
	} else if t := ro.tables[index-1]; !global && t.shared() && (in.from == 0 || !t.ByHost) && d.Mode(t.shape, false) == codec.Whole {
		id, heading := d.ID(t.shape, in.tick), d.Heading()
		s = sample{t.scratch[0], uint32(heading.Owner), heading.Jumps}
		like := t.layout.Zero()
		if past.begin(t, id); len(past.samples) > 0 {
			like = past.samples[len(past.samples)-1].Record
		}
		d.Whole(t.shape, in.tick, s.Record, like)
	} else {
		d.Plain.Fail()
	}
	if !d.Plain.OK() {
		past.waiting = false // it may have been emptied
		return
	}
	if past.push(carried{sample: s, update: in.number, tick: in.tick}); !past.waiting {
		past.waiting, in.waiting = true, append(in.waiting, past)
	}
}

func (in *inlet) readChange(d *codec.Decoder, past *trail, age *uint64) sample {
	*age += uint64(d.Int(&d.Model[oddsAge]))
	i := slices.IndexFunc(past.samples, func(s carried) bool { return s.update == in.number-*age })
	if i < 0 {
		d.Plain.Fail()
		return sample{}
	}
	past.drop(0, i)
	t, base := past.table, &past.samples[0]
	s := sample{t.scratch[0], base.epoch, base.jumps}
	if mode := d.Mode(t.shape, false); mode == codec.Restated {
		heading := d.Heading()
		s.epoch, s.jumps = uint32(heading.Owner), heading.Jumps
	} else if mode != codec.Hold {
		d.Plain.Fail()
	}
	misses := d.Errors(t.shape, codec.Hold, false)
	if s.Set(base.Record); t.shape.Stamped() {
		expected := base.expected(t, in.tick)
		t.project(s.Record, base.Record, expected+uint64(misses[len(misses)-1]))
		t.setStamp(s.Record, expected)
	}
	for i, miss := range misses {
		s.Words[i] += miss
	}
	d.Blobs(t.shape, s.Blobs, base.Blobs, past.samples[len(past.samples)-1].Blobs)
	return s
}

// drain hands on the samples whose time has come.
func (in *inlet) drain(ro *roster, use func(r *row, s sample) error) (err error) {
	in.waiting = slices.DeleteFunc(in.waiting, func(t *trail) bool {
		if !t.waiting || err != nil {
			return true
		}
		s, r, v := t.samples[len(t.samples)-1].sample, ro.globals, timely
		if t.table != r.table {
			r = ro.find(t.id)
			v = ro.judge(r, s, in.from)
		}
		if t.waiting = v == tooEarly; v == timely {
			err = use(r, s)
		}
		return !t.waiting
	})
	return err
}

func (in *inlet) close() {
	in.trails.close()
	in.waiting = nil
}
