package snapshots

import (
	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
)

// presence is whether a sample shows its row.
type presence uint8

const (
	present presence = 0
	hidden  presence = 1
	removed presence = 2
)

// heading is a sample without its record.
type heading struct {
	tick uint64
	codec.Heading
	form     state.Form
	presence presence
}

// track is the recent samples of one row that reached one client. A host
// rebuilds the same for a rewind, and reads it by the same code: that is why a
// rewind shows exactly what the player saw.
type track struct {
	id           state.ID
	headings     []heading // a ring, whose size is a power of two
	first, count int
	records      state.Records

	index   uint32 // the row's name on the wire
	leaving bool   // it is in its table's list of those
}

func (t *track) slot(i int) int            { return (t.first + i) & (len(t.headings) - 1) }
func (t *track) heading(i int) *heading    { return &t.headings[t.slot(i)] }
func (t *track) record(i int) state.Record { return t.records.At(t.slot(i)) }
func (t *track) words(i int) []int64       { return t.records.Words(t.slot(i)) }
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
	return state.Meta{ID: t.id, Owner: h.Owner, Jumps: h.Jumps}
}

// through returns the newest sample up to a tick, or -1.
func (t *track) through(tick uint64) int {
	i := t.count - 1
	for i >= 0 && t.heading(i).tick > tick {
		i--
	}
	return i
}

// like is a record to share blobs with.
func (t *track) like(l *state.Layout) state.Record {
	if t.count == 0 {
		return l.Zero()
	}
	return t.record(t.count - 1)
}

// reserve makes room for sample number count.
func (t *track) reserve(s *codec.Shape) {
	if t.count < len(t.headings) {
		return
	}
	size := max(2*t.count, 1)
	headings, records := make([]heading, size), s.Layout.NewWideRecords(s.Width, size)
	for i := range t.count {
		headings[i] = *t.heading(i)
		records.At(i).Set(t.record(i))
	}
	t.headings, t.records, t.first = headings, records, 0
}

// drop takes off the oldest n samples.
func (t *track) drop(n int) {
	for i := 0; i < n && t.records.HasBlobs(); i++ {
		clear(t.record(i).Blobs)
	}
	t.first, t.count = t.slot(n), t.count-n
}

// prune drops the samples that nothing from a tick on can rest on: all but the
// newest up to that tick, and the two before it.
func (t *track) prune(tick uint64) {
	t.drop(max(t.through(tick)-2, 0))
}

// prefetch asks for the memory of a sample's place.
func (t *track) prefetch(i int) {
	state.Prefetch(t.heading(i))
	state.PrefetchAll(t.words(i))
}
