package state_test

import (
	"hash/fnv"
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// playedRealm is a match some way in.
func playedRealm(t tester, units, ticks int) frame {
	f := startRealm(t, planOf[realm](t), 5, 3)
	for range ticks {
		f.begin(5)
		f.play(5)
	}
	for i := range units {
		f.s.Units.Spawn(sametick.Player(i%3), unit{Count: -i, Heat: 0.5})
	}
	f.s.Heroes.Spawn(1, hero{Name: "Ada", Items: []item{{Count: -1, Runes: []uint16{1}}}, Odds: []float64{0.25}, Tape: tape{[]byte{1}}})
	f.Settle()
	return f
}

func TestHashesAndCheckpointsAreTheSameOnEveryMachine(t *testing.T) {
	f := playedRealm(t, 600, 40)
	base, bytes := f.copy(t), fnv.New64a()
	for range 5 {
		f.begin(5)
		f.play(5)
	}
	bytes.Write(append(f.write(t, nil), f.write(t, base.World)...))
	if f.Hash() != 0xbf5fb617669382fe || bytes.Sum64() != 0x2b9b5e4373ea984f {
		t.Errorf("the hash is %#x, and that of the encodings %#x", f.Hash(), bytes.Sum64())
	}
}

func TestAPatchIsAsSmallAsItsChange(t *testing.T) {
	base := playedRealm(t, 5000, 40)
	base.s.Queue = make([]uint32, 290)
	middle := func(f frame) sametick.Entity { return state.Wrap[sametick.Entity](f.Tables[2].Meta()[2500].ID) }
	for name, c := range map[string]struct {
		change func(f frame)
		most   int
	}{
		"nothing":       {func(frame) {}, 3},
		"a cell":        {func(f frame) { f.s.Map[50][50]++ }, 12},
		"an element":    {func(f frame) { f.s.Queue[200]++ }, 12},
		"an append":     {func(f frame) { f.s.Queue = append(f.s.Queue, 5) }, 16},
		"a row's field": {func(f frame) { f.s.Units.Get(middle(f)).Health++ }, 14},
		"a removal":     {func(f frame) { f.s.Units.Remove(middle(f)) }, 10},
		"a spawn":       {func(f frame) { f.s.Units.Spawn(1, unit{Count: 4}) }, 56},
		"a teleport":    {func(f frame) { f.s.Units.Teleport(middle(f)) }, 10},
		"an id":         {func(f frame) { f.s.Hands.Remove(f.s.Hands.Spawn(1, 1)) }, 5},
		"a secret":      {func(f frame) { f.SecretSource().Uint64() }, 44},
		"a seat":        {func(f frame) { f.Enter(state.Seat{Player: 99, Name: "Al"}) }, 12},
	} {
		f := base.copy(t)
		c.change(f)
		f.Settle()
		if size := len(f.write(t, base.World)); size > c.most || state.Same(f.World, base.World) != (name == "nothing") {
			t.Errorf("%s takes %d bytes, and Same is %t", name, size, state.Same(f.World, base.World))
		}
	}
}

func TestACutCheckpointIsAnError(t *testing.T) {
	f := playedRealm(t, 3, 30)
	data, into := f.write(t, nil), newFrame(f.Plan)
	for size := 0; size < len(data); size += 1 + size/50 {
		if into.read(data[:size]) == nil {
			t.Fatalf("%d of %d bytes were read", size, len(data))
		}
	}
	must(t, into.read(data))
	into.mustEqual(t, f, "a World that has had errors", 5)
}

func TestRowsOfAnotherTableAreRefused(t *testing.T) {
	// This State's first table is empty, and so takes few bits.
	w, s := state.NewWorld[pair[rowsOf[uint8]]](planOf[pair[rowsOf[uint8]]](t), state.Deciding)
	var empty, full wire.Writer
	must(t, w.WriteState(&empty, nil))
	s.B.Rows.Spawn(0, 1)
	w.Settle()
	must(t, w.WriteState(&full, nil))
	const emptyTable = 6 + 1 + 2
	header := empty.Len() - 2*emptyTable
	for skip, valid := range map[int]bool{0: true, emptyTable: false} {
		var spliced wire.Writer
		spliced.Copy(full.Bytes(), 0, header)
		spliced.Copy(full.Bytes(), header+skip, full.Len()-header-skip)
		spliced.Bits(0, emptyTable)
		if r := wire.NewReader(spliced.Bytes()); (w.ReadState(&r) == nil) != valid {
			t.Errorf("with %d bits skipped, the reader's error is %v", skip, r.Err())
		}
	}
}

// readHostile reads anything into a copy of base. What it leaves must be a World like any other.
func readHostile(t *testing.T, base, into, next frame, data []byte) {
	must(t, into.CopyFrom(base.World))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	err := into.read(data)
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > uint64(1<<18+400*len(data)) {
		t.Fatalf("%d bytes took %d of memory", len(data), after.TotalAlloc-before.TotalAlloc)
	}
	for table, s := range into.Tables {
		for i, m := range s.Meta() {
			if state.TableOf(m.ID) != table || m.ID == 0 || i > 0 && m.ID <= s.Meta()[i-1].ID {
				t.Fatalf("%s has the ids %v", s.Name, s.Meta())
			}
		}
	}
	if into.Hash(); err == nil {
		must(t, next.read(into.write(t, nil)))
		if _, differs := state.Differ(next.World, into.World); differs || !state.Same(next.World, into.World) {
			t.Fatal("what was read does not survive another checkpoint")
		}
	}
	into.EndTick()
	must(t, into.CopyFrom(base.World))
	if into.Hash() != base.Hash() {
		t.Fatal("the World could not be restored")
	}
}

func hostileSeeds(t tester) (base frame, seeds [][]byte) {
	base = playedRealm(t, 4, 25)
	later := base.copy(t)
	for range 4 {
		for range 3 {
			later.begin(6)
			later.play(6)
		}
		seeds = append(seeds, later.write(t, base.World), later.write(t, nil))
	}
	return base, seeds
}

func TestDamagedStatesLeaveASoundWorld(t *testing.T) {
	base, samples := hostileSeeds(t)
	into, next, r := newFrame(base.Plan), newFrame(base.Plan), rand.New(rand.NewPCG(1, 2))
	for range 150 * seeds() {
		data := append([]byte(nil), samples[r.IntN(len(samples))]...)
		data[r.IntN(len(data))] ^= 1 << r.IntN(8)
		readHostile(t, base, into, next, data)
	}
}

func FuzzReadState(f *testing.F) {
	base, samples := hostileSeeds(f)
	for _, data := range samples {
		f.Add(data)
	}
	into, next := newFrame(base.Plan), newFrame(base.Plan)
	f.Fuzz(func(t *testing.T, data []byte) { readHostile(t, base, into, next, data) })
}
