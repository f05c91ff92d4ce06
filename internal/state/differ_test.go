package state_test

import (
	"math"
	"reflect"
	"strings"
	"testing"
	"unsafe"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
	"pgregory.net/rapid"
)

func TestDifferNamesTheFieldAndBothValues(t *testing.T) {
	base := startRealm(t, planOf[realm](t), 1, 300)
	base.Tick = 1
	row := func(i int) sametick.Entity { return state.Wrap[sametick.Entity](base.Tables[2].Meta()[i].ID) }
	base.s.Units.Get(row(41)).Pos.X, base.s.Queue, base.s.Tape = 13*fixed.One/4, []uint32{1, 2}, tape{[]byte{1, 2, 3}}
	long := strings.Repeat("é", 19)
	h := base.s.Heroes.Spawn(0, hero{Name: long + "a\n", Items: []item{{}, {Runes: []uint16{5}}}, Odds: []float64{1e6}})
	base.Settle()
	for want, change := range map[state.Difference]func(s *realm){
		{"Units[41].Pos.X", "3.25", "3.5"}:                       func(s *realm) { s.Units.Get(row(41)).Pos.X = 7 * fixed.One / 2 },
		{"Score[1]", "0", "-4"}:                                  func(s *realm) { s.Score[1], s.Deck = -4, 1 },
		{"Deck", "0", "18446744073709551615"}:                    func(s *realm) { s.Deck-- },
		{"Map[95][3]", "0", "1"}:                                 func(s *realm) { s.Map[95][3]++ },
		{"Rooms[1].Guest", "nobody", "player 2"}:                 func(s *realm) { s.Rooms[1].Guest = 2 },
		{"Queue (length)", "2", "1"}:                             func(s *realm) { s.Queue = s.Queue[:1] },
		{"Tape (byte 2)", "0x03", "0xff"}:                        func(s *realm) { s.Tape.cells[2] = 255 },
		{"Tape (length)", "3", "0"}:                              func(s *realm) { s.Tape.cells = nil },
		{"Units[299].Heat", "0", "-0"}:                           func(s *realm) { s.Units.Get(row(299)).Heat = float32(math.Copysign(0, -1)) },
		{"Units[0].Heat", "0", "0.1"}:                            func(s *realm) { s.Units.Get(row(0)).Heat = 0.1 },
		{"Units[0].Target", "#0", h.String()}:                    func(s *realm) { s.Units.Get(row(0)).Target = h },
		{"Units[280] (owner)", "player 1", "nobody"}:             func(s *realm) { s.Units.SetOwner(row(280), 0) },
		{"Units[7]", "row " + row(7).String(), "no such row"}:    func(s *realm) { s.Units.Remove(row(7)) },
		{"Units[8]", "row " + row(8).String(), "no such row"}:    func(s *realm) { s.Units.Remove(row(8)); s.Units.Spawn(0, unit{}) },
		{"Rooms[0].Props[0]", "no such row", "row #4fti4h"}:      func(s *realm) { s.Rooms[0].Props.Spawn(0, none{}) },
		{"Heroes[0] (id)", h.String(), "#4nb75u"}:                func(s *realm) { s.Heroes.Spawn(0, *s.Heroes.Get(h)); s.Heroes.Remove(h) },
		{"Heroes[0].Items[1].Runes[0]", "5", "6"}:                func(s *realm) { s.Heroes.Get(h).Items[1].Runes[0]++ },
		{"Heroes[0].Items[0].Rare", "false", "true"}:             func(s *realm) { s.Heroes.Get(h).Items[0].Rare = true },
		{"Heroes[0].Odds[0]", "1000000", "NaN"}:                  func(s *realm) { s.Heroes.Get(h).Odds[0] = math.NaN() },
		{"Heroes[0].Name", `..."ééééééééa\n"`, `..."ééééééééb"`}: func(s *realm) { s.Heroes.Get(h).Name = long + "b" },
	} {
		f := base.copy(t)
		change(f.s)
		f.Settle()
		hash := base.Hash()
		if got, _ := state.Differ(base.World, f.World); got != want || f.Hash() == hash || f.HashAfter(base.World) != f.Hash() {
			t.Errorf("got %q, want %q; the hashes are %#x and %#x", got, want, hash, f.Hash())
		}
	}
}

