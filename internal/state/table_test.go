package state_test

import (
	"cmp"
	"maps"
	"slices"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"pgregory.net/rapid"
)

type linked struct {
	Value int
	Next  sametick.Entity
}

type tables struct{ T [2]sametick.Table[int] }

// modelRow is what a plain list says a table holds.
type modelRow struct {
	id      sametick.Entity
	owner   sametick.Player
	value   int
	pointer *int // taken since the last settle, or nil
}

type tableModel struct {
	world *state.World
	state *tables
	seats [2]state.Seat
	rows  [2][]modelRow
	given map[sametick.Entity]bool
}

func seat(w *state.World, s *state.Seat, p state.Player) {
	*s = state.Seat{Player: p, Input: state.RefTo(new(int)), InputTick: w.Tick}
	w.Join(s)
}

func (m *tableModel) spawn(t *rapid.T, table int) {
	row := modelRow{owner: sametick.Player(rapid.IntRange(0, 2).Draw(t, "owner")), value: len(m.given)}
	if key := rapid.IntRange(-2, 2).Draw(t, "key"); key < 0 {
		row.id = m.state.T[table].Spawn(row.owner, row.value)
	} else {
		row.id = m.state.T[table].SpawnPredicted(row.owner, uint8(key), row.value)
	}
	if m.given[row.id] || row.id == (sametick.Entity{}) {
		t.Fatalf("the id %v is not new", row.id)
	}
	row.pointer = m.state.T[table].Get(row.id)
	m.given[row.id], m.rows[table] = true, append(m.rows[table], row)
}

func (m *tableModel) remove(t *rapid.T, table int) {
	if rows := m.rows[table]; len(rows) > 0 {
		i := rapid.IntRange(0, len(rows)-1).Draw(t, "row")
		m.state.T[table].Remove(rows[i].id)
		m.state.T[table].Remove(rows[i].id)
		m.rows[table] = slices.Delete(rows, i, i+1)
	}
}

func (m *tableModel) has(table int, id sametick.Entity) bool {
	return slices.ContainsFunc(m.rows[table], func(r modelRow) bool { return r.id == id })
}

// loop changes a table from within a loop over it.
func (m *tableModel) loop(t *rapid.T, table int) {
	ahead := slices.Clone(m.rows[table])
	gone := func(r modelRow) bool { return !m.has(table, r.id) }
	for id, value := range m.state.T[table].All() {
		if len(ahead) == 0 || ahead[0].id != id {
			t.Fatalf("the loop yielded %v, with %v ahead", id, ahead)
		}
		i := slices.IndexFunc(m.rows[table], func(r modelRow) bool { return r.id == id })
		*value++
		m.rows[table][i].value, m.rows[table][i].pointer = *value, value
		switch rapid.IntRange(0, 5).Draw(t, "body") {
		case 0:
			m.spawn(t, table)
		case 1:
			m.remove(t, table)
		}
		ahead = slices.DeleteFunc(ahead[1:], gone)
	}
	if len(ahead) > 0 {
		t.Fatalf("the loop missed %v", ahead)
	}
}

func (m *tableModel) settle(t *rapid.T, _ int) {
	m.world.Settle()
	for _, rows := range m.rows {
		slices.SortFunc(rows, func(a, b modelRow) int { return cmp.Compare(a.id.Key(), b.id.Key()) })
		for i := range rows {
			rows[i].pointer = nil
		}
	}
	if rapid.Bool().Draw(t, "next tick") {
		m.world.Tick++
		for i := range m.seats {
			m.seats[i].InputTick = m.world.Tick - rapid.Uint64Max(3).Draw(t, "lateness")
		}
	}
}

func (m *tableModel) check(t *rapid.T) {
	for i, rows := range m.rows {
		table, next := &m.state.T[i], 0
		for id, value := range table.All() {
			want := rows[next]
			if id != want.id || *value != want.value || table.Owner(id) != want.owner || want.pointer != nil && want.pointer != value {
				t.Fatalf("row %d is %v with %d at %p, want %+v", next, id, *value, value, want)
			}
			next++
		}
		if next != len(rows) || table.Len() != len(rows) {
			t.Fatalf("%d rows with a Len of %d, want %d", next, table.Len(), len(rows))
		}
		for id := range m.given {
			if has := m.has(i, id); (table.Get(id) != nil) != has || table.Removed(id) == has {
				t.Fatalf("table %d is wrong about holding %v", i, id)
			}
		}
	}
}

