package state

import (
	"cmp"
	"fmt"
	"slices"
	"unsafe"
)

// Meta is what a table knows of a row beside its fields.
type Meta struct {
	ID        ID
	Owner     Player
	Jumps     uint8 // counts teleports, and wraps
	Predicted bool  // on a client: the row is simulated here
	Claimed   bool  // with a Share: and the host has yet to agree
	removed   bool
	// Stamp lets a client tell which sample a row holds. Handing the row to
	// Step clears it.
	Stamp uint64
}

// column is the typed half of a Store. Indexes past the settled rows reach the
// rows spawned since.
type column interface {
	at(i int) unsafe.Pointer
	// spawn makes the zero row i, which is past the settled ones.
	spawn(i int)
	// resize sets the number of settled rows, adding zero ones or dropping the last.
	resize(n int)
	// move copies n settled rows shallowly.
	move(dst, src, n int)
	// settle moves the spawned row i into the settled row dst.
	settle(dst, i int)
	// forget zeroes the first n spawned rows.
	forget(n int)
	scratch() unsafe.Pointer
	// take copies n settled rows shallowly from another column of the same type.
	take(dst int, from column, src, n int)
}

// Store holds a table's rows in order of id. Spawned rows wait apart, and
// removed rows stay in place, until the World settles: so no row moves in Step.
type Store struct {
	*Field // nil while no World holds the table

	world   *World
	row     *node
	rows    column
	meta    []Meta
	settled int  // rows in order, before the spawned ones
	jumbled bool // the spawned rows are not in order
	live    int
	// spawned counts the ids given out in the tick spawnTick.
	spawned   ID
	spawnTick uint64
	order     []int
	space     *idSpace
	viewer    Player // whose Sight the model was last asked for

	editions  []edition // of the first blocks of meta
	published uint64    // how many editions began here
	sums      []uint64  // of the chunks of rows

	holdings []Holding
	indexed  bool // holdings is up to date
	traded   bool // a row has changed hands since the store settled, so others may yet

	// Shuffles counts the times that settled rows have come or gone.
	Shuffles uint64
	// Adoptions counts the times that the game has overwritten the whole table.
	Adoptions uint64

	Policy Policy
	asked  *Policy // by Replicate, since the World last looked

	// Touched is set when Step may have changed a row that is not predicted.
	Touched bool
}

// idSpace lends its address to the provisional ids of one store. A clone keeps
// the spaces of its rows alive, so that no other store can get those addresses.
type idSpace struct {
	older *idSpace
	_     [32]byte // addresses differ even without their low five bits
}

// Meta lists the rows of a settled store.
func (s *Store) Meta() []Meta { return s.meta }

// Row refers to row i.
func (s *Store) Row(i int) Ref { return Ref{s.rows.at(i)} }

// Find returns the index of a row, or -1.
func (s *Store) Find(id ID) int {
	if i := s.locate(id); i >= 0 && !s.meta[i].removed {
		return i
	}
	return -1
}

func (s *Store) locate(id ID) int {
	if i := search(s.meta[:s.settled], id); i >= 0 {
		return i
	}
	spawned := s.meta[s.settled:]
	var i int
	if s.jumbled {
		i = slices.IndexFunc(spawned, func(m Meta) bool { return m.ID == id })
	} else {
		i = search(spawned, id)
	}
	if i < 0 {
		return -1
	}
	return s.settled + i
}

func search(meta []Meta, id ID) int {
	low, high := 0, len(meta)
	for low < high {
		if mid := int(uint(low+high) >> 1); meta[mid].ID < id {
			low = mid + 1
		} else {
			high = mid
		}
	}
	if low < len(meta) && meta[low].ID == id {
		return low
	}
	return -1
}

func (s *Store) predicting() bool { return s.world != nil && s.world.Role == Predicting }

// touch notes that Step can now change row i.
func (s *Store) touch(i int) {
	if m := &s.meta[i]; !m.Predicted && s.predicting() {
		m.Stamp, s.Touched = 0, true
	}
}

