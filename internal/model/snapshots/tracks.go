package snapshots

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
)

// trackPool recycles one table's tracks with their memory.
type trackPool struct {
	shape *codec.Shape
	size  int // samples to start with; a power of two
	free  []*track
	slabs []slab
}

// slab is the memory that poolStep tracks start with.
type slab struct {
	tracks   []track
	headings []heading
	records  state.Records
}

const (
	// poolStep is how many tracks a pool makes at once, side by side in memory.
	poolStep = 16
	// poolBytes bounds what a new track takes. One that needs more grows.
	poolBytes = 16 << 10
)

func newTrackPool(s *codec.Shape, samples int) trackPool {
	for samples > 1 && samples*(8*s.Width+16*s.Blobs) > poolBytes {
		samples /= 2
	}
	return trackPool{shape: s, size: samples}
}

func (p *trackPool) get(id state.ID) *track {
	if len(p.free) == 0 {
		tracks, headings := make([]track, poolStep), make([]heading, poolStep*p.size)
		records := p.shape.Layout.NewWideRecords(p.shape.Width, poolStep*p.size)
		p.slabs = append(p.slabs, slab{tracks, headings, records})
		for i := poolStep - 1; i >= 0; i-- {
			tracks[i] = track{headings: headings[i*p.size:][:p.size], records: records.Part(i*p.size, p.size)}
			p.free = append(p.free, &tracks[i])
		}
	}
	t := p.free[len(p.free)-1]
	p.free = p.free[:len(p.free)-1]
	*t = track{id: id, headings: t.headings, records: t.records}
	return t
}

func (p *trackPool) put(t *track) {
	t.drop(t.count)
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

// with merges in tracks that are in any order, and reports whether all ids differ.
func (l trackList) with(fresh trackList) (trackList, bool) {
	slices.SortFunc(fresh, func(a, b *track) int { return cmp.Compare(a.id, b.id) })
	old, distinct := len(l), true
	l = append(l, fresh...)
	for i, t := range slices.Backward(fresh) {
		distinct = distinct && (i == 0 || fresh[i-1].id != t.id)
		at, _ := l[:old].search(t.id)
		copy(l[at+i+1:], l[at:old])
		l[at+i], old = t, at
	}
	return l, distinct
}

// without takes out tracks that are in l, in any order.
func (l trackList) without(gone trackList) trackList {
	slices.SortFunc(gone, func(a, b *track) int { return cmp.Compare(a.id, b.id) })
	return slices.DeleteFunc(l, func(t *track) bool {
		if len(gone) == 0 || gone[0] != t {
			return false
		}
		gone = gone[1:]
		return true
	})
}
