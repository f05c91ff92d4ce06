package state_test

import (
	"encoding/binary"
	"math"
	"runtime"
	"slices"
	"testing"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
	"github.com/zeebo/xxh3"
	"pgregory.net/rapid"
)

func allocated(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func unpackBlob[T any](t *testing.T, data string) error {
	t.Helper()
	return layoutOf[T](t).Unpack(state.RefTo(new(T)), state.Record{Blobs: []string{data}}, whole)
}

func TestUnpackRefusesMalformedBlobs(t *testing.T) {
	type text struct {
		F string `net:"max=2"`
	}
	type list struct {
		F []uint16 `net:"max=2"`
	}
	for name, err := range map[string]error{
		"a long string":           unpackBlob[text](t, "abc"),
		"a long slice":            unpackBlob[list](t, "\x03aabbcc"),
		"a cut slice":             unpackBlob[list](t, "\x02aab"),
		"bytes after a slice":     unpackBlob[list](t, "\x01aab"),
		"a long array":            unpackBlob[[300]byte](t, string(make([]byte, 301))),
		"a bool of two":           unpackBlob[[300]bool](t, "\x02"),
		"a cut marshaler":         unpackBlob[tape](t, "\x09\x00\x00\x00a"),
		"a marshaler that fails":  unpackBlob[tape](t, "\x05\x00\x00\x00error"),
		"a marshaler that panics": unpackBlob[tape](t, "\x05\x00\x00\x00panic"),
	} {
		if err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func TestCountAloneTakesNoMemory(t *testing.T) {
	type chunks struct {
		F [][1 << 16]byte `net:"max=2000"`
	}
	var err error
	data := string(binary.AppendUvarint(nil, 2000)) + string(make([]byte, 2000))
	if n := allocated(func() { err = unpackBlob[chunks](t, data) }); err == nil || n > 1<<20 {
		t.Fatalf("took %d bytes, with the error %v", n, err)
	}
}

func TestPatchCannotPassItsFieldsLimit(t *testing.T) {
	l := layoutOf[[300]byte](t)
	r, got := wire.NewReader(delta(l, state.Record{Blobs: []string{string(make([]byte, 301))}}, l.Zero())), l.NewRecord()
	if l.ReadDelta(&r, got, got, got); r.OK() || got.Blobs[0] != "" {
		t.Fatalf("read %d bytes", len(got.Blobs[0]))
	}
}

type order struct {
	Move  fixed.Num `net:"precision=0.3,min=-1,max=1"`
	Turn  float64   `net:"precision=0.5,angle,min=0,max=6"`
	Power float32
	Slot  int8   `net:"min=-2,max=5"`
	Gold  uint64 `net:"max=1e19"`
}

func TestAnyRecordIsAcceptedWithinBounds(t *testing.T) {
	l := layoutOf[order](t)
	rapid.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.Int64(), 5, 5).Draw(t, "words")
		if rapid.Bool().Draw(t, "NaN") {
			words[2] = 0x7fc00000
		}
		var got order
		must(t, l.Accept(state.RefTo(&got), state.Record{Words: words}))
		finite := math.Abs(float64(got.Power)) <= math.MaxFloat32
		if got.Move.Abs() > fixed.One || got.Turn < 0 || got.Turn > 6 || !finite || got.Slot < -2 || got.Slot > 5 || got.Gold > 1e19 {
			t.Fatalf("got %+v", got)
		}
	})
}

func TestValuesWithinBoundsAreAcceptedAsTheyAre(t *testing.T) {
	l := layoutOf[order](t)
	got, want, r := order{}, order{Turn: 5, Slot: -2, Gold: 1e19}, l.NewRecord()
	must(t, l.PackCommand(r, state.RefTo(&want)))
	if must(t, l.Accept(state.RefTo(&got), r)); got != want {
		t.Fatalf("got %+v, want %+v", got, want)
	}
}

func TestValidateLooksInsideSlices(t *testing.T) {
	type batch struct {
		Orders []order `net:"max=2"`
		Items  []item  `net:"max=2"`
	}
	l := layoutOf[batch](t)
	wantError(t, l.Validate(state.RefTo(&batch{Orders: []order{{}, {Slot: 6}}})), "Orders[].Slot", "min and max")
	wantError(t, l.Validate(state.RefTo(&batch{Orders: []order{{Power: float32(math.NaN())}}})), "Orders[].Power", "not finite")
	wantError(t, l.Validate(state.RefTo(&batch{Items: []item{{Name: "\xff"}}})), "Items[].Name", "UTF-8")
}

// seal makes a save of the game "g" with a good checksum around any value.
func seal(value []byte) []byte {
	data := append([]byte("sametick state\n\x01\x01g"), value...)
	return binary.LittleEndian.AppendUint64(data, xxh3.Hash(data))
}

