package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/fixed"
)

func lenSquared(v fixed.Vec2) *big.Int {
	return new(big.Int).Add(times(v.X, v.X), times(v.Y, v.Y))
}

func TestAddSubAndScaleActOnEachCoordinate(t *testing.T) {
	got := fixed.V(1, 2).Add(fixed.V(10, 20)).Sub(fixed.V(3, 40)).Scale(fixed.Half)
	if want := fixed.V(4, -9); got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDotAndCrossRoundOnlyTheSum(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		v := fixed.Vec2{X: a, Y: b}
		for _, w := range []fixed.Vec2{v, {X: b, Y: -a}, {X: b + 1, Y: 3 - a}, {X: a >> 20, Y: ^b >> 9}} {
			if got, want := v.Dot(w), truncated(new(big.Int).Add(times(a, w.X), times(b, w.Y))); got != want {
				t.Fatalf("%v.Dot(%v) = %v, want %v", v, w, got, want)
			}
			if got, want := v.Cross(w), truncated(new(big.Int).Sub(times(a, w.Y), times(b, w.X))); got != want {
				t.Fatalf("%v.Cross(%v) = %v, want %v", v, w, got, want)
			}
		}
	})
}

func TestLenRoundsDownAtEveryMagnitude(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		v := fixed.Vec2{X: a, Y: b}
		if got, want := v.Len(), saturated(new(big.Int).Sqrt(lenSquared(v))); got != want {
			t.Fatalf("%v.Len() = %v, want %v", v, got, want)
		}
	})
}

func checkResized(t rapid.TB, v, got fixed.Vec2, length fixed.Num) {
	if lenSquared(got).Cmp(times(length, length)) > 0 {
		t.Fatalf("%v became %v, which is longer than %v", v, got, length)
	}
	scale := float64(length) / math.Hypot(float64(v.X), float64(v.Y))
	slack := 1 + float64(length)*1e-15
	if math.Abs(float64(got.X)-float64(v.X)*scale) > slack || math.Abs(float64(got.Y)-float64(v.Y)*scale) > slack {
		t.Fatalf("%v at length %v became %v", v, length, got)
	}
}

func TestUnitKeepsTheDirectionOfAnyVector(t *testing.T) {
	for v, want := range map[fixed.Vec2]fixed.Vec2{{}: {}, {X: 1}: fixed.V(1, 0), {Y: fixed.Min}: fixed.V(0, -1)} {
		if got := v.Unit(); got != want {
			t.Errorf("%v.Unit() = %v, want %v", v, got, want)
		}
	}
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		if v := (fixed.Vec2{X: a, Y: b}); v != (fixed.Vec2{}) {
			checkResized(t, v, v.Unit(), fixed.One)
		}
	})
}

func TestLimitShortensOnlyWhatIsTooLong(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		v := fixed.Vec2{X: a, Y: b}
		for _, maxLen := range append([]fixed.Num{v.Len(), v.Len() / 3}, edges...) {
			got, length := v.Limit(maxLen), max(maxLen, 0)
			if lenSquared(v).Cmp(times(length, length)) > 0 {
				checkResized(t, v, got, length)
			} else if got != v {
				t.Fatalf("%v.Limit(%v) = %v, want it unchanged", v, maxLen, got)
			}
		}
	})
}

func TestQuarterTurnsOfAVectorAreExact(t *testing.T) {
	if got := fixed.V(3, 1).Perp(); got != fixed.V(-1, 3) {
		t.Errorf("(3, 1) turned to %v", got)
	}
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		v := fixed.Vec2{X: max(a, fixed.Min), Y: max(b, fixed.Min)}
		for quarter, want := range []fixed.Vec2{v, v.Perp(), v.Neg(), v.Perp().Neg()} {
			if got := v.Rotate(fixed.Num(quarter) * fixed.Pi / 2); got != want {
				t.Fatalf("%v after %d quarter turns is %v, want %v", v, quarter, got, want)
			}
		}
	})
}
