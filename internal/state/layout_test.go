package state_test

import (
	"encoding/hex"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
	"pgregory.net/rapid"
)

const whole = state.Exact | state.Hosted

func TestValuesSurviveTheWireInEveryFormLessTheirSecrets(t *testing.T) {
	l := layoutOf[sample](t)
	rapid.Check(t, func(t *rapid.T) {
		got, want := drawSample(t), drawSample(t)
		for form := range whole | state.Owned + 1 {
			base, sent := pack(t, l, got, form), pack(t, l, want, form)
			r := wire.NewReader(delta(l, sent, base))
			if l.ReadDelta(&r, base, base, base); !r.OK() || r.Left() >= 8 || !base.Equal(sent) {
				t.Fatalf("form %d: the record came back as %v, want %v", form, base, sent)
			}
			got, want := got, want
			if form&state.Hosted == 0 {
				want.Fate, want.Note = 0, ""
			}
			if form&(state.Hosted|state.Owned) == 0 {
				want.Ammo, want.Hand = 0, nil
			}
			if must(t, l.Unpack(state.RefTo(&got), base, form)); !reflect.DeepEqual(got, want) {
				t.Fatalf("form %d: got %+v, want %+v", form, got, want)
			}
		}
	})
}

func TestSecretsLeaveNoTraceInARecord(t *testing.T) {
	l := layoutOf[sample](t)
	if !pack(t, l, sample{Ammo: 1, Hand: []byte{1}, Fate: 1, Note: "x"}, state.Exact).Equal(pack(t, l, sample{}, state.Exact)) {
		t.Fatal("a record for others depends on secret fields")
	}
}

func TestZeroRecordUnpacksToTheZeroValue(t *testing.T) {
	l := layoutOf[sample](t)
	rapid.Check(t, func(t *rapid.T) {
		v := drawSample(t)
		if must(t, l.Unpack(state.RefTo(&v), l.Zero(), state.Coarse)); !reflect.DeepEqual(v, sample{}) {
			t.Fatalf("got %+v", v)
		}
	})
}

func TestUnpackWritesThroughToNoOtherValue(t *testing.T) {
	l := layoutOf[sample](t)
	kept := sample{Hand: []byte{1, 2}, Tape: tape{[]byte{1, 2}}}
	shallow := kept
	must(t, l.Unpack(state.RefTo(&shallow), pack(t, l, sample{Hand: []byte{8, 9}, Tape: tape{[]byte{8, 9}}}, whole), whole))
	if kept.Hand[0] != 1 || kept.Tape.cells[0] != 1 {
		t.Fatalf("the other value now holds %v and %v", kept.Hand, kept.Tape)
	}
}

func TestRecordOutlivesChangesToItsValue(t *testing.T) {
	l := layoutOf[sample](t)
	v, r := &sample{Tiles: [300]uint8{1}, Hand: []byte{1}}, l.NewRecord()
	must(t, l.Pack(r, state.RefTo(v), whole, r))
	v.Tiles[0], v.Hand[0] = 2, 2
	pack(t, l, *v, whole)
	if got := unpack[sample](t, l, r, whole); got.Tiles[0] != 1 || got.Hand[0] != 1 {
		t.Fatalf("got %d and %d", got.Tiles[0], got.Hand[0])
	}
}

func TestBlobsAreTheSameOnEveryMachine(t *testing.T) {
	type row struct {
		Cells []padded `net:"max=1"`
		Ints  []int    `net:"max=1"`
	}
	r := pack(t, layoutOf[row](t), row{[]padded{{1, 2}}, []int{-2}}, whole)
	if got := hex.EncodeToString([]byte(strings.Join(r.Blobs, ""))); got != "01"+"01000000"+"0200000000000000"+"01"+"feffffffffffffff" {
		t.Fatalf("got %s", got)
	}
}

func oneCellCost[T any](t *testing.T, usual, changed T) int {
	t.Helper()
	l, world := layoutOf[[512][512]T](t), new([512][512]T)
	for i := range 512 * 512 {
		world[i/512][i%512] = usual
	}
	before, after := l.NewRecord(), l.NewRecord()
	must(t, l.Pack(before, state.RefTo(world), whole, before))
	world[100][200] = changed
	must(t, l.Pack(after, state.RefTo(world), whole, after))
	data := delta(l, after, before)
	r := wire.NewReader(data)
	if l.ReadDelta(&r, before, before, before); !before.Equal(after) {
		t.Fatal("the change was lost")
	}
	if n := len(after.Blobs); n < 64 || n > 256 {
		t.Fatalf("the map is in %d blobs", n)
	}
	return len(data)
}