func TestTablesMatchAPlainList(t *testing.T) {
	plan := planOf[tables](t)
	rapid.Check(t, func(t *rapid.T) {
		m := &tableModel{given: map[sametick.Entity]bool{}}
		m.world, m.state = state.NewWorld[tables](plan, state.Deciding)
		m.world.Tick = 10
		seat(m.world, &m.seats[0], 1)
		seat(m.world, &m.seats[1], 2)
		on := func(action func(*rapid.T, int)) func(*rapid.T) {
			return func(t *rapid.T) { action(t, rapid.IntRange(0, 1).Draw(t, "table")) }
		}
		t.Repeat(map[string]func(*rapid.T){
			"": m.check, "spawn": on(m.spawn), "remove": on(m.remove), "loop": on(m.loop), "settle": on(m.settle),
			"burst": on(func(t *rapid.T, table int) {
				for range rapid.IntRange(0, 20).Draw(t, "count") {
					m.spawn(t, table)
				}
			}),
		})
	})
}

func TestClientForeseesAnIdDespiteHostOnlySpawnsAndALateInput(t *testing.T) {
	plan := planOf[tables](t)
	host, h := state.NewWorld[tables](plan, state.Deciding)
	client, c := state.NewWorld[tables](plan, state.Predicting)
	host.Tick, client.Tick, client.PredictSpawns = 20, 20, true
	seat(host, new(state.Seat), 7)
	seat(client, new(state.Seat), 7)
	host.Tick += 2
	h.T[1].Spawn(7, 0)
	h.T[0].SpawnPredicted(7, 3, 0)
	want, got := h.T[1].SpawnPredicted(7, 3, 0), c.T[1].SpawnPredicted(7, 3, 0)
	c.T[1].Spawn(7, 0)
	if simulated := maps.Collect(c.T[1].Simulated()); got != want || len(simulated) != 1 || simulated[want] == nil {
		t.Fatalf("the client made %v and simulates %v; the host made %v", got, simulated, want)
	}
}

func TestRewriterKeepsExactlyTheRowsThatArePut(t *testing.T) {
	plan := planOf[rowsOf[uint64]](t)
	rapid.Check(t, func(t *rapid.T) {
		w, s := state.NewWorld[rowsOf[uint64]](plan, state.Predicting)
		store, held := w.Tables[0], map[uint64]uint64{}
		for range 5 {
			stamps := rapid.MapOf(rapid.Uint64Range(1, 40), rapid.Uint64Max(2)).Draw(t, "stamps")
			rewriter, ids := store.Rewrite(), slices.Sorted(maps.Keys(stamps))
			for _, id := range ids {
				row, current := rewriter.Put(state.Meta{ID: state.ID(id), Stamp: stamps[id]})
				if current != (stamps[id] != 0 && held[id] == stamps[id]) {
					t.Fatalf("row %d: current is %t for the stamp %d after %d", id, current, stamps[id], held[id])
				}
				if !current {
					*state.As[uint64](row) = id
				}
			}
			rewriter.Finish()
			var got []uint64
			for i, m := range store.Meta() {
				got = append(got, uint64(m.ID))
				if value := *state.As[uint64](store.Row(i)); value != uint64(m.ID) || store.Touched {
					t.Fatalf("row %d holds %d, and Touched is %t", m.ID, value, store.Touched)
				}
			}
			if held = stamps; !slices.Equal(got, ids) {
				t.Fatalf("got %v, want %v", got, ids)
			}
			if id := rapid.Uint64Range(1, 40).Draw(t, "written"); s.Rows.Get(state.Wrap[sametick.Entity](state.ID(id))) != nil {
				if held[id] = 0; !store.Touched {
					t.Fatalf("handing out scenery left the store untouched")
				}
			}
		}
	})
}

// lateSight shows rows 1 and 2 as holding their viewer's number. Like a model's,
// it is reused for each viewer.
type lateSight struct{ viewer state.Player }

func (*lateSight) Len() int                   { return 2 }
func (*lateSight) Find(id state.ID) int       { return slices.Index([]state.ID{1, 2}, id) }
func (*lateSight) Predicts(m state.Meta) bool { return m.Owner != 0 }

