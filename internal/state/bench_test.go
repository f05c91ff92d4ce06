package state_test

import (
	"math/rand/v2"
	"testing"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

type mover[N any] struct {
	Pos, Vel [3]N `net:"precision=0.01"`
	Yaw      N    `net:"precision=0.01,angle"`
	Health   uint8
}

type facing struct {
	Q fixed.Quat `net:"rotation,precision=0.001"`
}

func drawMover[N any](number func(float64) N) func(*rand.Rand) mover[N] {
	return func(r *rand.Rand) (m mover[N]) {
		for i := range 3 {
			m.Pos[i], m.Vel[i] = number(r.NormFloat64()*100), number(r.NormFloat64())
		}
		m.Yaw, m.Health = number(r.Float64()*3-1.5), uint8(r.Uint32())
		return m
	}
}

func BenchmarkWords(b *testing.B) {
	benchmarkWords(b, "fixed", drawMover(fixed.Float))
	benchmarkWords(b, "float32", drawMover(func(x float64) float32 { return float32(x) }))
	benchmarkWords(b, "rotation", func(r *rand.Rand) facing { return facing{drawPose(r).Num} })
}

func benchmarkWords[T any](b *testing.B, name string, draw func(*rand.Rand) T) {
	const count = 4096
	l, r, rows, shown := layoutOf[T](b), rand.New(rand.NewPCG(1, 2)), make([]T, count), new(T)
	records := l.NewRecords(count + 1)
	for i := range rows {
		rows[i] = draw(r)
		records.At(i).Set(pack(b, l, rows[i], state.Coarse))
	}
	run := func(verb string, row func(i int) error) {
		b.Run(name+"/"+verb, func(b *testing.B) {
			for b.Loop() {
				for i := range count {
					if err := row(i); err != nil {
						b.Fatal(err)
					}
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(count*len(l.Traits())), "ns/word")
		})
	}
	run("Pack", func(i int) error { return l.Pack(records.At(i), state.RefTo(&rows[i]), state.Coarse, l.Zero()) })
	run("Unpack", func(i int) error { return l.Unpack(state.RefTo(shown), records.At(i), state.Coarse) })
	run("Blend", func(i int) error {
		return l.Blend(state.RefTo(shown), state.Sample{Record: records.At(i)}, state.Sample{Record: records.At(i + 1)}, fixed.One/3)
	})
}

func BenchmarkOneChangedCell(b *testing.B) {
	array := new([512][512]uint8)
	benchmarkCell(b, "array", array, func(i int) *uint8 { return &array[i/512][i%512] })
	type sliced struct {
		Cells []uint8 `net:"max=262144"`
	}
	slice := &sliced{make([]uint8, 512*512)}
	benchmarkCell(b, "slice", slice, func(i int) *uint8 { return &slice.Cells[i] })
}

func benchmarkCell[T any](b *testing.B, name string, world *T, cell func(int) *uint8) {
	for i := range 512 * 512 {
		*cell(i) = 1
	}
	l := layoutOf[T](b)
	before, after, got := pack(b, l, *world, whole), l.NewRecord(), l.NewRecord()
	*cell(200_000) = 2
	must(b, l.Pack(after, state.RefTo(world), whole, before))
	data := delta(l, after, before)
	var w wire.Writer
	run := func(verb string, step func()) {
		b.Run(name+"/"+verb, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
			b.ReportMetric(float64(len(data)), "wire-bytes")
		})
	}
	run("Pack", func() { must(b, l.Pack(got, state.RefTo(world), whole, before)) })
	run("Write", func() { w.Reset(); l.WriteDelta(&w, after, before) })
	run("Read", func() { r := wire.NewReader(data); l.ReadDelta(&r, got, before, before) })
}

func BenchmarkFrames(b *testing.B) {
	base := playedRealm(b, 10_000, 0)
	moved, into := base.copy(b), base.copy(b)
	for _, u := range moved.s.Units.All() {
		u.Pos.X += fixed.Half
	}
	still, checkpoint := base.copy(b), base.write(b, nil)
	var out wire.Writer
	for name, do := range map[string]func() error{
		"same":       func() error { state.Same(still.World, base.World); return nil },
		"checkpoint": func() error { return base.WriteState(&out, nil) },
		"patch":      func() error { return moved.WriteState(&out, base.World) },
		"load":       func() error { return into.read(checkpoint) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				out.Reset()
				must(b, do())
			}
			b.ReportMetric(float64(len(out.Bytes())), "bytes")
		})
	}
}
