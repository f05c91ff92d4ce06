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

// sight is a state.Sight over tracks, on a host or a client.
type sight struct {
	viewer  state.Player
	table   *state.Field
	tracks  trackList
	history *history
	moment  moment
	onHost  bool
	// predicts is whether the client predicts at all.
	predicts bool
}

func (s *sight) Len() int { return len(s.tracks) }

func (s *sight) Find(id state.ID) int {
	if i, ok := s.tracks.search(id); ok {
		return i
	}
	return -1
}

func (s *sight) Show(i int, dst state.Ref) (state.Meta, bool) {
	if s.predicts && s.tracks[i].predicted() {
		return state.Meta{}, false
	}
	pose, ok := s.history.pose(s.tracks[i], s.table.Index, s.moment)
	return pose.meta, ok && pose.write(s.table.Layout, dst) == nil
}

func (s *sight) Predicts(m state.Meta) bool {
	if !s.onHost || !s.predicts {
		return m.Predicted
	}
	if t := s.tracks.find(m.ID); t != nil && t.count > 0 {
		return t.predicted()
	}
	return m.Owner == s.viewer && m.ID.Predicted() // spawned since the last snapshot
}