// savedRows is a saved rowsOf with so many empty rows.
func savedRows(count uint64) []byte {
	value := binary.AppendUvarint([]byte("\x09\x01\x04Rows\x0a"), count)
	for i := range count {
		value = append(binary.AppendUvarint(value, i+1), 0, 9, 0)
	}
	return value
}

func TestSmallSaveCannotTakeMuchMemory(t *testing.T) {
	type heavy = rowsOf[struct{ Map [1 << 20]byte }]
	var err error
	if n := allocated(func() { err = state.Load(planOf[heavy](t), "g", new(heavy), seal(savedRows(1000))) }); n > 1<<20 {
		t.Errorf("took %d bytes", n)
	}
	wantError(t, err, "Rows", "memory")
}

func TestLoadRefusesMalformedValues(t *testing.T) {
	p := planOf[rowsOf[none]](t)
	must(t, state.Load(p, "g", new(rowsOf[none]), seal(savedRows(2))))
	for name, value := range map[string]string{
		"endless nesting":      "\x09\x01\x01X" + string(slices.Repeat([]byte{8, 1}, 1<<16)) + "\x01\x00",
		"an unknown tag":       "\x09\x01\x01X\x0b\x00",
		"a count past the end": "\x09\xff\xff\xff\xff\x0f",
		"bytes after the end":  "\x09\x00\x00",
		"one ordinal twice":    "\x09\x01\x04Rows\x0a\x02\x01\x00\x09\x00\x01\x00\x09\x00",
	} {
		t.Run(name, func(t *testing.T) {
			wantError(t, state.Load(p, "g", new(rowsOf[none]), seal([]byte(value))), "damaged")
		})
	}
}

var fullSample = sample{
	Name: "name", Items: []item{{1, true, "x", []uint16{2}}}, Marks: make([]none, 2), Tape: tape{[]byte{1}},
	Tiles: [300]uint8{1}, Flags: [300]bool{true}, Cells: [130]padded{{1, 2}}, Hand: []byte{3}, Note: "n",
}

// checkAccepted holds a value that was unpacked to being one that packs again.
func checkAccepted(t *testing.T, l *state.Layout, r state.Record) {
	t.Helper()
	var v sample
	if l.Accept(state.RefTo(&v), r) != nil {
		return
	}
	again := pack(t, l, v, whole)
	if !again.Equal(pack(t, l, unpack[sample](t, l, again, whole), whole)) {
		t.Fatalf("%+v does not survive another trip", v)
	}
}

func FuzzReadDelta(f *testing.F) {
	l := layoutOf[sample](f)
	base := pack(f, l, fullSample, whole)
	f.Add(delta(l, l.Zero(), base))
	f.Add(delta(l, base, l.Zero()))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, got := wire.NewReader(data), l.NewRecord()
		l.ReadDelta(&r, got, base, base)
		checkAccepted(t, l, got)
	})
}

func FuzzUnpack(f *testing.F) {
	l := layoutOf[sample](f)
	for i, blob := range pack(f, l, fullSample, whole).Blobs {
		f.Add(uint8(i), blob)
	}
	f.Fuzz(func(t *testing.T, field uint8, blob string) {
		r := l.NewRecord()
		r.Blobs[int(field)%len(r.Blobs)] = blob
		checkAccepted(t, l, r)
	})
}

func FuzzReadID(f *testing.F) {
	f.Add([]byte{0x17, 0xa5, 0xff, 0xff, 0x01})
	f.Fuzz(func(t *testing.T, data []byte) {
		r := wire.NewReader(data)
		id := state.ReadID(&r)
		var w wire.Writer
		id.Write(&w)
		if r = wire.NewReader(w.Bytes()); state.ReadID(&r) != id || id.Key() != uint64(id) {
			t.Fatalf("%#x is no id that a host gives", id)
		}
	})
}

func FuzzLoad(f *testing.F) {
	type game struct {
		Bag   rowsOf[item]
		Links pair[rowsOf[order]]
		Items []item `net:"max=3"`
		Tape  tape   `net:"max=8"`
		Ref   [2]linked
	}
	p, s := planOf[game](f), &game{Items: fullSample.Items, Tape: fullSample.Tape}
	s.Ref[0].Next = s.Bag.Rows.Spawn(1, fullSample.Items[0])
	s.Links.B.Rows.Spawn(2, order{Move: 1, Turn: 2})
	data, err := state.Save(p, "g", s)
	must(f, err)
	f.Add(data[len(seal(nil))-8 : len(data)-8])
	f.Fuzz(func(t *testing.T, value []byte) {
		w, s := state.NewWorld[game](p, state.Deciding)
		empty := w.Hash()
		err := state.Load(p, "g", s, seal(value))
		if w.Settle(); err != nil && w.Hash() != empty {
			t.Fatalf("the State changed despite the error %v", err)
		}
		must(t, w.Check())
	})
}
