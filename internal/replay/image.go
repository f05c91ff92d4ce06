package replay

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/sametick/sametick/internal/state"
)

// image is a State, or the seats, as tables of encoded rows. The first table of
// a State has one row, which holds the global fields.
type image struct {
	ends []int // of each table, in rows
	rows []row // in each table, in order of id
	data []byte
}

type row struct {
	id       state.ID
	owner    state.Player
	from, to uint32 // in data
	jumps    uint8
}

func (r row) meta() state.Meta { return state.Meta{ID: r.id, Owner: r.owner, Jumps: r.jumps} }

func (m *image) reset() { m.ends, m.rows, m.data = m.ends[:0], m.rows[:0], m.data[:0] }

func (m *image) set(o *image) {
	m.ends, m.rows, m.data = append(m.ends[:0], o.ends...), append(m.rows[:0], o.rows...), append(m.data[:0], o.data...)
}

func (m *image) size() int { return len(m.data) + rowCost*len(m.rows) }

func (m *image) equal(o *image) bool {
	return bytes.Equal(m.data, o.data) && slices.Equal(m.rows, o.rows) && slices.Equal(m.ends, o.ends)
}

// table returns a table's rows. An empty image has none in any.
func (m *image) table(i int) []row {
	switch {
	case i >= len(m.ends):
		return nil
	case i == 0:
		return m.rows[:m.ends[0]]
	}
	return m.rows[m.ends[i-1]:m.ends[i]]
}

func (m *image) value(r *row) []byte { return m.data[r.from:r.to:r.to] }

// find returns a row's value, or nil.
func (m *image) find(table int, id state.ID) []byte {
	rows := m.table(table)
	i, ok := slices.BinarySearchFunc(rows, id, compareRow)
	if !ok {
		return nil
	}
	return m.value(&rows[i])
}

func compareRow(r row, id state.ID) int { return cmp.Compare(r.id, id) }

// endRow makes a row of what has been appended to data since the last one.
func (m *image) endRow(r row) {
	if r.from, r.to = 0, uint32(len(m.data)); len(m.rows) > 0 {
		r.from = m.rows[len(m.rows)-1].to
	}
	m.rows = append(m.rows, r)
}

func (m *image) endTable() { m.ends = append(m.ends, len(m.rows)) }

// capture makes m the image of a settled World.
func (m *image) capture(w *state.World, types *state.Transcoders) (err error) {
	m.reset()
	m.data, err = types.Globals.Append(m.data, w.Root())
	m.endRow(row{})
	m.endTable()
	for i := 0; i < len(w.Tables) && err == nil; i++ {
		err = m.captureTable(w.Tables[i], types.Tables[i])
	}
	if err == nil && m.size() > maxState {
		err = fmt.Errorf("the State is past the limit of %d MiB that a replay holds", maxState>>20)
	}
	return err
}

func (m *image) captureTable(store *state.Store, t *state.Transcoder) (err error) {
	meta, data, first := store.Meta(), m.data, len(m.rows)
	m.rows = slices.Grow(m.rows, len(meta))[:first+len(meta)]
	rows := m.rows[first:]
	for i := 0; i < len(rows) && err == nil && len(data) <= maxState; i++ {
		r := &rows[i]
		r.id, r.owner, r.jumps, r.from = meta[i].ID, meta[i].Owner, meta[i].Jumps, uint32(len(data))
		data, err = t.Append(data, store.Row(i))
		r.to = uint32(len(data))
	}
	m.data = data
	m.endTable()
	return err
}

// sum tells images apart, without a copy of either.
func (m *image) sum() uint64 {
	sum := xxh3.Hash(m.data)
	mix := func(v uint64) { sum = (bits.RotateLeft64(sum, 23) ^ v) * 0x9e3779b97f4a7c15 }
	for _, r := range m.rows {
		mix(uint64(r.id))
		mix(uint64(r.owner)<<32 | uint64(r.to))
		mix(uint64(r.jumps))
	}
	for _, end := range m.ends {
		mix(uint64(end))
	}
	return sum
}
