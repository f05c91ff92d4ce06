package state_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
	"pgregory.net/rapid"
)

// realFirst keeps its real part before the others, as some libraries do.
type realFirst struct {
	W float64
	V [3]float64
}

// pose holds one rotation in several ways.
type pose struct {
	Num    fixed.Quat    `net:"rotation,precision=0.001"`
	Bones  [2][4]float32 `net:"rotation,precision=0.000001"`
	Nested realFirst     `net:"rotation,precision=0.01"`
	Exact  [4]float32    `net:"rotation"`
	Still  fixed.Quat    `net:"rotation,precision=0.1,discrete"`
	Secret fixed.Quat    `net:"rotation,precision=0.001,to=owner"`
}

const still, hidden = 5, 6

var poseSteps = [...]float64{0.001, 1e-6, 1e-6, 0.01, 0, 0.1, 0.001}

type quat [4]float64

func poseOf(q quat) pose {
	num := fixed.Quat{X: fixed.Float(q[0]), Y: fixed.Float(q[1]), Z: fixed.Float(q[2]), W: fixed.Float(q[3])}
	single := [4]float32{float32(q[0]), float32(q[1]), float32(q[2]), float32(q[3])}
	return pose{num, [2][4]float32{single, single}, realFirst{q[3], [3]float64(q[:3])}, single, num, num}
}

func (p pose) all() []quat {
	num := func(q fixed.Quat) quat { return quat{q.X.Float(), q.Y.Float(), q.Z.Float(), q.W.Float()} }
	single := func(q [4]float32) quat { return quat{float64(q[0]), float64(q[1]), float64(q[2]), float64(q[3])} }
	v := p.Nested.V
	return []quat{num(p.Num), single(p.Bones[0]), single(p.Bones[1]), {v[0], v[1], v[2], p.Nested.W}, single(p.Exact), num(p.Still), num(p.Secret)}
}

func (q quat) length() float64 {
	return math.Sqrt(float64(q[0]*q[0]) + float64(q[1]*q[1]) + float64(q[2]*q[2]) + float64(q[3]*q[3]))
}

func (q quat) times(k float64) quat { return quat{q[0] * k, q[1] * k, q[2] * k, q[3] * k} }

func (q quat) isUnit() bool { return math.Abs(q.length()-1) < 5e-7 }

// angleTo is the shorter turn between two rotations, in radians.
func (q quat) angleTo(r quat) float64 {
	var sum, difference quat
	for i := range q {
		sum[i], difference[i] = q[i]+r[i], q[i]-r[i]
	}
	return 4 * math.Asin(min(sum.length(), difference.length())/2)
}

// drawQuat favours rotations whose largest numbers tie, or nearly.
func drawQuat(r *rand.Rand) (q quat) {
	noise := [...]float64{0, 1e-6, 1e-3, 0.02, 9}[r.IntN(5)]
	for q.length() == 0 {
		for i := range q {
			q[i] = float64(r.IntN(3)-1) + float64(noise*(float64(r.Float64())-0.5))
		}
	}
	return q.times(1 / q.length())
}

func drawPose(r *rand.Rand) pose { return poseOf(drawQuat(r)) }

func forSeeds(t *testing.T, check func(*rapid.T, *rand.Rand)) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for range 30 {
			check(t, r)
		}
	})
}

func TestCoarseRotationIsUnitCloseAndStable(t *testing.T) {
	l := layoutOf[pose](t)
	forSeeds(t, func(t *rapid.T, r *rand.Rand) {
		q := drawQuat(r)
		sent := poseOf(q.times([...]float64{1, -1, 300}[r.IntN(3)]))
		first, second := l.NewRecord(), l.NewRecord()
		if got := unpack[pose](t, l, pack(t, l, sent, whole), whole); got != sent {
			t.Fatalf("an exact record gave %v, want %v", got, sent)
		}
		var got pose
		l.PackInput(first, state.RefTo(&sent))
		l.UnpackInput(state.RefTo(&got), first)
		for i, g := range got.all()[:hidden] {
			if !g.isUnit() || g.angleTo(q) > 5*poseSteps[i]+5e-7 {
				t.Fatalf("rotation %d: %v became %v, %v away", i, q, g, g.angleTo(q))
			}
		}
		if l.PackInput(second, state.RefTo(&got)); !second.Equal(first) || got.Secret != (fixed.Quat{}) {
			t.Fatalf("%v packed to %v, and then to %v", q, first.Words, second.Words)
		}
	})
}

