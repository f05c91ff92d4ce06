package state_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
	"pgregory.net/rapid"
)

// tester is a *testing.T, a *testing.F or a *rapid.T.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

type none struct{}

// tape is a marshaler that reuses its memory, as many do.
type tape struct{ cells []byte }

func (t tape) AppendBinary(b []byte) ([]byte, error) { return append(b, t.cells...), nil }

func (t *tape) UnmarshalBinary(b []byte) error {
	switch string(b) {
	case "error":
		return errors.New("a bad tape")
	case "panic":
		panic("a worse tape")
	}
	t.cells = append(t.cells[:0], b...)
	return nil
}

// padded has a different size in memory on 32-bit and 64-bit machines.
type padded struct {
	Small int32
	Large int64
}

type item struct {
	Count int
	Rare  bool
	Name  string   `net:"max=8"`
	Runes []uint16 `net:"max=3"`
}

type level int16

type pair[T any] struct{ A, B T }

// sample has every kind of field.
type sample struct {
	pair[level]
	On     bool
	hidden int8
	_      [3]byte
	Big    uint64
	Count  int
	Pos    fixed.Vec2 `net:"precision=0.25,position"`
	Heat   float32
	Mass   float64
	Who    sametick.Player
	Target sametick.Entity
	Few    [9]uint32
	Tiles  [300]uint8
	Flags  [300]bool
	Cells  [130]padded
	Name   string `net:"max=12"`
	Items  []item `net:"max=4"`
	Marks  []none `net:"max=1000"`
	Tape   tape   `net:"max=16"`
	Ammo   uint8  `net:"to=owner"`
	Hand   []byte `net:"max=5,to=owner"`
	Fate   uint16 `net:"to=host"`
	Note   string `net:"max=5,to=host"`
	End    none
}

func drawSlice[T any](t *rapid.T, elem *rapid.Generator[T], limit int) []T {
	return append([]T(nil), rapid.SliceOfN(elem, 0, limit).Draw(t, "slice")...)
}

func drawText(t *rapid.T, limit int) string { return rapid.StringN(0, -1, limit).Draw(t, "text") }

func drawSample(t *rapid.T) sample {
	n := rapid.Int64().Draw(t, "number")
	s := sample{
		pair: pair[level]{level(n), level(n >> 9)}, On: n&1 == 0, hidden: int8(n), Big: rapid.Uint64().Draw(t, "big"), Count: int(n),
		Pos:  fixed.Vec2{X: fixed.Num(int32(n)) * (fixed.One / 4), Y: fixed.Half},
		Heat: rapid.Float32().Draw(t, "heat"), Mass: rapid.Float64().Draw(t, "mass"), Who: sametick.Player(n),
		Target: state.Wrap[sametick.Entity](state.ID(rapid.Int64Min(0).Draw(t, "target"))),
		Name:   drawText(t, 12), Marks: drawSlice(t, rapid.Custom(func(t *rapid.T) none { rapid.Bool().Draw(t, "mark"); return none{} }), 3),
		Tape: tape{drawSlice(t, rapid.ByteMax(9), 16)},
		Ammo: uint8(n), Hand: drawSlice(t, rapid.Byte(), 5), Fate: uint16(n), Note: drawText(t, 5),
		Items: drawSlice(t, rapid.Custom(func(t *rapid.T) item {
			return item{rapid.Int().Draw(t, "count"), n&2 == 0, drawText(t, 8), drawSlice(t, rapid.Uint16(), 3)}
		}), 4),
	}
	for _, i := range drawSlice(t, rapid.IntRange(0, 299), 6) {
		s.Few[i%9], s.Tiles[i], s.Flags[i], s.Cells[i%130] = uint32(n), uint8(n), true, padded{int32(n), n}
	}
	return s
}

// rowsOf is a State with one table.
type rowsOf[T any] struct{ Rows sametick.Table[T] }

func planOf[S any](t tester) *state.Plan {
	t.Helper()
	p, err := state.Compile[S, none]()
	must(t, err)
	return p
}

func layoutOf[T any](t tester) *state.Layout {
	t.Helper()
	return planOf[rowsOf[T]](t).Tables[0].Whole
}

func pack[T any](t tester, l *state.Layout, v T, f state.Form) state.Record {
	t.Helper()
	r := l.NewRecord()
	must(t, l.Pack(r, state.RefTo(&v), f, l.Zero()))
	return r
}

func unpack[T any](t tester, l *state.Layout, r state.Record, f state.Form) (v T) {
	t.Helper()
	must(t, l.Unpack(state.RefTo(&v), r, f))
	return v
}

func delta(l *state.Layout, r, base state.Record) []byte {
	var w wire.Writer
	l.WriteDelta(&w, r, base)
	return w.Bytes()
}

func must(t tester, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}
