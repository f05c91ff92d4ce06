package state_test

import (
	"fmt"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// numbers has each width of integer, and each way to tag a fixed or a float.
type numbers struct {
	Plain    reals
	Halves   reals `net:"precision=0.5,position"`
	Fine     reals `net:"precision=0.003"`
	Angle    reals `net:"angle"`
	Wrapped  reals `net:"precision=0.01,angle"`
	Bounded  reals `net:"precision=0.01,angle,max=9"`
	Discrete reals `net:"precision=0.01,discrete"`
	Secret   reals `net:"precision=0.01,to=owner"`
	On       bool
	Narrow   pair[int8]
	Short    pair[uint16]
	Medium   pair[int32]
	Long     pair[uint64]
}

type reals struct {
	Num    fixed.Num
	Single float32
	Double float64
}

// drawNumbers favours ties, their neighbours, and the ends of each range.
func drawNumbers(r *rand.Rand) numbers {
	edges := []float64{0, math.NaN(), math.Inf(1), 1e300, 0x1p62, 0x1p61, 0x1p60, 0x1p51, 0x1p31, 0.25, 0.75, math.Pi}
	draw := func() reals {
		x := [...]float64{edges[r.IntN(len(edges))], float64(r.IntN(99)) / 4, r.Float64() * 9, float64(r.Uint64() >> r.IntN(64))}[r.IntN(4)]
		x = [...]float64{x, -x, math.Nextafter(x, 0), -math.Nextafter(x, 0)}[r.IntN(4)]
		return reals{fixed.Float(x), float32(x), x}
	}
	a, b := r.Uint64(), r.Uint64()
	return numbers{
		draw(), draw(), draw(), draw(), draw(), draw(), draw(), draw(), a&1 == 0,
		pair[int8]{int8(a), int8(b)}, pair[uint16]{uint16(a), uint16(b)}, pair[int32]{int32(a), int32(b)}, pair[uint64]{a, b},
	}
}

// hashResults sums up every way to pack, unpack and mix the values that draw gives.
func hashResults[T any](t *testing.T, draw func(*rand.Rand) T) uint64 {
	l, r, hash := layoutOf[T](t), rand.New(rand.NewPCG(1, 2)), fnv.New64a()
	for range 1500 {
		var samples [2]state.Sample
		for i := range samples {
			form := state.Form(r.IntN(4))
			samples[i] = state.Sample{Record: pack(t, l, draw(r), form), Form: form}
			fmt.Fprintln(hash, samples[i].Words, pack(t, l, unpack[T](t, l, samples[i].Record, form), whole).Words)
		}
		for _, how := range []mixer{blend, lead, extrapolate} {
			var got T
			share := [...]fixed.Num{0, fixed.One, fixed.Num(r.Uint32()), fixed.Num(r.Uint32()) * 3}[r.IntN(4)]
			must(t, how(l, state.RefTo(&got), samples[0], samples[1], share))
			fmt.Fprintln(hash, pack(t, l, got, whole).Words)
		}
	}
	return hash.Sum64()
}

func TestNumbersPackAndMixToTheSameBitsOnEveryMachine(t *testing.T) {
	if got, want := hashResults(t, drawNumbers), uint64(0xb722b5eec2170297); got != want {
		t.Errorf("results hash to %#x, want %#x", got, want)
	}
}

func TestRotationsPackAndMixToTheSameBitsOnEveryMachine(t *testing.T) {
	if got, want := hashResults(t, drawPose), uint64(0x28849b5e6cafa2f9); got != want {
		t.Errorf("results hash to %#x, want %#x", got, want)
	}
}
