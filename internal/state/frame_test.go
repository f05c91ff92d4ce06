package state_test

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

func seeds() uint64 {
	if testing.Short() {
		return 2
	}
	return 4
}

func TestARingOfCopiesWithRollbacksPlaysAsOneWorldDoes(t *testing.T) {
	p := planOf[realm](t)
	for seed := range seeds() {
		straight, r := startRealm(t, p, seed, int(seed%2)*765), rand.New(rand.NewPCG(seed, 1))
		ring := [4]frame{straight.copy(t), startRealm(t, p, seed+1, 3), newFrame(p), newFrame(p)}
		run := func(tick, guess uint64) {
			prev, next := ring[(tick-1)%4], ring[tick%4]
			must(t, next.CopyFrom(prev.World))
			next.begin(guess)
			next.play(guess)
			if r.IntN(4) > 0 && next.HashAfter(prev.World) != next.copy(t).Hash() {
				t.Fatalf("seed %d, tick %d: HashAfter is not Hash", seed, tick)
			}
		}
		for tick := uint64(1); tick < 60; tick++ {
			for ahead := range r.Uint64N(4) {
				run(tick+ahead, ^seed)
			}
			run(tick, seed)
			straight.begin(seed)
			straight.play(seed)
			ring[tick%4].mustEqual(t, straight, "the ring", seed)
		}
	}
}

func TestACheckpointCarriesOnAsItsWorldDoes(t *testing.T) {
	p := planOf[realm](t)
	used := startRealm(t, p, 99, 50)
	for seed := range seeds() {
		host := startRealm(t, p, seed, 170*int(seed))
		for range 30 {
			host.begin(seed)
			host.play(seed)
			for _, f := range []frame{newFrame(planOf[realm](t)), used} {
				must(t, f.read(host.write(t, nil)))
				f.mustEqual(t, host, "the checkpoint", seed)
			}
			// A hook in the same tick goes on with its ids and its secret numbers.
			for _, p := range used.Players {
				used.Seat(p).Input = host.Seat(p).Input
			}
			host.play(seed + 1)
			used.play(seed + 1)
			used.mustEqual(t, host, "the hook after the checkpoint", seed)
		}
	}
}

func TestPatchesCarryWhatHooksWrite(t *testing.T) {
	p := planOf[realm](t)
	for seed := range seeds() {
		host, base := startRealm(t, p, seed, 170*int(seed)), newFrame(p)
		peer := host.copy(t)
		hook := func(seed uint64) {
			must(t, base.CopyFrom(host.World))
			host.play(seed)
			joined, left, events := len(peer.Joined), len(peer.Left), len(peer.Events[0].Entries)
			must(t, peer.read(host.write(t, base.World)))
			if len(peer.Joined) != joined || len(peer.Left) != left || len(peer.Events[0].Entries) != events ||
				left > 0 && peer.Seat(peer.Left[0].Player) == nil {
				t.Fatalf("seed %d, tick %d: the patch disturbed the tick", seed, host.Tick)
			}
		}
		for range 50 {
			host.begin(seed)
			peer.begin(seed)
			hook(seed + 100)
			host.play(seed)
			peer.play(seed)
			hook(seed + 200)
			peer.mustEqual(t, host, "the peer", seed)
		}
	}
}

func TestPatchesSpanTicks(t *testing.T) {
	p := planOf[realm](t)
	for seed := range seeds() {
		host := startRealm(t, p, seed, 170*int(seed))
		base, reader := newFrame(p), newFrame(p)
		for round := range 30 {
			must(t, reader.read(host.write(t, base.World)))
			reader.mustEqual(t, host, "the reader", seed)
			must(t, base.CopyFrom(host.World))
			for range round % 5 {
				host.begin(seed)
				host.play(seed)
			}
		}
	}
}

func TestACopySharesNoMemoryAndNoTick(t *testing.T) {
	src := startRealm(t, planOf[realm](t), 1, 5)
	src.Enter(state.Seat{Player: 1})
	src.Enter(state.Seat{Player: 2, Name: "Bea", Input: state.RefTo(new(none))})
	src.Leave(1, 1)
	src.Kicks = append(src.Kicks, state.Kick{Player: 2})
	src.s.Deaths.Emit(sametick.Entity{}, 1)
	src.s.Queue, src.s.Tape = []uint32{1, 2}, tape{[]byte{3}}
	id := src.s.Heroes.Spawn(2, hero{Items: []item{{Runes: []uint16{4}}}})
	src.Settle()

	// The game has pointed the old slices at memory that is not the World's.
	c, outside := src.copy(t), []uint32{7, 7, 7}
	c.s.Queue = outside
	must(t, c.CopyFrom(src.World))
	if len(c.Joined)+len(c.Left)+len(c.Kicks)+len(c.Events[0].Entries) > 0 || c.Seat(1) != nil || c.Seat(2).Input != (state.Ref{}) {
		t.Errorf("the copy has the tick's joins %v, leaves %v, kicks %v, events or inputs", c.Joined, c.Left, c.Kicks)
	}
	before := src.describe(t)
	c.s.Queue[0], c.s.Tape.cells[0], c.s.Route[0].Small, c.s.Heroes.Get(id).Items[0].Runes[0], c.Seat(2).Name = 9, 9, 9, 9, ""
	if src.describe(t) != before || outside[0] != 7 {
		t.Error("writing to the copy reached other memory")
	}
}

