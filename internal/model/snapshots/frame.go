package snapshots

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/state"
)

// frame is the globals and the predicted rows after one tick, exactly.
type frame struct {
	tick    uint64
	globals state.Record
	tables  []frameTable
}

type frameTable struct {
	rows    []state.Meta // in order of id
	records state.Records
}

func newFrame(p *state.Plan) frame {
	const room = 4 // rows of each table, to begin with
	f := frame{globals: p.Globals.NewRecord(), tables: make([]frameTable, len(p.Tables))}
	for i, table := range p.Tables {
		f.tables[i] = frameTable{make([]state.Meta, 0, room), table.Layout.NewRecords(room)}
	}
	return f
}

// add appends a row, and returns its record to be filled.
func (t *frameTable) add(m state.Meta) state.Record {
	t.rows = append(t.rows, state.Meta{ID: m.ID, Owner: m.Owner, Jumps: m.Jumps, Predicted: true})
	t.records.Grow(len(t.rows))
	return t.records.At(len(t.rows) - 1)
}

func (t *frameTable) find(id state.ID) (int, bool) {
	return slices.BinarySearchFunc(t.rows, id, func(m state.Meta, id state.ID) int { return cmp.Compare(m.ID, id) })
}

func (f *frame) set(from *frame) {
	f.tick = from.tick
	f.globals.Set(from.globals)
	for i := range f.tables {
		t, source := &f.tables[i], &from.tables[i]
		t.rows = t.rows[:0]
		for j, m := range source.rows {
			t.add(m).Set(source.records.At(j))
		}
	}
}

// fromSnapshot fills f with what the host last said.
func (f *frame) fromSnapshot(rep *replica) {
	f.tick = rep.newest
	f.globals.Set(rep.globals().record(rep.globals().count - 1))
	for i := range f.tables {
		t := &f.tables[i]
		t.rows = t.rows[:0]
		for _, track := range rep.tables[i].tracks {
			if track.predicted() && track.shown() {
				t.add(track.meta(track.count - 1)).Set(track.record(track.count - 1))
			}
		}
	}
}

// fromWorld fills f with what Step made of the frame previous. A field that
// will not pack keeps its old value: the host decides whether that is a fault.
func (f *frame) fromWorld(w *state.World, player state.Player, previous *frame) {
	f.tick = w.Tick
	_ = w.Plan.Globals.Pack(f.globals, w.Root(), state.Exact, previous.globals)
	for i, store := range w.Tables {
		t, old := &f.tables[i], &previous.tables[i]
		t.rows = t.rows[:0]
		for j, m := range store.Meta() {
			if !m.Predicted {
				continue
			}
			like := store.Layout.Zero()
			if k, ok := old.find(m.ID); ok {
				like = old.records.At(k)
			}
			_ = store.Layout.Pack(t.add(m), store.Row(j), predictedForm(m, player), like)
		}
	}
}

func predictedForm(m state.Meta, player state.Player) state.Form {
	if m.Owner == player {
		return state.Exact | state.Owned
	}
	return state.Exact
}

// compare reports whether a prediction is the same as the truth, and if not,
// whether one of its rows was wrong. A row that only the host has is news, and
// no mistake.
func (f *frame) compare(truth *frame) (same, wrong bool) {
	same = f.globals.Equal(truth.globals)
	for i := range f.tables {
		t, want := &f.tables[i], &truth.tables[i]
		same = same && len(t.rows) == len(want.rows)
		for j, m := range t.rows {
			if k, ok := want.find(m.ID); !ok || want.rows[k] != m || !want.records.At(k).Equal(t.records.At(j)) {
				return false, true
			}
		}
	}
	return same, false
}