func (s *lateSight) Show(i int, dst state.Ref) (state.Meta, bool) {
	*state.As[int](dst) = int(s.viewer)
	return state.Meta{ID: state.ID(i + 1)}, true
}

func TestSeenByShowsEachViewersOwnPastEvenWhenNested(t *testing.T) {
	type game struct {
		Rows sametick.Table[int] `net:"rewind"`
	}
	w, s := state.NewWorld[game](planOf[game](t), state.Deciding)
	var sight lateSight
	w.Sight = func(p state.Player, _ int) state.Sight {
		sight.viewer = p
		return &sight
	}
	first, removed, predicted, unseen := s.Rows.Spawn(0, 0), s.Rows.Spawn(0, 0), s.Rows.Spawn(5, 100), s.Rows.Spawn(0, 0)
	s.Rows.Remove(removed)
	got := map[sametick.Entity]int{}
	for id, value := range s.Rows.SeenBy(5).All() {
		got[id] = value
		if other, _ := s.Rows.SeenBy(6).Get(first); other != 6 {
			t.Errorf("the other viewer saw %d", other)
		}
	}
	if _, ok := s.Rows.SeenBy(5).Get(unseen); ok || !maps.Equal(got, map[sametick.Entity]int{first: 5, removed: 5, predicted: 100}) {
		t.Fatalf("saw %v, and %t for a row that was never sent", got, ok)
	}
}

func TestRestoredRowNeverBlendsFromWhereItWas(t *testing.T) {
	plan := planOf[rowsOf[int]](t)
	w, s := state.NewWorld[rowsOf[int]](plan, state.Deciding)
	s.Rows.Spawn(0, 0)
	saved := state.Clone(plan, s)
	for _, tick := range []uint64{0, 10, 10, 265} {
		w.Tick = tick
		jumps := w.Tables[0].Meta()[0].Jumps
		*s = *state.Clone(plan, saved)
		if w.Settle(); w.Tables[0].Meta()[0].Jumps == jumps {
			t.Fatalf("no jump at tick %d", tick)
		}
	}
}

func TestHashCoversFieldsRowsAndOwners(t *testing.T) {
	type game struct {
		Level uint8 `net:"const"`
		Rows  sametick.Table[sample]
	}
	w, s := state.NewWorld[game](planOf[game](t), state.Deciding)
	seen := map[uint64]bool{w.Hash(): true}
	var id sametick.Entity
	for i, change := range []func(){
		func() { s.Level++ },
		func() { id = s.Rows.Spawn(0, fullSample) },
		func() { s.Rows.SetOwner(id, 1) },
		func() { s.Rows.Get(id).Fate++ },
		func() { s.Rows.Get(id).Items[0].Runes[0]++ },
	} {
		change()
		if w.Settle(); seen[w.Hash()] {
			t.Errorf("change %d left the hash alone", i)
		}
		seen[w.Hash()] = true
	}
	if w.Hash() != 0x6f02e1a98fef7b03 {
		t.Errorf("the hash on this machine is %#x", w.Hash())
	}
}

func TestTeleportAndSetOwnerKeepTheId(t *testing.T) {
	w, s := state.NewWorld[rowsOf[int]](planOf[rowsOf[int]](t), state.Deciding)
	id := s.Rows.Spawn(1, 0)
	s.Rows.Teleport(id)
	s.Rows.SetOwner(id, 2)
	w.Settle()
	store, i := w.Find(state.ID(id.Key()))
	if m := store.Meta()[i]; m.Jumps != 1 || m.Owner != 2 || s.Rows.SeenBy(3).Owner(id) != 2 {
		t.Fatalf("got %+v", m)
	}
}

func TestChangeToALargeConstFieldIsFoundWithinAFewTicks(t *testing.T) {
	type game struct {
		Map [512][512]uint8 `net:"const"`
	}
	w, s := state.NewWorld[game](planOf[game](t), state.Deciding)
	s.Map[511][511] = 1
	must(t, w.Freeze())
	s.Map[3][4] = 1
	var err error
	for w.Tick = 1; w.Tick <= 20 && err == nil; w.Tick++ {
		err = w.Check()
	}
	wantError(t, err, "game.Map: a const field changed")
}
