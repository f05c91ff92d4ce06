package snapshots

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/state"
)

// trackPool recycles one table's tracks with their memory.
type trackPool struct {
	layout *state.Layout
	size   int // samples to start with; a power of two
	free   []*track
}

func newTrackPool(table *state.Field, t timing) trackPool {
	if table.Rewind {
		return trackPool{layout: table.Layout, size: t.ring(t.maxRewind + keepMargin)}
	}
	return trackPool{layout: table.Layout, size: 8}
}

// keepMargin is how much history is kept before the oldest moment that may be
// shown, for the samples that lead up to it.
const keepMargin = 200 * time.Millisecond

// poolStep is how many tracks a pool makes at once, so that a match soon has
// all that it will need.
const poolStep = 16

func (p *trackPool) get(id state.ID) *track {
	if len(p.free) == 0 {
		for range poolStep {
			p.free = append(p.free, &track{headings: make([]heading, p.size), records: p.layout.NewRecords(p.size)})
		}
	}
	t := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	*t = track{id: id, headings: t.headings, records: t.records}
	return t
}

func (p *trackPool) put(t *track) {
	for t.count > 0 {
		t.drop()
	}
	p.free = append(p.free, t)
}

// trackList is one client's tracks of one table, in order of id.
type trackList []*track

func (l trackList) search(id state.ID) (int, bool) {
	return slices.BinarySearchFunc(l, id, func(t *track, id state.ID) int { return cmp.Compare(t.id, id) })
}

func (l trackList) find(id state.ID) *track {
	if i, ok := l.search(id); ok {
		return l[i]
	}
	return nil
}