func TestPaddingAndTheBitsOfANaNNeverCount(t *testing.T) {
	a := startRealm(t, planOf[realm](t), 1, 0)
	u, h := a.s.Units.Spawn(0, unit{Heat: float32(math.NaN())}), a.s.Heroes.Spawn(0, hero{Odds: []float64{math.NaN(), 1}})
	a.Settle()
	b := a.copy(t)
	b.s.Units.Get(u).Heat, b.s.Heroes.Get(h).Odds[0] = math.Float32frombits(0xffc00123), math.Float64frombits(0xfff8000000000456)
	*(*byte)(unsafe.Add(unsafe.Pointer(&b.s.Units.Get(u).Health), 1)) = 0xaa
	if d, differs := state.Differ(a.World, b.World); differs || a.Hash() != b.Hash() || !state.Same(a.World, b.World) {
		t.Errorf("the Worlds differ: %v", d)
	}
	if !reflect.DeepEqual(a.write(t, nil), b.write(t, nil)) || len(a.write(t, b.World)) > 3 {
		t.Error("the encodings differ")
	}
}

func TestEveryKindOfFieldIsCopiedHashedComparedAndPatched(t *testing.T) {
	type game struct {
		Rows sametick.Table[sample]
	}
	p := planOf[game](t)
	rapid.Check(t, func(t *rapid.T) {
		a, s := state.NewWorld[game](p, state.Deciding)
		b, other := state.NewWorld[game](p, state.Deciding)
		first, second := drawSample(t), drawSample(t)
		id := s.Rows.Spawn(0, first)
		a.Settle()
		must(t, b.CopyFrom(a))
		whole := func(v sample) state.Record { return pack(t, p.Tables[0].Whole, v, whole) }
		if !whole(*other.Rows.Get(id)).Equal(whole(first)) {
			t.Fatalf("the copy is %+v", other.Rows.Get(id))
		}
		field := rapid.IntRange(0, reflect.TypeFor[sample]().NumField()-1).Draw(t, "field")
		if dst := reflect.ValueOf(other.Rows.Get(id)).Elem().Field(field); dst.CanSet() {
			dst.Set(reflect.ValueOf(second).Field(field))
		}
		changed := whole(*other.Rows.Get(id))
		equal := changed.Equal(whole(first))
		if d, differs := state.Differ(a, b); differs == equal || (a.Hash() == b.HashAfter(a)) != equal || state.Same(a, b) != equal {
			t.Fatalf("the rows are equal: %t; Differ gives %v", equal, d)
		}
		must(t, frame{World: a}.read(frame{World: b}.write(t, a)))
		if !whole(*s.Rows.Get(id)).Equal(changed) {
			t.Fatalf("the patched row is %+v", s.Rows.Get(id))
		}
	})
}

// eachByteCounts changes each byte of a row's field in turn.
func eachByteCounts[B any](t *testing.T) {
	type row struct {
		Flag  uint8
		Heat  float32
		Bytes B
	}
	w, s := state.NewWorld[rowsOf[row]](planOf[rowsOf[row]](t), state.Deciding)
	ids := []sametick.Entity{s.Rows.Spawn(0, row{}), s.Rows.Spawn(0, row{})}
	w.Settle()
	seen := map[uint64]bool{w.Hash(): true}
	for _, id := range ids {
		field := reflect.ValueOf(&s.Rows.Get(id).Bytes).Elem().Bytes()
		for i := range field {
			if field[i] = 1; seen[w.Hash()] {
				t.Fatalf("byte %d of %d does not count", i, len(field))
			}
			seen[w.Hash()] = true
		}
	}
}

func TestRunsOfEveryLengthAreHashedWhole(t *testing.T) {
	for _, run := range []func(*testing.T){
		eachByteCounts[[1]byte], eachByteCounts[[3]byte], eachByteCounts[[7]byte], eachByteCounts[[15]byte], eachByteCounts[[16]byte],
		eachByteCounts[[32]byte], eachByteCounts[[33]byte], eachByteCounts[[65]byte], eachByteCounts[[96]byte], eachByteCounts[[97]byte],
	} {
		run(t)
	}
}