func TestOneChangedCellOfALargeMapCostsAFewBytes(t *testing.T) {
	costs := []int{
		oneCellCost[uint8](t, 1, 2), oneCellCost(t, true, false), oneCellCost(t, 1, 1000),
		oneCellCost(t, padded{1, 1}, padded{1000, 1}),
	}
	if slices.Max(costs) > 12 {
		t.Fatalf("the changes cost %v bytes", costs)
	}
}

type measures struct {
	Num   fixed.Num `net:"precision=0.01"`
	Float float64   `net:"precision=0.01"`
	Aim   fixed.Num `net:"precision=0.01,angle"`
	Yaw   float32   `net:"precision=0.01,angle"`
}

func TestCoarseNumbersLieWithinHalfTheirPrecision(t *testing.T) {
	l := layoutOf[measures](t)
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(-1000, 1000).Draw(t, "x")
		v := measures{fixed.Float(x), x, fixed.Float(x), float32(x)}
		got := unpack[measures](t, l, pack(t, l, v, state.Coarse), state.Coarse)
		turned := func(angle float64) float64 { return math.Remainder(angle-x, 2*math.Pi) }
		for i, miss := range []float64{got.Num.Float() - x, got.Float - x, turned(got.Aim.Float()), turned(float64(got.Yaw))} {
			if math.Abs(miss) > 0.0051 {
				t.Fatalf("field %d is off by %v", i, miss)
			}
		}
		if got.Aim.Abs().Float() > 3.15 || math.Abs(float64(got.Yaw)) > 3.15 {
			t.Fatalf("the angles %v and %v keep whole turns", got.Aim, got.Yaw)
		}
		if exact := unpack[measures](t, l, pack(t, l, v, state.Exact), state.Exact); exact != v {
			t.Fatalf("an exact record gave %v, want %v", exact, v)
		}
	})
}

func TestExtremeNumbersCoarsenAlikeOnEveryMachine(t *testing.T) {
	l := layoutOf[measures](t)
	for x, want := range map[float64]int64{math.NaN(): 0, math.Inf(1): math.MaxInt64, -1e300: math.MinInt64} {
		if got := pack(t, l, measures{Float: x}, state.Coarse).Words[1]; got != want {
			t.Errorf("%v gave %d, want %d", x, got, want)
		}
	}
}

func TestEveryNaNPacksAndHashesAlike(t *testing.T) {
	type floats struct {
		Wide   float64
		Narrow float32
	}
	a, b := floats{math.NaN(), math.Float32frombits(0x7fc00001)}, floats{math.Float64frombits(0xfff8 << 48), math.Float32frombits(0xffc00000)}
	p := planOf[floats](t)
	w, s := state.NewWorld[floats](p, state.Deciding)
	*s = a
	hash := w.Hash()
	if *s = b; w.Hash() != hash || !pack(t, p.Whole, a, whole).Equal(pack(t, p.Whole, b, whole)) {
		t.Fatal("two NaNs differ")
	}
}

func TestPackNamesAFieldPastItsMax(t *testing.T) {
	l := layoutOf[sample](t)
	for field, v := range map[string]*sample{
		"sample.Name":         {Name: strings.Repeat("x", 13)},
		"sample.Items":        {Items: make([]item, 5)},
		"sample.Items[].Name": {Items: []item{{Name: "123456789"}}},
		"sample.Tape":         {Tape: tape{make([]byte, 17)}},
	} {
		wantError(t, l.Pack(l.NewRecord(), state.RefTo(v), whole, l.Zero()), field+": ", "raise the max")
	}
}

func TestUnchangedValuesCrossTheWireWithoutAllocating(t *testing.T) {
	l := layoutOf[sample](t)
	v := &sample{Name: "name", Items: []item{{Name: "x"}}, Tape: tape{[]byte{1}}, Flags: [300]bool{true}, Cells: [130]padded{{1, 2}}}
	sent, got, shown := l.NewRecord(), l.NewRecord(), new(sample)
	var w wire.Writer
	if n := testing.AllocsPerRun(10, func() {
		v.Count++
		must(t, l.Pack(sent, state.RefTo(v), whole, sent))
		w.Reset()
		l.WriteDelta(&w, sent, l.Zero())
		r := wire.NewReader(w.Bytes())
		l.ReadDelta(&r, got, l.Zero(), got)
		must(t, l.Unpack(state.RefTo(shown), got, whole))
	}); n != 0 {
		t.Fatalf("%v allocations", n)
	}
}

func TestRecordsKeepTheirValuesAsTheyGrow(t *testing.T) {
	l := layoutOf[item](t)
	records, want := l.NewRecords(1), pack(t, l, item{Count: 3, Name: "x"}, whole)
	records.At(0).Set(want)
	if records.Grow(9); !records.At(0).Equal(want) || !records.At(8).Equal(l.Zero()) {
		t.Fatalf("got %v and %v", records.At(0), records.At(8))
	}
}
