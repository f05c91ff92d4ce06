package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/fixed"
)

func sum(products ...*big.Int) *big.Int {
	total := new(big.Int)
	for _, p := range products {
		total.Add(total, p)
	}
	return total
}

func minus(a, b fixed.Num) *big.Int { return new(big.Int).Neg(times(a, b)) }

func dot(v, w fixed.Vec3) *big.Int { return sum(times(v.X, w.X), times(v.Y, w.Y), times(v.Z, w.Z)) }

func forVectors(t *testing.T, check func(t rapid.TB, v, w fixed.Vec3)) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		check(t, fixed.Vec3{X: a, Y: b, Z: a}, fixed.Vec3{X: b, Y: a, Z: b})
		check(t, fixed.Vec3{X: a >> 7, Y: b / 3, Z: a}, fixed.Vec3{X: b + 1, Y: 3 - a, Z: ^b >> 9})
	})
}

func TestAddSubAndScaleActOnAllThreeCoordinates(t *testing.T) {
	got := fixed.V3(1, 2, 3).Add(fixed.V3(10, 20, 30)).Sub(fixed.V3(3, 40, 4)).Scale(fixed.Half)
	if want := "(4, -9, 14.5)"; got.String() != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestDotCrossAndLenInSpaceRoundOnlyTheirResult(t *testing.T) {
	forVectors(t, func(t rapid.TB, v, w fixed.Vec3) {
		if got, want := v.Dot(w), truncated(dot(v, w)); got != want {
			t.Fatalf("%v.Dot(%v) = %v, want %v", v, w, got, want)
		}
		want := fixed.Vec3{
			X: truncated(sum(times(v.Y, w.Z), minus(v.Z, w.Y))),
			Y: truncated(sum(times(v.Z, w.X), minus(v.X, w.Z))),
			Z: truncated(sum(times(v.X, w.Y), minus(v.Y, w.X))),
		}
		if got := v.Cross(w); got != want {
			t.Fatalf("%v.Cross(%v) = %v, want %v", v, w, got, want)
		}
		if got, want := v.Len(), saturated(new(big.Int).Sqrt(dot(v, v))); got != want {
			t.Fatalf("%v.Len() = %v, want %v", v, got, want)
		}
	})
}

// checkLength allows a step, and what float64 itself loses.
func checkLength(t rapid.TB, v, got []fixed.Num, length fixed.Num) {
	was, square := 0.0, new(big.Int)
	for i := range v {
		was, square = math.Hypot(was, float64(v[i])), sum(square, times(got[i], got[i]))
	}
	for i := range v {
		want := float64(v[i]) * float64(length) / max(was, 1)
		if math.Abs(float64(got[i])-want) > 1+float64(length)*1e-15 || square.Cmp(times(length, length)) > 0 {
			t.Fatalf("%v at length %v became %v", v, length, got)
		}
	}
}

func TestUnitAndLimitKeepADirectionInSpace(t *testing.T) {
	list := func(v fixed.Vec3) []fixed.Num { return []fixed.Num{v.X, v.Y, v.Z} }
	if got := (fixed.Vec3{Z: -1}).Unit(); got != fixed.V3(0, 0, -1) {
		t.Errorf("one step along -Z became %v", got)
	}
	forVectors(t, func(t rapid.TB, v, w fixed.Vec3) {
		checkLength(t, list(v), list(v.Unit()), fixed.One)
		for _, maxLen := range []fixed.Num{v.Len(), v.Len() / 3, w.X} {
			got, length := v.Limit(maxLen), max(maxLen, 0)
			if dot(v, v).Cmp(times(length, length)) > 0 {
				checkLength(t, list(v), list(got), length)
			} else if got != v {
				t.Fatalf("%v.Limit(%v) = %v, want it unchanged", v, maxLen, got)
			}
		}
	})
}

func TestNegDivAndLerpActOnEachCoordinate(t *testing.T) {
	flat := fixed.V(3, -6).Neg().Div(3*fixed.One).Lerp(fixed.V(3, 10), fixed.One/4)
	deep := fixed.V3(3, -6, 9).Neg().Div(3*fixed.One).Lerp(fixed.V3(3, 10, 17), fixed.One/4)
	if flat != fixed.V(0, 4) || deep != fixed.V3(0, 4, 2) {
		t.Errorf("got %v and %v", flat, deep)
	}
}

func TestWithinIsExactAtAnyDistance(t *testing.T) {
	squaredGap := func(a, b fixed.Num) *big.Int { return sum(times(a, a), times(b, b), minus(a, b), minus(a, b)) }
	forVectors(t, func(t rapid.TB, v, w fixed.Vec3) {
		flat := sum(squaredGap(v.X, w.X), squaredGap(v.Y, w.Y))
		deep := sum(flat, squaredGap(v.Z, w.Z))
		across, through := saturated(new(big.Int).Sqrt(flat)), saturated(new(big.Int).Sqrt(deep))
		for _, r := range []fixed.Num{across - 1, across, across + 1, through - 1, through, through + 1, -1, fixed.Max} {
			want := [2]bool{r >= 0 && flat.Cmp(times(r, r)) <= 0, r >= 0 && deep.Cmp(times(r, r)) <= 0}
			if got := [2]bool{fixed.Vec2{X: v.X, Y: v.Y}.Within(fixed.Vec2{X: w.X, Y: w.Y}, r), v.Within(w, r)}; got != want {
				t.Fatalf("%v within %v of %v, in the plane and in space: %v, want %v", v, r, w, got, want)
			}
		}
	})
}
