package fixed_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/fixed"
)

func drawVec3(t *rapid.T) fixed.Vec3 {
	coordinate := rapid.Float64Range(-1e6, 1e6)
	return fixed.Vec3{X: fixed.Float(coordinate.Draw(t, "x")), Y: fixed.Float(coordinate.Draw(t, "y")), Z: fixed.Float(coordinate.Draw(t, "z"))}
}

func drawQuat(t *rapid.T) fixed.Quat {
	return fixed.AxisAngle(drawVec3(t), fixed.Float(rapid.Float64Range(-7, 7).Draw(t, "angle")))
}

func TestQuatMulRoundsOnlyEachSum(t *testing.T) {
	forVectors(t, func(t rapid.TB, v, w fixed.Vec3) {
		q, r := fixed.Quat{X: v.X, Y: v.Y, Z: v.Z, W: w.Y}, fixed.Quat{X: w.X, Y: w.Y, Z: w.Z, W: v.Y}
		want := fixed.Quat{
			X: truncated(sum(times(q.W, r.X), times(q.X, r.W), times(q.Y, r.Z), minus(q.Z, r.Y))),
			Y: truncated(sum(times(q.W, r.Y), minus(q.X, r.Z), times(q.Y, r.W), times(q.Z, r.X))),
			Z: truncated(sum(times(q.W, r.Z), times(q.X, r.Y), minus(q.Y, r.X), times(q.Z, r.W))),
			W: truncated(sum(times(q.W, r.W), minus(q.X, r.X), minus(q.Y, r.Y), minus(q.Z, r.Z))),
		}
		if got := q.Mul(r); got != want {
			t.Fatalf("%v.Mul(%v) = %v, want %v", q, r, got, want)
		}
		u := q.Unit()
		checkLength(t, []fixed.Num{q.X, q.Y, q.Z, q.W}, []fixed.Num{u.X, u.Y, u.Z, u.W}, fixed.One)
	})
}

func TestRotateAgreesWithRodriguesFormula(t *testing.T) {
	floats := func(v fixed.Vec3) [3]float64 { return [3]float64{v.X.Float(), v.Y.Float(), v.Z.Float()} }
	rapid.Check(t, func(t *rapid.T) {
		axis, v, angle := drawVec3(t), drawVec3(t), fixed.Float(rapid.Float64Range(-7, 7).Draw(t, "angle"))
		k, p, got := floats(axis), floats(v), floats(fixed.AxisAngle(axis, angle).Rotate(v))
		length := math.Hypot(math.Hypot(k[0], k[1]), k[2])
		sin, cos := math.Sincos(angle.Float())
		if length == 0 {
			length, sin, cos = 1, 0, 1
		}
		along := (k[0]*p[0] + k[1]*p[1] + k[2]*p[2]) / length
		for i := range 3 {
			across := k[(i+1)%3]*p[(i+2)%3] - k[(i+2)%3]*p[(i+1)%3]
			want := p[i]*cos + (across*sin+k[i]*along*(1-cos))/length
			if math.Abs(got[i]-want) > 1e-8*v.Len().Float()+0x1p-32 {
				t.Fatalf("coordinate %d is %v, want %v", i, got[i], want)
			}
		}
	})
}

func TestMulTurnsByItsArgumentFirstAndConjugateUndoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		q, r, v := drawQuat(t), drawQuat(t), drawVec3(t).Unit()
		for _, miss := range []fixed.Vec3{q.Mul(r).Rotate(v).Sub(q.Rotate(r.Rotate(v))), q.Conjugate().Rotate(q.Rotate(v)).Sub(v)} {
			if miss.Len().Float() > 3e-8 {
				t.Fatalf("off by %v", miss)
			}
		}
	})
}

func TestZeroQuatTurnsNothing(t *testing.T) {
	if v := (fixed.Vec3{X: fixed.Max, Y: 1, Z: fixed.Min}); (fixed.Quat{}).Rotate(v) != v {
		t.Errorf("%v moved", v)
	}
}

func TestNlerpTakesTheShorterTurnAtNearlyEvenPace(t *testing.T) {
	up, degree := fixed.V3(0, 0, 1), math.Pi/180
	for _, c := range []struct{ to, shorter, slack float64 }{{90, 90, 1}, {270, -90, 1}, {179.9, 179.9, 8.2}} {
		for i := -1; i <= 21; i++ {
			share := fixed.Ratio(i, 20)
			v := fixed.Quat{W: fixed.One}.Nlerp(fixed.AxisAngle(up, fixed.Float(c.to*degree)), share).Rotate(fixed.V3(1, 0, 0))
			got, want := fixed.Atan2(v.Y, v.X).Float()/degree, c.shorter*share.Clamp(0, fixed.One).Float()
			if math.Abs(got-want) > c.slack || math.Abs(v.Len().Float()-1) > 1e-8 {
				t.Errorf("%v of the way to %v° gives %v at %v°, want %v°", share, c.to, v, got, want)
			}
		}
	}
}

func TestFromToTurnsOppositeAxesAround(t *testing.T) {
	for _, v := range []fixed.Vec3{{X: fixed.One}, {Y: fixed.One}, {Z: -fixed.One}} {
		if got := fixed.FromTo(v, v.Neg()).Rotate(v); got != v.Neg() {
			t.Errorf("%v turned to %v", v, got)
		}
		if got := fixed.FromTo(v, v.Scale(fixed.Pi)); got != (fixed.Quat{W: fixed.One}) {
			t.Errorf("%v to itself is the rotation %v", v, got)
		}
	}
}

func TestTurningAtALimitedRateArrivesExactly(t *testing.T) {
	goal, rate := fixed.AxisAngle(fixed.V3(1, 2, 3), fixed.Float(2.05)), fixed.Ratio(1, 10)
	var facing fixed.Quat // as in a new row
	for tick := range 25 {
		if arrived := facing == goal; arrived != (tick >= 21) {
			t.Fatalf("on tick %d it faces %v, and the goal is %v", tick, facing, goal)
		}
		facing = facing.Slerp(goal, rate.Div(facing.AngleTo(goal)))
	}
}
