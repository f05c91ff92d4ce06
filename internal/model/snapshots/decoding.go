package snapshots

import (
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
)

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