func TestCoarseRotationIsAPlaceAndTheSmallestThree(t *testing.T) {
	l := layoutOf[facing](t)
	if got, want := pack(t, l, facing{poseOf(quat{0.2, -0.8, -0.4, 0.4}).Num}, state.Coarse).Words, []int64{2, -200, 400, -400}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRotationsWithoutADirectionTravelAsZero(t *testing.T) {
	l := layoutOf[pose](t)
	for _, q := range []quat{{}, {math.NaN(), 0, 0, 1}, {0, math.Inf(-1), 0, 0}} {
		sent, got := pose{Bones: poseOf(q).Bones, Nested: poseOf(q).Nested}, poseOf(quat{3: 1})
		r := pack(t, l, sent, state.Coarse)
		if must(t, l.Unpack(state.RefTo(&got), r, state.Coarse)); !r.Equal(l.Zero()) || got != (pose{}) {
			t.Errorf("%v packed to %v and came back as %v", q, r.Words, got)
		}
	}
	for _, size := range []float64{1e300, 5e-324} {
		if got := unpack[pose](t, l, pack(t, l, pose{Nested: realFirst{W: size}}, state.Coarse), state.Coarse); got.Nested != (realFirst{W: 1}) {
			t.Errorf("a length of %v came back as %v", size, got.Nested)
		}
	}
}

func TestAnyWordsFromAClientGiveAUnitRotationOrZero(t *testing.T) {
	l := layoutOf[pose](t)
	forSeeds(t, func(t *rapid.T, r *rand.Rand) {
		record := l.NewRecord()
		for i := range record.Words {
			record.Words[i] = [...]int64{r.Int64N(7) - 1, int64(r.Uint64()) >> r.IntN(64), math.MinInt64, 0x7f800000, 0x7fc00000}[r.IntN(9)%5]
		}
		var got pose
		must(t, l.Accept(state.RefTo(&got), record))
		must(t, l.Validate(state.RefTo(&got)))
		for i, g := range got.all() {
			if !g.isUnit() && g != (quat{}) {
				t.Fatalf("rotation %d is %v, from %v", i, g, record.Words)
			}
		}
	})
}

func TestRotationsBlendTheShortWayAtUnitLength(t *testing.T) {
	l := layoutOf[pose](t)
	forSeeds(t, func(t *rapid.T, r *rand.Rand) {
		a := state.Sample{Record: pack(t, l, drawPose(r), state.Coarse)}
		form := state.Form(r.IntN(2)) | state.Owned
		b := state.Sample{Record: pack(t, l, drawPose(r), form), Form: form}
		from, to := unpack[pose](t, l, a.Record, a.Form), unpack[pose](t, l, b.Record, b.Form)
		share := fixed.Num(r.Uint32())
		var blended, led, beyond pose
		must(t, l.Blend(state.RefTo(&blended), a, b, share))
		must(t, l.Lead(state.RefTo(&led), a, b, share))
		must(t, l.Extrapolate(state.RefTo(&beyond), a, b, fixed.One+share))
		for i, g := range blended.all()[:still] {
			x, y := from.all()[i], to.all()[i]
			way, gone := x.angleTo(y), x.angleTo(g)
			if !g.isUnit() || gone+g.angleTo(y) > way+2e-6 || math.Abs(gone-way*share.Float()) > 0.05*way+2e-6 || led.all()[i] != g {
				t.Fatalf("rotation %d: %v of the way from %v to %v is %v", i, share, x, y, g)
			}
		}
		if blended.Still != from.Still || blended.Secret != (fixed.Quat{}) || led.Still != to.Still || led.Secret != to.Secret || beyond != to {
			t.Fatalf("from %v to %v gave %v, %v and %v", from, to, blended, led, beyond)
		}
	})
}

func TestRotationDoesNotBlendWithZero(t *testing.T) {
	l, got := layoutOf[pose](t), poseOf(quat{1})
	must(t, l.Blend(state.RefTo(&got), state.Sample{Record: l.Zero()}, state.Sample{Record: pack(t, l, got, state.Coarse)}, fixed.Half))
	if got != (pose{}) {
		t.Fatalf("got %v", got)
	}
}

func TestOffsetHoldsARotationThroughCorrectionsAndFadesTheShortWay(t *testing.T) {
	l := layoutOf[pose](t)
	forSeeds(t, func(t *rapid.T, r *rand.Rand) {
		shown, between, now := drawQuat(r), drawPose(r), drawQuat(r)
		offset := l.NewOffset()
		l.Absorb(offset, pack(t, l, poseOf(shown), whole), pack(t, l, between, whole))
		l.Absorb(offset, pack(t, l, between, whole), pack(t, l, poseOf(now), whole))
		way := shown.angleTo(now)
		for _, weight := range []float64{1, r.Float64(), 0} {
			got := poseOf(now.times(-1))
			l.Shift(state.RefTo(&got), offset, weight)
			for i, g := range got.all()[:still] {
				if left := g.angleTo(now); !g.isUnit() || left+g.angleTo(shown) > way+2e-6 && way < 3.14 || math.Abs(left-way*weight) > 0.1*way+2e-6 {
					t.Fatalf("rotation %d: at weight %v, %v corrected to %v shows as %v", i, weight, shown, now, g)
				}
			}
			if got.Still != poseOf(now.times(-1)).Still {
				t.Fatal("a discrete rotation was smoothed")
			}
		}
	})
}

func TestRotationsIgnoreTrailingWordsAndAllocateNothing(t *testing.T) {
	l, offset := layoutOf[pose](t), layoutOf[pose](t).NewOffset()
	v, shown := poseOf(quat{0.6, 0.8}), new(pose)
	long := state.Record{Words: append(l.NewRecord().Words, 77)}
	other := state.Record{Words: append(pack(t, l, poseOf(quat{1}), state.Coarse).Words, 88)}
	var w wire.Writer
	if n := testing.AllocsPerRun(10, func() {
		must(t, l.Pack(long, state.RefTo(&v), state.Coarse, long))
		w.Reset()
		l.WriteDelta(&w, long, other)
		r := wire.NewReader(w.Bytes())
		l.ReadDelta(&r, long, other, long)
		must(t, l.Unpack(state.RefTo(shown), long, state.Coarse))
		must(t, l.Blend(state.RefTo(shown), state.Sample{Record: long}, state.Sample{Record: other}, fixed.Half))
		l.Absorb(offset, long, other)
		l.Shift(state.RefTo(shown), offset, 0.5)
	}); n != 0 || long.Words[len(offset)] != 77 {
		t.Fatalf("%v allocations, and the words %v", n, long.Words)
	}
}

func TestRotationTakesOnlyThePrecisionOfWhatEnclosesIt(t *testing.T) {
	type row struct {
		Body struct {
			X     float32
			Bones [2][4]float32 `net:"rotation"`
		} `net:"precision=0.01,position,min=5"`
	}
	l := layoutOf[row](t)
	bone := []state.Trait{{false, 1}, {true, 2}, {true, 3}, {true, 4}}
	if want := slices.Concat([]state.Trait{{true, 0}}, bone, bone); !slices.Equal(l.Traits(), want) || l.Axes() != 1 {
		t.Errorf("got %d axes and the traits %v, want 1 and %v", l.Axes(), l.Traits(), want)
	}
	must(t, l.Validate(state.RefTo(&row{struct {
		X     float32
		Bones [2][4]float32 `net:"rotation"`
	}{X: 5}})))
}

func TestRotationIsPartOfTheSchema(t *testing.T) {
	type plain struct {
		Q fixed.Quat `net:"precision=0.001"`
	}
	if planOf[plain](t).Schema == planOf[facing](t).Schema {
		t.Fatal("the schemas are equal")
	}
}

func TestMisusedRotationNamesTheFieldAndTheRemedy(t *testing.T) {
	type partlySecret struct {
		V [3]float32
		W float32 `net:"to=host"`
	}
	for _, c := range []struct {
		err           error
		field, remedy string
	}{
		{stateError[struct {
			F fixed.Vec3 `net:"rotation"`
		}](), "State.F", "exactly four"},
		{stateError[struct {
			F [8]float32 `net:"rotation"`
		}](), "State.F", "exactly four"},
		{stateError[struct {
			F [4]int16 `net:"rotation"`
		}](), "State.F", "exactly four"},
		{stateError[struct {
			F fixed.Quat `net:"rotation,angle"`
		}](), "State.F", "angle means nothing for a rotation; remove it"},
		{stateError[struct {
			F fixed.Quat `net:"rotation,max=1"`
		}](), "State.F", "max means nothing for a rotation; remove it"},
		{stateError[struct {
			F fixed.Quat `net:"rotation,precision=0.5"`
		}](), "State.F", "such as 0.001"},
		{stateError[struct {
			F partlySecret `net:"rotation"`
		}](), "State.F.W", "tag only the field"},
		{stateError[struct {
			F []fixed.Quat `net:"rotation,max=2"`
		}](), "State.F", "smaller arrays"},
		{stateError[struct {
			F []facing `net:"max=2"`
		}](), "State.F[].Q", "smaller arrays"},
		{stateError[struct {
			F [65]fixed.Quat `net:"rotation"`
		}](), "State.F", "smaller arrays"},
		{stateError[struct{ F [65]facing }](), "State.F.Q", "smaller arrays"},
	} {
		wantError(t, c.err, c.field+": ", c.remedy)
	}
}
