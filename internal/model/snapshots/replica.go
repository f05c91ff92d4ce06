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
	models  models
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
	r := replica{models: newModels(f), history: newHistory(t, f), samples: t.inFlight() + 4}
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

// read takes the rows of the snapshot whose memo is m.
func (rep *replica) read(baseline, m *memo) {
	rep.newest, rep.sloping = m.tick, [2]uint64{}
	entry, rest := historyEntry{tick: m.tick, received: true}, baseline.rows
	for i := range rep.tables {
		table := &rep.tables[i]
		var listed set
		if listed, _, rest = cutTable(rest); rep.readTable(table, listed, m) {
			entry.complete |= 1 << i
		}
		if len(table.fresh) > 0 {
			var distinct bool
			if table.tracks, distinct = table.tracks.with(table.fresh); !distinct {
				rep.Plain.Fail()
			}
			table.fresh = table.fresh[:0]
		}
	}
	if globals := rep.tables[len(rep.tables)-1].tracks; len(globals) != 1 || !globals[0].shown() {
		rep.Plain.Fail()
	}
	*rep.history.entry(m.tick) = entry
}

// readTable reports whether the table is complete.
func (rep *replica) readTable(table *replicaTable, listed set, m *memo) bool {
	s := table.shape
	summary := rep.Summary(s)
	if !summary.Listed {
		listed = nil
	}
	if 4*listed.count() > len(table.pool.slabs)*poolStep {
		table.prefetch()
	}
	rep.lines, rep.shown, rep.absent = append(rep.lines[:0], listed...), append(rep.shown[:0], listed...), rep.absent[:0].cover(64*len(listed))
	for index := -1; summary.Exceptions; {
		step := rep.Exception(s, maxRows-1-index)
		if step == 0 {
			break
		}
		index += step
		rep.lines, rep.shown, rep.absent = rep.lines.cover(index+1), rep.shown.cover(index+1), rep.absent.cover(index+1)
		rep.readException(table, index, listed.has(index))
	}
	if m.addTable(rep.shown, rep.absent); !table.globals {
		rep.rows += int64(rep.shown.count())
	}
	rep.batch = rep.batch[:0]
	for index := range rep.lines.all() {
		rep.batch = append(rep.batch, table.at(index))
	}
	if slices.Contains(rep.batch, nil) {
		rep.Plain.Fail()
	}
	if !rep.Plain.OK() || len(rep.batch) == 0 {
		return summary.Complete
	}
	rep.readLines(table)
	return summary.Complete
}

// readLines takes the rows of batch.
func (rep *replica) readLines(table *replicaTable) {
	// A row that was in every snapshot since the baseline has that one so far back.
	s, back := table.shape, len(rep.memos.list)
	for i := 0; i < len(rep.batch); i++ {
		if t := rep.batch[i]; len(t.headings) > usualSamples {
			t.prefetch(t.count)
			t.prefetch(t.count - back)
			t.prefetch(t.count - back - 2)
		}
	}
	errors := rep.Lines(s, len(rep.batch))
	for _, t := range rep.batch {
		if t.count == len(t.headings) {
			t.prune(min(rep.acked, table.keep))
		}
		base := t.count - back
		older := rep.usualOlder(t, base)
		if older >= 0 && t.count < min(len(t.headings), rep.samples) {
			next := t.heading(t.count)
			*next = *t.heading(base)
			next.tick = rep.newest
		} else if base, older = rep.start(table, t, codec.Line); base < 0 {
			return
		}
		rep.finish(s, t, errors, base, older)
		errors = errors[s.Width:]
	}
}

