// Package ledger keeps what a table's rows were on each recent tick, as they
// travel. A row is packed once a tick however many peers are sent it, and not at
// all if none is. A sender then needs to remember only ticks for each peer.
package ledger

import (
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/spatial"
	"github.com/sametick/sametick/internal/state"
)

// Slot is a row's place in a Table, which it keeps while it lives or is held.
type Slot = uint32

type row struct {
	index   int32 // in the store, or gone
	holders int32
}

const gone = -1

// Table is the ledger of one store.
type Table struct {
	Store *state.Store
	Shape *codec.Shape

	tick     uint64
	shuffles uint64
	rows     []row      // by slot
	ids      []state.ID // likewise
	slots    []Slot     // by index in the store
	spare    []Slot     // scratch
	free     []Slot
	books    [4]Book // by form

	grid   spatial.Grid
	points []spatial.Point
}

// NewTable starts a ledger that can go back so many ticks, a power of two.
func NewTable(store *state.Store, shape *codec.Shape, ticks, tickRate int) *Table {
	t := &Table{Store: store, Shape: shape}
	for form := range t.books {
		t.books[form].start(t, state.Form(form), ticks, tickRate)
	}
	return t
}

// Update enters the settled store as it is at a tick, which must follow the
// last. It may forget the ticks before needed. If final is set, no row is held
// back for its interval or by dead reckoning.
func (t *Table) Update(tick, needed uint64, final bool) error {
	if t.tick = tick; t.shuffles != t.Store.Shuffles {
		t.shuffles = t.Store.Shuffles
		t.match()
	}
	for i := range t.books {
		if err := t.books[i].update(needed, final); err != nil {
			return err
		}
	}
	return nil
}

// match gives slots to new rows, and notes where the others now are.
func (t *Table) match() {
	old := t.slots
	t.slots = t.spare[:0]
	t.spare = old
	for i, m := range t.Store.Meta() {
		for ; len(old) > 0 && t.ids[old[0]] < m.ID; old = old[1:] {
			t.bury(old[0])
		}
		var slot Slot
		switch n := len(t.free); {
		case len(old) > 0 && t.ids[old[0]] == m.ID:
			slot, old = old[0], old[1:]
		case n > 0:
			slot, t.free = t.free[n-1], t.free[:n-1]
		default:
			slot, t.rows, t.ids = Slot(len(t.rows)), append(t.rows, row{}), append(t.ids, 0)
		}
		t.rows[slot].index, t.ids[slot] = int32(i), m.ID
		t.slots = append(t.slots, slot)
	}
	for _, slot := range old {
		t.bury(slot)
	}
}

func (t *Table) bury(slot Slot) {
	if t.rows[slot].index = gone; t.rows[slot].holders == 0 {
		t.free = append(t.free, slot)
	}
}

// Len is more than the highest slot.
func (t *Table) Len() int { return len(t.rows) }

// Slots lists those of the store's rows, in their order.
func (t *Table) Slots() []Slot { return t.slots }

// ID names the row that is or was in a slot.
func (t *Table) ID(slot Slot) state.ID { return t.ids[slot] }

// Gone reports that a held slot's row has been removed.
func (t *Table) Gone(slot Slot) bool { return t.rows[slot].index == gone }

// Meta describes a row that is not gone.
func (t *Table) Meta(slot Slot) state.Meta { return t.Store.Meta()[t.rows[slot].index] }

// Locate gives the position of a row that is not gone.
func (t *Table) Locate(slot Slot) spatial.Point {
	return t.Store.Whole.Locate(t.Store.Row(int(t.rows[slot].index))).Narrow()
}

// Hold keeps a slot from being given to another row, until Release.
func (t *Table) Hold(slot Slot) { t.rows[slot].holders++ }

// Release undoes one Hold.
func (t *Table) Release(slot Slot) {
	if t.rows[slot].holders--; t.Gone(slot) {
		t.bury(slot)
	}
}

// Book returns the rows in a form, which is not Hosted.
func (t *Table) Book(form state.Form) *Book { return &t.books[form%4] }

// Index sorts the rows by position, for Near.
func (t *Table) Index(radius float32) {
	t.points = slices.Grow(t.points[:0], len(t.slots))[:len(t.slots)]
	t.Store.Positions(t.points)
	t.grid.Build(t.points, t.slots, radius)
}

// Near appends the slots of the rows that the last Index had within its radius of a point.
func (t *Table) Near(dst []spatial.Hit, at spatial.Point) []spatial.Hit { return t.grid.Near(dst, at) }
