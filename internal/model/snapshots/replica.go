package snapshots

import (
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
)

// remembered is how many removals a client keeps in mind for each table.
const remembered = 1024

// usualSamples is room for a View's delay and the baselines behind it, on a good link.
const usualSamples = 8

// replica is what a client has been sent of the State.
type replica struct {
	codec.Decoder
	models  codec.Models
	memos   memos
	history history
	tables  []replicaTable // and last, the global fields
	samples int            // the most that a track keeps

	newest, acked uint64 // the ticks of the newest snapshot, and of its baseline
	rows          int64  // changed rows in all snapshots so far
	// Of the table being read: its rows by how they stand, and the tracks of lines.
	lines, shown, absent set
	batch                []*track
	// The last slope, by the ticks of its baselines.
	slope   codec.Slope
	sloping [2]uint64
}

type replicaTable struct {
	shape   *codec.Shape
	globals bool
	tracks  trackList
	fresh   trackList // of the snapshot being read
	leaving trackList // last sent as absent
	byIndex []*track
	pool    trackPool
	// keep is the oldest tick that a View or a rewind may yet show.
	keep     uint64
	removals []state.ID // a ring
	removed  int
}

func newReplica(p *state.Plan, f *format, t timing, usual int) replica {
	r := replica{models: codec.NewModels(f.model), history: newHistory(t, f), samples: t.inFlight() + 4}
	for i, shape := range f.shapes {
		samples, globals := usual, i == len(p.Tables)
		if !globals && p.Tables[i].Rewind {
			samples = t.ring(t.maxRewind + keepMargin)
		}
		r.tables = append(r.tables, replicaTable{shape: shape, globals: globals, pool: newTrackPool(shape, samples)})
	}
	return r
}

// globals is the track of the global fields, once a snapshot has been read.
func (rep *replica) globals() *track { return rep.tables[len(rep.tables)-1].tracks[0] }

func (rep *replica) wasRemoved(table int, id state.ID) bool {
	return slices.Contains(rep.tables[table].removals, id)
}

// track finds a row's track in any table.
func (rep *replica) track(id state.ID) *track {
	if table := state.TableOf(id); id != 0 && table < len(rep.tables) {
		return rep.tables[table].tracks.find(id)
	}
	return nil
}

// introduce gives an index to a row.
func (table *replicaTable) introduce(id state.ID, index uint32) *track {
	t := table.tracks.find(id)
	if t == nil {
		t = table.pool.get(id)
		table.fresh = append(table.fresh, t)
	}
	table.release(t)
	for len(table.byIndex) <= int(index) {
		table.byIndex = append(table.byIndex, nil)
	}
	t.index, table.byIndex[index] = index, t
	return t
}

func (table *replicaTable) release(t *track) {
	if int(t.index) < len(table.byIndex) && table.byIndex[t.index] == t {
		table.byIndex[t.index] = nil
	}
}

// forget lets go of what nothing from the tick keep on can show. Samples go
// later, when their track is full.
func (table *replicaTable) forget(keep uint64) {
	table.keep = keep
	expired := 0
	table.leaving = slices.DeleteFunc(table.leaving, func(t *track) bool {
		switch {
		case t.shown():
			t.leaving = false
		case t.newest().tick > keep:
			return false
		default:
			table.release(t)
			table.fresh = append(table.fresh, t)
			expired++
		}
		return true
	})
	if expired == 0 {
		return
	}
	table.tracks = table.tracks.without(table.fresh)
	for _, t := range table.fresh {
		table.pool.put(t)
	}
	table.fresh = table.fresh[:0]
}

// prefetch asks for all the tracks' memory in order, which is many times quicker
// than row by row for a process that runs so many clients that each is out of the cache.
func (table *replicaTable) prefetch() {
	state.PrefetchAll(table.byIndex)
	state.PrefetchAll(table.tracks)
	for i := range table.pool.slabs {
		s := &table.pool.slabs[i]
		state.PrefetchAll(s.tracks)
		if len(s.tracks[0].headings) <= usualSamples {
			state.PrefetchAll(s.headings)
			s.records.Prefetch()
		}
	}
}

func (table *replicaTable) at(index int) *track {
	if index < len(table.byIndex) {
		return table.byIndex[index]
	}
	return nil
}
