package snapshots

import (
	"slices"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// remembered is how many removals a client keeps in mind for each table.
const remembered = 1024

// replica is what a client has been sent of the State.
type replica struct {
	plan    *state.Plan
	history history
	globals track
	tables  []replicaTable
	newest  uint64 // the tick of the newest snapshot
	rows    int64  // changed rows in all snapshots so far
}

type replicaTable struct {
	tracks   trackList
	byIndex  []*track
	pool     trackPool
	removals []state.ID // a ring
	removed  int
}

func newReplica(p *state.Plan, t timing) replica {
	r := replica{plan: p, history: newHistory(t)}
	for _, table := range p.Tables {
		r.tables = append(r.tables, replicaTable{pool: newTrackPool(table, t), removals: make([]state.ID, remembered)})
	}
	return r
}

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

// read takes the globals and the rows of the snapshot of tick, most of whose
// deltas are from the tick usual.
func (rep *replica) read(r *wire.Reader, tick, usual uint64) {
	if r.Bool() {
		rep.readGlobals(r, tick, usual)
	}
	if rep.globals.count == 0 {
		r.Fail()
	}
	entry := historyEntry{tick: tick, received: true}
	for i := range rep.tables {
		if r.Bool() {
			entry.complete |= 1 << i
		}
		index := -1
		for count := r.Within(r.Uint(), maxRows); count > 0 && r.OK(); count-- {
			index += 1 + r.Within(r.Uint(), maxRows-index-2)
			rep.readRow(r, i, index, tick, usual)
		}
	}
	*rep.history.entry(tick), rep.newest = entry, tick
}

// readKind reads how a sample is coded, and the tick of its baseline if it has one.
func readKind(r *wire.Reader, tick, usual uint64) (kind, baseline uint64) {
	if r.Bool() {
		return rowOlderBaseline, usual
	}
	if kind = r.Bits(2); kind == rowOlderBaseline {
		baseline = tick - r.Wide()
	}
	return kind, baseline
}

func readHeading(r *wire.Reader, tick uint64) heading {
	return heading{tick: tick, owner: state.Player(r.Wide()), jumps: uint8(r.Uint()), form: state.Form(r.Bits(2)), received: true}
}

func (rep *replica) readGlobals(r *wire.Reader, tick, usual uint64) {
	switch kind, baseline := readKind(r, tick, usual); {
	case kind == rowOlderBaseline:
		rep.readDelta(r, &rep.globals, rep.plan.Globals, tick, baseline)
	case kind == rowWhole && state.ReadID(r) == 0:
		rep.readWhole(r, &rep.globals, rep.plan.Globals, tick)
	default:
		r.Fail()
	}
}

func (rep *replica) readRow(r *wire.Reader, tableIndex, index int, tick, usual uint64) {
	table, l := &rep.tables[tableIndex], rep.plan.Tables[tableIndex].Layout
	var t *track
	if index < len(table.byIndex) {
		t = table.byIndex[index]
	}
	switch kind, baseline := readKind(r, tick, usual); {
	case kind == rowWhole:
		id := state.ReadID(r)
		if id == 0 || state.TableOf(id) != tableIndex || len(table.tracks) >= 2*maxRows {
			r.Fail()
		}
		if r.OK() {
			rep.readWhole(r, table.introduce(id, index), l, tick)
			rep.rows++
		}
	case kind == rowOlderBaseline && t == nil:
		r.Fail()
	case kind == rowOlderBaseline:
		rep.readDelta(r, t, l, tick, baseline)
		rep.rows++
	case t != nil && t.shown(): // else this is a repeat, or the row never got here
		next := *t.newest()
		next.tick, next.presence = tick, hidden
		if kind == rowRemoved {
			next.presence = removed
			table.removals[table.removed%remembered] = t.id
			table.removed++
		}
		t.reserve(l)
		*t.heading(t.count) = next
		t.push(rep.history.samples)
	}
}

// introduce gives an index to a row.
func (table *replicaTable) introduce(id state.ID, index int) *track {
	i, known := table.tracks.search(id)
	if !known {
		table.tracks = slices.Insert(table.tracks, i, table.pool.get(id))
	}
	t := table.tracks[i]
	table.release(t)
	for len(table.byIndex) <= index {
		table.byIndex = append(table.byIndex, nil)
	}
	t.index, table.byIndex[index] = uint32(index), t
	return t
}

func (table *replicaTable) release(t *track) {
	if int(t.index) < len(table.byIndex) && table.byIndex[t.index] == t {
		table.byIndex[t.index] = nil
	}
}

func (rep *replica) readWhole(r *wire.Reader, t *track, l *state.Layout, tick uint64) {
	if t.count > 0 && t.newest().tick >= tick {
		r.Fail() // one row under two indexes
		return
	}
	t.reserve(l)
	*t.heading(t.count) = readHeading(r, tick)
	l.ReadDelta(r, t.record(t.count), l.Zero(), t.like(l))
	t.push(rep.history.samples)
}

func (rep *replica) readDelta(r *wire.Reader, t *track, l *state.Layout, tick, baseline uint64) {
	base := t.find(baseline)
	if base < 0 || t.heading(base).presence != present || t.newest().tick >= tick {
		r.Fail()
		return
	}
	t.reserve(l)
	next := t.heading(t.count)
	*next = *t.heading(base)
	next.tick, t.baseline = tick, baseline
	l.ReadDelta(r, t.record(t.count), t.record(base), t.like(l))
	t.push(rep.history.samples)
}

// prune forgets what no view after the tick viewed needs, and for tables that
// rewind, no view after the tick rewound.
func (rep *replica) prune(viewed, rewound uint64) {
	rep.globals.prune(rep.newest)
	for i := range rep.tables {
		table, keep := &rep.tables[i], viewed
		if rep.plan.Tables[i].Rewind {
			keep = min(keep, rewound)
		}
		table.tracks = slices.DeleteFunc(table.tracks, func(t *track) bool {
			if t.shown() || t.count > 0 && t.newest().tick > keep {
				t.prune(keep)
				return false
			}
			table.release(t)
			table.pool.put(t)
			return true
		})
	}
}
