package owners

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// velocityGrain is how many units of velocity move a row by its precision in a tick.
const velocityGrain = 8

// table is one of a State's tables, or its global fields, as a peer has it. Its
// records are wide: the layout's words, then a velocity and a stamp.
type table struct {
	*state.Store
	layout  *state.Layout
	shape   *codec.Shape
	own     int     // the layout's words
	stepped [3]bool // the axes that count in the precision which velocity does
	// secretive says that the row's owner is sent more of it than others.
	secretive bool
	reckon    float64      // Replication.Reckon
	fastest   state.Record // only its velocity is set

	rows      []*row // in order of id
	adoptions uint64 // the store's, as last seen
	spare     []state.Record
	scratch   [3]state.Record
}

func newTable(store *state.Store, global bool, odds *codec.Model, tickRate int) *table {
	l := store.Whole
	if global {
		l = store.Layout
	}
	t := &table{Store: store, layout: l, own: len(l.Traits()), secretive: l.Secretive(), adoptions: store.Adoptions}
	interval, reckon := uint64(1), 0.0
	if axes := l.Axes(); global {
		interval = 0
	} else if axes > 0 && axes <= len(t.stepped) {
		const finest, unstated = 1e-8, 1e-3
		steps, precision := l.Point(state.Place{1, 1, 1}, state.Coarse), unstated
		if steps[0] > finest {
			precision = steps[0]
		}
		for axis := range axes {
			t.stepped[axis] = steps[axis] == precision
		}
		reckon = precision * float64(tickRate) // which a Shape divides by velocityGrain
	}
	t.shape = odds.NewShape(store.Index, l, interval, reckon, tickRate)
	for i := range t.scratch {
		t.scratch[i] = t.take()
	}
	if reckon > 0 {
		t.measureFastest()
	}
	return t
}

// take returns a zero record.
func (t *table) take() state.Record {
	last := len(t.spare) - 1
	if last < 0 {
		const batch = 8
		records := t.layout.NewWideRecords(t.shape.Width, batch)
		for i := range batch {
			t.spare = append(t.spare, records.At(i))
		}
		last = batch - 1
	}
	r := t.spare[last]
	t.spare = t.spare[:last]
	return r
}

func (t *table) free(r state.Record) {
	r.Clear()
	t.spare = append(t.spare, r)
}

// shared reports that the table's rows travel, and so are in the roster.
func (t *table) shared() bool { return t.To != state.ToHost }

// bulk is how many of a client's spawns a row counts as, so that a takeover of them all fits in the news.
func (t *table) bulk() int { return max(1, (t.layout.Largest()+1023)/1024) }

func (t *table) find(id state.ID) (int, bool) {
	low, high := 0, len(t.rows)
	for low < high {
		if mid := (low + high) / 2; t.rows[mid].id < id {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low, low < len(t.rows) && t.rows[low].id == id
}

// tail is a record's velocity and stamp.
func (t *table) tail(r state.Record) []int64 { return r.Words[t.own:] }

func (t *table) velocity(r state.Record) []int64 {
	return r.Words[t.own:max(t.own, t.shape.Width-1)]
}

func (t *table) stamp(r state.Record) uint64 { return t.shape.Stamp(r.Words) }

func (t *table) setStamp(r state.Record, tick uint64) { r.Words[t.shape.Width-1] = int64(tick) }

func (t *table) moving(r state.Record) bool {
	return slices.ContainsFunc(t.velocity(r), func(v int64) bool { return v != 0 })
}

// alike compares two records without their tails.
func (t *table) alike(a, b state.Record) bool {
	return slices.Equal(a.Words[:t.own], b.Words[:t.own]) && slices.Equal(a.Blobs, b.Blobs)
}

// point is where a record has its row, as far as everyone may know.
func (t *table) point(r state.Record) state.Point {
	return t.layout.Point(t.layout.PlaceIn(r), state.Exact)
}

// move puts a row as near to p as its min and max allow.
func (t *table) move(dst state.Ref, p state.Point) {
	t.layout.SetPoint(dst, p)
	t.layout.ConfinePlace(dst)
}

// measureFastest finds the velocity that takes a row across all of its range in a tick.
func (t *table) measureFastest() {
	const far = 1e9 // stands for a missing min or max
	row := t.Scratch()
	t.move(row, state.Point{-far, -far, -far})
	low := t.layout.Locate(row)
	t.move(row, state.Point{far, far, far})
	t.fastest = t.take()
	t.shape.SetVelocity(t.fastest.Words, t.layout.Locate(row).Plus(low, -1))
	t.layout.SetPoint(row, state.Point{})
}

func (t *table) confineVelocity(r state.Record) {
	for axis, v := range t.velocity(r) {
		most := cmp.Or(t.velocity(t.fastest)[axis], 1<<50) // a range too fine to count is zero
		t.velocity(r)[axis] = min(max(v, -most), most)
	}
}

// pose sets dst to an exact record, moved on to a time in ticks, by at most limit.
func (t *table) pose(dst state.Ref, r state.Record, time, limit float64) error {
	err := t.layout.Unpack(dst, r, whole)
	if stamp := float64(t.stamp(r)); t.moving(r) && time > stamp {
		t.move(dst, t.shape.Reckoned(state.Sample{Record: r, Form: whole}, min(time, stamp+limit)))
	}
	return err
}

// project sets dst to a coarse baseline as it would be with another stamp. Both
// ends of a link work it out, so it keeps to integers.
func (t *table) project(dst, base state.Record, stamp uint64) {
	dst.Set(base)
	t.setStamp(dst, stamp)
	if t.shape.Reckon == 0 {
		return
	}
	place, ticks := t.layout.PlaceIn(base), int64(min(stamp-t.stamp(base), 255))
	for axis, v := range t.velocity(base) {
		if t.stepped[axis] {
			place[axis] += v * ticks / velocityGrain
		}
	}
	t.layout.SetPlaceIn(dst, place)
}

// write encodes a record in full, for a reliable message.
func (t *table) write(w *wire.Writer, r state.Record) {
	t.layout.WriteDelta(w, r, t.layout.Zero())
	for _, v := range t.tail(r) {
		w.Delta(v)
	}
}

// read undoes write, into a record that lasts until the next read.
func (t *table) read(r *wire.Reader) state.Record {
	dst := t.scratch[2]
	t.layout.ReadDelta(r, dst, t.layout.Zero(), dst)
	for i := range t.tail(dst) {
		t.tail(dst)[i] = r.Delta()
	}
	return dst
}

// overlay writes into dst whatever changed from before to after.
func (t *table) overlay(dst, before, after state.Record) {
	for i, v := range after.Words[:t.own] {
		if v != before.Words[i] {
			dst.Words[i] = v
		}
	}
	for i, v := range after.Blobs {
		if v != before.Blobs[i] {
			dst.Blobs[i] = v
		}
	}
}