// usualOlder returns a track's second baseline, if base is its first and the two
// are of the same ticks as the last row's. Otherwise it returns -1.
func (rep *replica) usualOlder(t *track, base int) int {
	if base < 2 || base >= t.count {
		return -1
	}
	h, older := t.heading(base), base-1
	if h.tick-t.heading(older).tick < codec.Spacing {
		older--
	}
	if h.tick != rep.acked || h.presence != present || h.tick != rep.sloping[0] || t.heading(older).tick != rep.sloping[1] {
		return -1
	}
	return older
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

func (rep *replica) readException(table *replicaTable, index int, listed bool) {
	s, t := table.shape, table.at(index)
	rep.lines.remove(index)
	rep.shown.add(index)
	switch mode := rep.Mode(s, listed); mode {
	case codec.Line, codec.Hold, codec.Restated:
		if base, older := rep.start(table, t, mode); base >= 0 {
			next := t.heading(t.count)
			if mode == codec.Restated {
				next.Heading = rep.Heading()
			}
			rep.finish(s, t, rep.Errors(s, mode, next.form.Exact()), base, older)
		}
	case codec.Whole:
		rep.readWhole(table, uint32(index))
	case codec.Hidden, codec.Removed:
		if t != nil && t.shown() { // else this is a repeat, or the row never got here
			rep.withdraw(table, t, mode)
		}
		rep.shown.remove(index)
		rep.absent.add(index)
	case codec.Skip:
		rep.shown.remove(index)
	default:
		rep.Plain.Fail()
	}
}

// extend makes room for a track's next sample, and reports whether it may have one.
func (rep *replica) extend(table *replicaTable, t *track) bool {
	if t == nil || t.count > 0 && t.newest().tick >= rep.newest {
		rep.Plain.Fail() // an unknown row, or one under two indexes
		return false
	}
	if t.count == len(t.headings) || t.count >= rep.samples {
		if t.prune(min(rep.acked, table.keep)); t.count >= rep.samples {
			t.drop(1)
		}
		t.reserve(table.shape)
	}
	return true
}

// start begins a track's next sample, and returns its baselines, or -1. Unless
// the mode is Line, the two are the same.
func (rep *replica) start(table *replicaTable, t *track, mode codec.Mode) (base, older int) {
	if !rep.extend(table, t) {
		return -1, -1
	}
	base = t.through(rep.acked)
	if older = base; mode == codec.Line {
		if older--; older >= 0 && t.heading(base).tick-t.heading(older).tick < codec.Spacing {
			older--
		}
	}
	if older < 0 || t.heading(base).presence != present {
		rep.Plain.Fail()
		return -1, -1
	}
	next := t.heading(t.count)
	*next = *t.heading(base)
	if from := t.heading(older).tick; older != base && (next.tick != rep.sloping[0] || from != rep.sloping[1]) {
		rep.slope, rep.sloping = codec.NewSlope(rep.newest, next.tick, from), [2]uint64{next.tick, from}
	}
	next.tick = rep.newest
	return base, older
}

// finish ends what start began.
func (rep *replica) finish(s *codec.Shape, t *track, errors []int64, base, older int) {
	if s.Restore(t.words(t.count), errors, t.words(base), t.words(older), rep.slope); s.Blobs > 0 {
		rep.Blobs(s, t.record(t.count).Blobs, t.record(base).Blobs, t.like(s.Layout).Blobs)
	}
	t.count++
}

func (rep *replica) readWhole(table *replicaTable, index uint32) {
	s := table.shape
	var id state.ID
	if !table.globals {
		if id = rep.ID(s, rep.newest); id == 0 || len(table.tracks)+len(table.fresh) >= 2*maxRows {
			rep.Plain.Fail()
		}
	}
	if !rep.Plain.OK() {
		return
	}
	if t := table.introduce(id, index); rep.extend(table, t) {
		next := heading{tick: rep.newest, Heading: rep.Heading()}
		next.form = rep.Whole(s, rep.newest, t.record(t.count), t.like(s.Layout))
		*t.heading(t.count) = next
		t.count++
	}
}

func (rep *replica) withdraw(table *replicaTable, t *track, mode codec.Mode) {
	if !rep.extend(table, t) {
		return
	}
	next := *t.newest()
	next.tick, next.presence = rep.newest, hidden
	if mode == codec.Removed {
		if next.presence = removed; table.removals == nil {
			table.removals = make([]state.ID, remembered)
		}
		table.removals[table.removed%remembered] = t.id
		table.removed++
	}
	*t.heading(t.count) = next
	if t.count++; !t.leaving {
		t.leaving, table.leaving = true, append(table.leaving, t)
	}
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
