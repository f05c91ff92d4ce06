package state_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
	"pgregory.net/rapid"
)

type region struct {
	Dirty bool
	Tiles [100][100]uint16
	End   none
}

// terrain has arrays that do not divide evenly into chunks.
type terrain struct {
	Heights [3][7][1001]int16
	Walls   [9001]bool
	Cells   [1001]padded
	Regions [3]region
	Mines   [9001]uint8 `net:"to=host"`
	Scroll  []byte      `net:"max=9001"`
	After   uint8
}

// change alters one cell, often the first or the last of its array.
func (m *terrain) change(r *rand.Rand) {
	at := func(n int) int { return min(max(r.IntN(2*n)-n/2, 0), n-1) }
	switch v := r.Uint32() % 3 * 77; r.IntN(7) {
	case 0:
		m.Heights[at(3)][at(7)][at(1001)] = -int16(v)
	case 1:
		m.Walls[at(9001)] = v != 0
	case 2:
		m.Cells[at(1001)] = padded{int32(v), -int64(v)}
	case 3:
		m.Regions[at(3)].Tiles[at(100)][at(100)] = uint16(v)
	case 4:
		m.Regions[at(3)].Dirty = v != 0
	case 5:
		m.Mines[at(9001)] = uint8(v)
	default:
		m.Scroll[at(9001)] = uint8(v)
	}
}

func TestChangesToLargeArraysArriveFromAnyBaseline(t *testing.T) {
	l := layoutOf[terrain](t)
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		world, shown, history := &terrain{Scroll: make([]byte, 9001), After: 1}, new(terrain), []state.Record{l.Zero()}
		for range 6 {
			for range r.IntN(9) {
				world.change(r)
			}
			sent, got := l.NewRecord(), l.NewRecord()
			must(t, l.Pack(sent, state.RefTo(world), whole, history[len(history)-1]))
			for range 4 {
				base := history[r.IntN(len(history))]
				reader := wire.NewReader(delta(l, sent, base))
				if l.ReadDelta(&reader, got, base, got); !reader.OK() || reader.Left() >= 8 || !got.Equal(sent) {
					t.Fatal("the record came back changed")
				}
			}
			if must(t, l.Unpack(state.RefTo(shown), got, whole)); !slices.Equal(shown.Scroll, world.Scroll) || !sameArrays(shown, world) {
				t.Fatal("the value came back changed")
			}
			history = append(history, sent)
		}
	})
}

func sameArrays(a, b *terrain) bool {
	return a.Heights == b.Heights && a.Walls == b.Walls && a.Cells == b.Cells && a.Regions == b.Regions && a.Mines == b.Mines && a.After == b.After
}

func TestEveryChunkOfASecretArrayIsSecret(t *testing.T) {
	l := layoutOf[terrain](t)
	if !pack(t, l, terrain{Mines: [9001]uint8{0: 1, 9000: 1}}, state.Exact).Equal(l.Zero()) {
		t.Fatal("a client's record holds mines")
	}
}

func TestOneChangedCellTakesOneChunkOfMemory(t *testing.T) {
	l, world := layoutOf[[2]region](t), new([2]region)
	for i := range 20_000 {
		world[i/10_000].Tiles[i/100%100][i%100] = 257
	}
	before, after := pack(t, l, *world, whole), l.NewRecord()
	world[1].Tiles[50][50]++
	must(t, l.Pack(after, state.RefTo(world), whole, before))
	var changed []int
	for i, data := range after.Blobs {
		if data != before.Blobs[i] {
			changed = append(changed, len(data))
		}
	}
	if !slices.Equal(changed, []int{4096}) {
		t.Fatalf("blobs of %v bytes changed", changed)
	}
}

func TestUnchangedMapCostsOneBit(t *testing.T) {
	l := layoutOf[[512][512]uint8](t)
	var w wire.Writer
	if l.WriteDelta(&w, pack(t, l, [512][512]uint8{{1}}, whole), pack(t, l, [512][512]uint8{{1}}, whole)); w.Len() != 1 {
		t.Fatalf("it costs %d bits", w.Len())
	}
}

func TestGapPastTheLastBlobIsMalformed(t *testing.T) {
	l := layoutOf[[512][512]uint8](t)
	for _, gaps := range [][]uint64{{64}, {63, 0}, {1 << 63}} {
		var w wire.Writer
		for _, gap := range gaps {
			w.Bool(true)
			w.Uint(gap)
			w.Wide(0)
			w.Bool(false)
		}
		r, got := wire.NewReader(append(w.Bytes(), 0)), l.NewRecord()
		if l.ReadDelta(&r, got, got, got); r.OK() {
			t.Errorf("the gaps %v were accepted", gaps)
		}
	}
}