func TestAppendingToACopiedSliceLeavesTheNextRowAlone(t *testing.T) {
	src := startRealm(t, planOf[realm](t), 1, 0)
	first, second := src.s.Heroes.Spawn(0, hero{Odds: []float64{1}}), src.s.Heroes.Spawn(0, hero{Odds: []float64{2}})
	src.Settle()
	c := src.copy(t)
	must(t, c.CopyFrom(src.World))
	if h := c.s.Heroes.Get(first); append(h.Odds, 3)[1] != 3 || c.s.Heroes.Get(second).Odds[0] != 2 {
		t.Errorf("the next row has %v", c.s.Heroes.Get(second).Odds)
	}
}

func TestAMarshalerThatFailsFailsTheCopy(t *testing.T) {
	src := startRealm(t, planOf[realm](t), 1, 0)
	h := src.s.Heroes.Spawn(0, hero{})
	src.Settle()
	for text, want := range map[string]string{"error": "a bad tape", "panic": "a worse tape"} {
		src.s.Heroes.Get(h).Tape.cells = []byte(text)
		c := newFrame(src.Plan)
		if wantError(t, c.CopyFrom(src.World), "hero.Tape", want); c.s.Heroes.Get(h).Tape.cells != nil {
			t.Error("the copy shares the marshaler's memory")
		}
		wantError(t, c.read(src.write(t, nil)), want)
	}
	src.s.Queue = make([]uint32, 301)
	wantError(t, src.WriteState(new(wire.Writer), nil), "realm.Queue", "max=300")
}

func TestConstFieldsAreCopiedOnlyWhenTheyDiffer(t *testing.T) {
	src := startRealm(t, planOf[realm](t), 1, 0)
	c := src.copy(t)
	route := &c.s.Route[0]
	if must(t, c.CopyFrom(src.World)); route != &c.s.Route[0] {
		t.Error("a const slice was copied again")
	}
	src.Hash()
	src.s.Level[8999]++
	must(t, src.Freeze())
	if d, _ := state.Differ(src.World, c.World); d.Path != "Level[8999]" || state.Same(src.World, c.World) || src.Hash() == c.Hash() {
		t.Errorf("a new level shows as %v", d)
	}
	patched := c.copy(t)
	must(t, patched.read(src.write(t, c.World)))
	must(t, c.CopyFrom(src.World))
	for _, f := range []frame{c, patched} {
		f.mustEqual(t, src, "the new level", 1)
		*f.s = realm{}
		if f.Settle(); f.s.Level != src.s.Level || f.Check() != nil {
			t.Error("the const fields did not outlast a restart")
		}
	}
}

func TestAViewOfAWholeWorldSimulatesEveryRow(t *testing.T) {
	src := startRealm(t, planOf[realm](t), 1, 7)
	for name, fill := range map[string]func(frame) error{
		"copy":       func(f frame) error { return f.CopyFrom(src.World) },
		"checkpoint": func(f frame) error { return f.read(src.write(t, nil)) },
	} {
		w, s := state.NewWorld[realm](src.Plan, state.Viewing)
		must(t, fill(frame{w, s}))
		if rows := len(maps.Collect(s.Units.Simulated())); rows != 7 || w.Role != state.Viewing {
			t.Errorf("a %s yields %d rows", name, rows)
		}
	}
}

func TestFramesAllocateNothingOnceWarm(t *testing.T) {
	type game struct {
		Log    []uint16 `net:"max=9"`
		Level  []uint8  `net:"max=9,const"`
		Units  sametick.Table[unit]
		Stocks sametick.Table[item]
	}
	p := planOf[game](t)
	var ring [3]*state.World
	for i := range ring {
		ring[i], _ = state.NewWorld[game](p, state.Deciding)
	}
	view, _ := state.NewWorld[game](p, state.Viewing)
	peer, _ := state.NewWorld[game](p, state.Deciding)
	s := state.As[game](ring[0].Root())
	s.Log, s.Level = []uint16{1}, []uint8{2}
	for i := range 600 {
		s.Units.Spawn(sametick.Player(i), unit{})
		s.Stocks.Spawn(0, item{Name: "rope", Runes: []uint16{1, 2}})
	}
	ring[0].Enter(state.Seat{Player: 1})
	ring[0].Settle()
	must(t, cmp.Or(ring[0].Freeze(), peer.CopyFrom(ring[0])))
	var out wire.Writer
	tick := func() {
		prev, next := ring[peer.Tick%3], ring[(peer.Tick+1)%3]
		err := next.CopyFrom(prev)
		next.Tick++
		next.Leave(next.Players[0], 1)
		next.Enter(state.Seat{Player: state.Player(next.Tick + 1)})
		s := state.As[game](next.Root())
		id, _ := s.Units.OwnedBy(sametick.Player(next.Tick % 600))
		s.Units.Remove(id)
		s.Units.Spawn(sametick.Player(next.Tick%600), unit{Heat: 1})
		next.Settle()
		next.HashAfter(prev)
		out.Reset()
		err = cmp.Or(err, next.WriteState(&out, prev), view.ShowBetween(prev, next, 0.5))
		r := wire.NewReader(out.Bytes())
		if err = cmp.Or(err, peer.ReadState(&r)); err != nil || !state.Same(peer, next) {
			t.Fatal("the patch failed: ", err)
		}
	}
	for range 20 {
		tick()
	}
	if allocs := testing.AllocsPerRun(50, tick); allocs > 0 {
		t.Errorf("a tick makes %v allocations", allocs)
	}
}

func TestSecretsAreListedByPath(t *testing.T) {
	if got, want := planOf[realm](t).Secrets(), []string{"Deck", "Heroes[].Odds", "Hands"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if got := planOf[rowsOf[unit]](t).Secrets(); got != nil {
		t.Errorf("got %q", got)
	}
}
