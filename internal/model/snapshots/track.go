package snapshots

import "github.com/sametick/sametick/internal/state"

// presence is whether a sample shows its row.
type presence uint8

const (
	present presence = 0
	hidden  presence = 1
	removed presence = 2
)

// heading is a sample without its record.
type heading struct {
	tick     uint64
	owner    state.Player
	jumps    uint8
	form     state.Form
	presence presence
	received bool
}

// continues reports whether h is the same row as earlier, with only its fields changed.
func (h *heading) continues(earlier *heading) bool {
	return h.owner == earlier.owner && h.jumps == earlier.jumps && h.form == earlier.form && h.presence == earlier.presence
}

// track is the recent samples of one row that one client was sent. Host and
// client each keep one, and read it by the same code: that is why a rewind
// shows exactly what the player saw.
type track struct {
	id    state.ID
	index uint32 // the row's name on the wire

	headings     []heading // a ring, whose size is a power of two
	records      state.Records
	first, count int

	// baseline is the tick of the newest sample that the host knows to have
	// arrived. On a client, it is the last one that a delta came from.
	baseline uint64

	// The rest is the host's.
	changedAt uint64 // the tick of the first sample with the newest one's value
	absentAt  uint64 // the tick of the last sample that took the row away
	priority  float64
}

func (t *track) slot(i int) int            { return (t.first + i) & (len(t.headings) - 1) }
func (t *track) heading(i int) *heading    { return &t.headings[t.slot(i)] }
func (t *track) record(i int) state.Record { return t.records.At(t.slot(i)) }
func (t *track) newest() *heading          { return t.heading(t.count - 1) }

func (t *track) sample(i int) state.Sample {
	return state.Sample{Record: t.record(i), Form: t.heading(i).form}
}

// predicted reports whether the client simulates the row, or did until it went.
func (t *track) predicted() bool { return t.count > 0 && t.newest().form.Exact() }

// shown reports whether the row was last sent as being there.
func (t *track) shown() bool { return t.count > 0 && t.newest().presence == present }

func (t *track) meta(i int) state.Meta {
	h := t.heading(i)
	return state.Meta{ID: t.id, Owner: h.owner, Jumps: h.jumps}
}

// find returns the sample of a tick, or -1.
func (t *track) find(tick uint64) int {
	for i := t.count - 1; i >= 0 && t.heading(i).tick >= tick; i-- {
		if t.heading(i).tick == tick {
			return i
		}
	}
	return -1
}

// like is a record to share blobs with.
func (t *track) like(l *state.Layout) state.Record {
	if t.count == 0 {
		return l.Zero()
	}
	return t.record(t.count - 1)
}

// reserve makes room for sample number count, which push then keeps.
func (t *track) reserve(l *state.Layout) {
	if t.count < len(t.headings) {
		return
	}
	size := max(2*t.count, 1)
	headings, records := make([]heading, size), l.NewRecords(size)
	for i := range t.count {
		headings[i] = *t.heading(i)
		records.At(i).Set(t.record(i))
	}
	t.headings, t.records, t.first = headings, records, 0
}

// push keeps the reserved sample, and drops the oldest if there are more than limit.
func (t *track) push(limit int) {
	if t.count++; t.count > limit {
		t.drop()
	}
}

func (t *track) drop() {
	clear(t.record(0).Blobs)
	t.first, t.count = t.slot(1), t.count-1
}

// prune drops samples that neither a delta nor a view after the tick keep can need.
func (t *track) prune(keep uint64) {
	for t.count > 1 && t.heading(0).tick < t.baseline {
		next := 1
		for next < t.count-1 && !t.heading(next).received {
			next++
		}
		if t.heading(0).received && t.heading(next).tick > keep {
			return
		}
		t.drop()
	}
}
