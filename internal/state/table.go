package state

import (
	"reflect"
	"slices"
	"unsafe"
)

// pageSize is how many spawned rows share an allocation.
const pageSize = 16

// rows is a Store with its typed memory.
type rows[T any] struct {
	Store
	main  []T
	pages []*[pageSize]T
	spare T
}

func (r *rows[T]) get(i int) *T {
	if i < r.settled {
		return &r.main[i]
	}
	return r.waiting(i - r.settled)
}

func (r *rows[T]) waiting(i int) *T        { return &r.pages[i/pageSize][i%pageSize] }
func (r *rows[T]) at(i int) unsafe.Pointer { return unsafe.Pointer(r.get(i)) }
func (r *rows[T]) scratch() unsafe.Pointer { return unsafe.Pointer(&r.spare) }
func (r *rows[T]) move(dst, src, n int)    { copy(r.main[dst:dst+n], r.main[src:]) }
func (r *rows[T]) settle(dst, i int)       { r.main[dst] = *r.waiting(i) }

func (r *rows[T]) take(dst int, from column, src, n int) {
	copy(r.main[dst:dst+n], from.(*rows[T]).main[src:])
}

func (r *rows[T]) spawn(i int) {
	if i-r.settled >= len(r.pages)*pageSize {
		r.pages = append(r.pages, new([pageSize]T))
	}
}

func (r *rows[T]) resize(n int) {
	if n < len(r.main) {
		clear(r.main[n:])
	}
	r.main = slices.Grow(r.main, max(0, n-len(r.main)))[:n]
}

func (r *rows[T]) forget(n int) {
	var zero T
	for i := range n {
		*r.waiting(i) = zero
	}
}

// Table is the header of a public Table. A World keeps the rows, so that they
// are found again after the game overwrites its State.
type Table[T any] struct{ rows *rows[T] }

// tableHeader is a *Table[T] of any T.
type tableHeader interface {
	held() *Store
	attach(s *Store)
	newStore(row *node) *Store
}

func (*Table[T]) describe() (kind, reflect.Type) { return kindTable, reflect.TypeFor[T]() }

func (t *Table[T]) held() *Store {
	if t.rows == nil {
		return nil
	}
	return &t.rows.Store
}

func (t *Table[T]) attach(s *Store) { t.rows = s.rows.(*rows[T]) }

func (*Table[T]) newStore(row *node) *Store {
	r := new(rows[T])
	r.row, r.rows = row, r
	return &r.Store
}

// standalone describes T for a header that no World holds. A type that does
// not compile is reported when the game starts.
func standalone[T any](where place) *node {
	t := reflect.TypeFor[T]()
	n, _, err := compile(t, typePath(t, t.String()), tags{}, scope{place: where})
	if err != nil {
		panic("sametick: " + err.Error())
	}
	return n
}

// Spawn adds a deep copy of row. If foreseen, the id comes from key.
func (t *Table[T]) Spawn(owner Player, foreseen bool, key uint8, row T) ID {
	if t.rows == nil {
		t.attach(t.newStore(standalone[T](inRow)))
	}
	r := t.rows
	if r.world != nil && r.world.Share != nil {
		return t.insert(r.sharedSpawn(owner, foreseen), row)
	}
	m := Meta{Owner: owner}
	if foreseen && (r.world == nil || !r.Unpredicted) {
		m.ID = r.foreseeableID(owner, key)
		m.Predicted = m.ID != 0 && r.predicting() && r.world.PredictSpawns
	}
	if m.ID == 0 {
		m.ID = r.nextID()
	}
	return t.insert(m, row)
}

func (t *Table[T]) insert(m Meta, row T) ID {
	r := t.rows
	dst := r.get(r.add(m))
	*dst = row
	r.row.detach(unsafe.Pointer(dst))
	return m.ID
}

// Len is the number of rows.
func (t *Table[T]) Len() int {
	if t.rows == nil {
		return 0
	}
	return t.rows.live
}

func (t *Table[T]) find(id ID) int {
	if t.rows == nil {
		return -1
	}
	return t.rows.Find(id)
}

// Get returns a row, or nil.
func (t *Table[T]) Get(id ID) *T {
	i := t.find(id)
	if i < 0 {
		return nil
	}
	t.rows.touch(i)
	return t.rows.get(i)
}

// Owner returns a row's owner, or zero.
func (t *Table[T]) Owner(id ID) Player {
	if i := t.find(id); i >= 0 {
		return t.rows.meta[i].Owner
	}
	return 0
}

// OwnedBy returns the first row that p owns, or zero.
func (t *Table[T]) OwnedBy(p Player) ID {
	if t.rows == nil {
		return 0
	}
	return t.rows.ownedBy(p)
}

// SetOwner gives a row to p.
func (t *Table[T]) SetOwner(id ID, p Player) {
	if i := t.find(id); i >= 0 {
		t.rows.touch(i)
		t.rows.indexed = t.rows.indexed && t.rows.meta[i].Owner == p
		t.rows.meta[i].Owner, t.rows.traded = p, true
		t.rows.edit(i)
	}
}

// Teleport counts a jump of the row.
func (t *Table[T]) Teleport(id ID) {
	if i := t.find(id); i >= 0 {
		t.rows.touch(i)
		t.rows.meta[i].Jumps++
		t.rows.edit(i)
	}
}

// Remove takes a row out.
func (t *Table[T]) Remove(id ID) {
	if i := t.find(id); i >= 0 {
		t.rows.remove(i)
	}
}

// Removed reports whether this peer knows that the row is no more.
func (t *Table[T]) Removed(id ID) bool {
	if id == 0 || t.find(id) >= 0 {
		return false
	}
	if t.rows == nil || t.rows.world == nil || t.rows.world.WasRemoved == nil {
		return true
	}
	return t.rows.world.WasRemoved(t.rows.Index, id)
}

// Cursor walks the rows that a table had when the walk began. It stops early if
// the game overwrites the table.
type Cursor[T any] struct {
	table     *Table[T]
	rows      *rows[T]
	next, end int
	predicted bool
	touches   bool // as Store.touch does
}

// Walk starts a cursor over all rows, or over those that this peer simulates.
func (t *Table[T]) Walk(simulated bool) Cursor[T] {
	if t.rows == nil {
		return Cursor[T]{}
	}
	r := t.rows
	partial := r.world != nil && (r.world.Role != Deciding && !r.world.complete || r.world.divided())
	return Cursor[T]{table: t, rows: r, end: len(r.meta), predicted: simulated && partial, touches: r.predicting()}
}

// Next returns the next row, or nil at the end.
func (c *Cursor[T]) Next() (ID, *T) {
	r := c.rows
	for c.next < c.end && c.table.rows == r {
		i := c.next
		c.next++
		if m := &r.meta[i]; !m.removed && (m.Predicted || !c.predicted) {
			if c.touches && !m.Predicted {
				m.Stamp, r.Touched = 0, true
			}
			if i < r.settled {
				return m.ID, &r.main[i]
			}
			return m.ID, r.waiting(i - r.settled)
		}
	}
	return 0, nil
}
