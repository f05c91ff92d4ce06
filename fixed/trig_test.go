package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/fixed"
)

func stepsOff(got fixed.Num, want float64) float64 {
	return math.Abs(float64(got) - want*(1<<32))
}

func TestSinAndCosAreWithinOneStep(t *testing.T) {
	for a := -fixed.Pi; a <= fixed.Pi; a += 100_003 {
		sin, cos := math.Sincos(a.Float())
		if stepsOff(a.Sin(), sin) > 1 || stepsOff(a.Cos(), cos) > 1 {
			t.Fatalf("Sin and Cos of %v = %v and %v, want %v and %v", a, a.Sin(), a.Cos(), sin, cos)
		}
	}
}

func TestQuarterTurnsAreExact(t *testing.T) {
	axes := []fixed.Vec2{fixed.V(1, 0), fixed.V(0, 1), fixed.V(-1, 0), fixed.V(0, -1)}
	for quarter := -12; quarter <= 12; quarter++ {
		if got, want := fixed.Dir(fixed.Num(quarter)*fixed.Pi/2), axes[quarter&3]; got != want {
			t.Errorf("%d quarter turns point to %v, want %v", quarter, got, want)
		}
	}
	for i, want := range []fixed.Num{0, fixed.Pi / 2, fixed.Pi, -fixed.Pi / 2} {
		if got := axes[i].Angle(); got != want {
			t.Errorf("%v.Angle() = %v, want %v", axes[i], got, want)
		}
	}
}

func TestWrappingRemovesWholeTurns(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, _ fixed.Num) {
		wrapped := fixed.WrapAngle(a)
		removed := new(big.Int).Sub(exact(a), exact(wrapped))
		if wrapped.Abs() > fixed.Pi || removed.Rem(removed, exact(2*fixed.Pi)).Sign() != 0 {
			t.Fatalf("WrapAngle(%v) = %v", a, wrapped)
		}
		if fixed.Dir(a) != fixed.Dir(wrapped) {
			t.Fatalf("Dir(%v) = %v, but %v once wrapped", a, fixed.Dir(a), fixed.Dir(wrapped))
		}
	})
}

func TestMirroredAnglesGiveMirroredDirections(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, _ fixed.Num) {
		a = fixed.WrapAngle(a)
		v := fixed.Dir(a)
		if fixed.Dir(-a) != (fixed.Vec2{X: v.X, Y: -v.Y}) || fixed.Dir(fixed.Pi-a) != (fixed.Vec2{X: -v.X, Y: v.Y}) {
			t.Fatalf("Dir(%v) = %v, but its mirrors are %v and %v", a, v, fixed.Dir(-a), fixed.Dir(fixed.Pi-a))
		}
	})
}

func TestAtan2IsWithinOneStep(t *testing.T) {
	check := func(t rapid.TB, y, x fixed.Num) {
		if got, want := fixed.Atan2(y, x), math.Atan2(float64(y), float64(x)); stepsOff(got, want) > 1 {
			t.Fatalf("Atan2(%v, %v) = %v, want %v", y, x, got, want)
		}
	}
	forPairs(t, check)
	for a := -fixed.Pi; a <= fixed.Pi; a += 100_003 {
		check(t, a.Sin(), a.Cos())
	}
}

func TestTanAndTheInversesAtTheirEdges(t *testing.T) {
	const one, pi, lowest = fixed.One, fixed.Pi, fixed.Num(math.MinInt64)
	for name, c := range map[string][2]fixed.Num{
		"tan 0": {fixed.Num(0).Tan(), 0}, "tan π": {pi.Tan(), 0}, "tan π/4": {(pi / 4).Tan(), one},
		"tan π/2": {(pi / 2).Tan(), fixed.Max}, "tan -π/2": {(-pi / 2).Tan(), fixed.Min},
		"asin 0": {fixed.Num(0).Asin(), 0}, "asin 1": {one.Asin(), pi / 2}, "asin lowest": {lowest.Asin(), -pi / 2},
		"acos 0": {fixed.Num(0).Acos(), pi / 2}, "acos -1": {(-one).Acos(), pi}, "acos past 1": {(one + 1).Acos(), 0},
		"atan 1": {one.Atan(), pi / 4}, "atan2 0 0": {fixed.Atan2(0, 0), 0},
	} {
		if c[0] != c[1] {
			t.Errorf("%s = %v, want %v", name, c[0], c[1])
		}
	}
}

func TestTanRepeatsEachHalfTurnAndOddFunctionsAreOdd(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, _ fixed.Num) {
		a /= 2
		if a.Tan() != (a+fixed.Pi).Tan() || (-a).Tan() != -a.Tan() || (-a).Asin() != -a.Asin() || (-a).Atan() != -a.Atan() {
			t.Fatalf("the symmetry breaks at %v", a)
		}
	})
}

func TestSinDriftsByUnderAStepForEachTurn(t *testing.T) {
	for seed := range uint64(200) {
		a := newSource(seed).within(20 * fixed.Pi)
		sin, cos := value(a).sinCos()
		if miss := max(off(a.Sin(), sin), off(a.Cos(), cos)); miss > 1+a.Abs().Div(2*fixed.Pi).Float() {
			t.Errorf("seed %d: Dir(%v) is %v steps off", seed, a, miss)
		}
	}
}

func TestAnglesOfMirroredPointsAreAtMostAStepApart(t *testing.T) {
	var worst fixed.Num
	for seed := range uint64(2000) {
		v := newSource(seed).vec2()
		if x, y := v.X.Abs(), v.Y.Abs(); x != 0 || y != 0 {
			worst = max(worst, (fixed.Pi - fixed.Atan2(y, x) - fixed.Atan2(y, -x)).Abs())
		}
	}
	if worst != 1 {
		t.Errorf("they are up to %d steps apart", worst)
	}
}