// nextID gives out an id that only this peer can know.
func (s *Store) nextID() ID {
	if s.world != nil && s.spawnTick != s.world.Tick {
		s.spawnTick, s.spawned = s.world.Tick, 0
	}
	if s.spawned++; s.spawned > maxCount {
		panic(fmt.Sprintf("sametick: more than %d rows were spawned in one table in one tick", maxCount))
	}
	if s.world == nil {
		// After *s = State{} a table cannot reach its World. An address keeps
		// its ids apart from other tables' until the World adopts it.
		if s.spawned == 1 {
			s.space = &idSpace{older: s.space}
		}
		return provisionalID | ID(uintptr(unsafe.Pointer(s.space))>>5)<<countBits | s.spawned
	}
	return makeID(s.spawnTick, s.Index, s.spawned)
}

// foreseeableID gives the id that the owner's client and the host both work
// out, or zero if there is none.
func (s *Store) foreseeableID(owner Player, key uint8) ID {
	if s.world == nil {
		return 0
	}
	tick, ok := s.world.spawnTick(owner)
	id := makeID(tick, s.Index, predictedID|ID(owner%Slots)<<keyBits|ID(key))
	if !ok || s.locate(id) >= 0 {
		return 0
	}
	return id
}

// add appends a zero row and returns its index.
func (s *Store) add(m Meta) int {
	i := len(s.meta)
	s.jumbled = s.jumbled || i > s.settled && m.ID < s.meta[i-1].ID
	s.meta = append(s.meta, m)
	s.rows.spawn(i)
	s.live++
	s.touch(i)
	return i
}

func (s *Store) remove(i int) {
	s.touch(i)
	s.meta[i].removed = true
	s.editFrom(i)
	s.live--
}

// settle drops the removed rows and merges in the spawned ones.
func (s *Store) settle() {
	if s.traded = false; s.live == s.settled && len(s.meta) == s.settled {
		return
	}
	before, kept := s.settled, 0
	for i := 0; i < before; i++ {
		start := i
		for i < before && !s.meta[i].removed {
			i++
		}
		if start != kept {
			copy(s.meta[kept:], s.meta[start:i])
			s.rows.move(kept, start, i-start)
		}
		kept += i - start
	}
	s.world.spawned = append(s.world.spawned[:0], s.meta[before:]...)
	spawned := s.world.spawned
	s.order = s.order[:0]
	for i, m := range spawned {
		if !m.removed {
			s.order = append(s.order, i)
		}
	}
	slices.SortFunc(s.order, func(a, b int) int { return cmp.Compare(spawned[a].ID, spawned[b].ID) })
	s.meta = s.meta[:s.live]
	s.rows.resize(s.live)
	for dst, next := s.live-1, len(s.order)-1; next >= 0; dst-- {
		if i := s.order[next]; kept == 0 || s.meta[kept-1].ID < spawned[i].ID {
			s.meta[dst] = spawned[i]
			s.rows.settle(dst, i)
			next--
		} else {
			kept--
			s.meta[dst] = s.meta[kept]
			s.rows.move(dst, kept, 1)
		}
	}
	s.rows.forget(len(spawned))
	s.settled, s.jumbled, s.indexed = s.live, false, false
	s.Shuffles++
	s.editFrom(kept)
}

// rootColumn has the State as its only row.
type rootColumn struct {
	column
	root Ref
}

func (c rootColumn) at(int) unsafe.Pointer { return c.root.p }

// Globals presents the global fields as a table of one row with no id, for
// reading. Its index follows those of the tables.
func (w *World) Globals() *Store {
	return &Store{
		Field: &Field{Name: w.Plan.root.path, Index: len(w.Tables), Layout: w.Plan.Globals, Whole: w.Plan.Whole},
		world: w, row: w.Plan.root, rows: rootColumn{root: w.root}, meta: []Meta{{}}, settled: 1, live: 1, Shuffles: 1,
	}
}
