package owners

import (
	"slices"

	"github.com/sametick/sametick/internal/state"
)

// carried is a sample with the update that it was in.
type carried struct {
	sample
	update, tick uint64
	version      uint64 // in an outlet
}

// expected is the stamp of a sample that is as old in the update of a tick as c was in its own.
func (c *carried) expected(t *table, tick uint64) uint64 { return t.stamp(c.Record) + tick - c.tick }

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

// weight is about how many bytes the samples take.
func (t *trail) weight() (bytes int) {
	for i, s := range t.samples {
		bytes += 64 + 8*len(s.Words) + 16*len(s.Blobs)
		for j, blob := range s.Blobs {
			if i == 0 || blob != t.samples[i-1].Blobs[j] { // otherwise they share it
				bytes += len(blob)
			}
		}
	}
	return bytes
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
