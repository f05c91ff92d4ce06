package fixed_test

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/fixed"
)

// The golden tests draw from edges too, so a new one changes their hashes.
var edges = []fixed.Num{
	0, 1, -1, 2, -2, fixed.Half, -fixed.Half, fixed.One - 1, fixed.One, -fixed.One, fixed.One + 1,
	fixed.Pi, -fixed.Pi, 46341 * fixed.One, 1 << 62, fixed.Max - 1, fixed.Max, fixed.Min, math.MinInt64,
}

// nums covers every magnitude evenly, and the edges.
var nums = rapid.OneOf(
	rapid.SampledFrom(edges),
	rapid.Custom(func(t *rapid.T) fixed.Num {
		scattered := rapid.Uint64().Draw(t, "bits") * 0x9E3779B97F4A7C15
		return fixed.Num(scattered) >> rapid.IntRange(0, 63).Draw(t, "shift")
	}),
)

func exact(a fixed.Num) *big.Int { return big.NewInt(int64(a)) }

func times(a, b fixed.Num) *big.Int { return new(big.Int).Mul(exact(a), exact(b)) }

func saturated(n *big.Int) fixed.Num {
	if n.CmpAbs(exact(fixed.Max)) > 0 {
		return fixed.Max * fixed.Num(n.Sign())
	}
	return fixed.Num(n.Int64())
}

// truncated turns an exact product into a Num.
func truncated(n *big.Int) fixed.Num { return saturated(n.Quo(n, exact(fixed.One))) }

// nearestSteps rounds r to a count of steps, with ties away from zero.
func nearestSteps(r *big.Rat) *big.Int {
	steps := new(big.Rat).Mul(r, big.NewRat(1<<32, 1))
	steps.Add(steps, big.NewRat(int64(r.Sign()), 2))
	return new(big.Int).Quo(steps.Num(), steps.Denom())
}

// forPairs checks every pair of edges, and then random pairs.
func forPairs(t *testing.T, check func(t rapid.TB, a, b fixed.Num)) {
	for _, a := range edges {
		for _, b := range edges {
			check(t, a, b)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 20 {
			check(t, nums.Draw(t, "a"), nums.Draw(t, "b"))
		}
	})
}

func TestMulTruncatesAndSaturates(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		if got, want := a.Mul(b), truncated(times(a, b)); got != want {
			t.Fatalf("%v × %v = %v, want %v", a, b, got, want)
		}
	})
}

func TestDivTruncatesAndSaturates(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		want := fixed.Max * fixed.Num(exact(a).Sign())
		if b != 0 {
			want = saturated(new(big.Int).Quo(times(a, fixed.One), exact(b)))
		}
		if got := a.Div(b); got != want {
			t.Fatalf("%v / %v = %v, want %v", a, b, got, want)
		}
	})
}

func TestRatioIsNearest(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		n, d := int(a), int(b)
		want := fixed.Max * fixed.Num(big.NewInt(int64(n)).Sign())
		if d != 0 {
			want = saturated(nearestSteps(big.NewRat(int64(n), int64(d))))
		}
		if got := fixed.Ratio(n, d); got != want {
			t.Fatalf("Ratio(%d, %d) = %v, want %v", n, d, got, want)
		}
	})
}

func TestSqrtRoundsDown(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		// A float guess goes wrong next to a perfect square.
		square := (b >> 16).Mul(b >> 16)
		for _, n := range []fixed.Num{a, square - 1, square, square + 1} {
			want := saturated(new(big.Int).Sqrt(times(max(n, 0), fixed.One)))
			if got := n.Sqrt(); got != want {
				t.Fatalf("Sqrt(%v) = %v, want %v", n, got, want)
			}
		}
	})
}

func TestFrictionStopsBothDirectionsTogether(t *testing.T) {
	friction := fixed.Ratio(99, 100)
	right, left := fixed.Int(1000), fixed.Int(-1000)
	for tick := range 3000 {
		if right, left = right.Mul(friction), left.Mul(friction); left != -right {
			t.Fatalf("tick %d: speeds are %v and %v", tick, right, left)
		}
	}
	if right != 0 {
		t.Errorf("still moving at %v", right)
	}
}

func TestFloatIsNearest(t *testing.T) {
	for f, want := range map[float64]fixed.Num{
		math.NaN(): 0, math.Inf(1): fixed.Max, math.Inf(-1): fixed.Min, 1 << 31: fixed.Max, -1 << 31: fixed.Min,
		0x1p-33: 1, -0x1p-33: -1, 0x1.fffffffffffffp-34: 0, math.Pi: fixed.Pi, 0.5: fixed.Half,
	} {
		if got := fixed.Float(f); got != want {
			t.Errorf("Float(%v) = %v, want %v", f, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		f := rapid.Float64Range(-1e10, 1e10).Draw(t, "f")
		if got, want := fixed.Float(f), saturated(nearestSteps(new(big.Rat).SetFloat64(f))); got != want {
			t.Fatalf("Float(%v) = %v, want %v", f, got, want)
		}
		a := nums.Draw(t, "a")
		if want, _ := big.NewRat(int64(a), 1<<32).Float64(); a.Float() != want {
			t.Fatalf("%v.Float() = %v, want %v", a, a.Float(), want)
		}
	})
}

func TestIntSaturates(t *testing.T) {
	for _, n := range []int{0, 1, -7, math.MaxInt32, -math.MaxInt32, math.MinInt32, math.MaxInt, math.MinInt} {
		if got, want := fixed.Int(n), saturated(times(fixed.Num(n), fixed.One)); got != want {
			t.Errorf("Int(%d) = %v, want %v", n, got, want)
		}
	}
}

func TestFloorRoundAndAbs(t *testing.T) {
	for _, c := range []struct {
		a            fixed.Num
		floor, round int
		abs          fixed.Num
	}{
		{0, 0, 0, 0},
		{-1, -1, 0, 1},
		{fixed.Half - 1, 0, 0, fixed.Half - 1},
		{fixed.Half, 0, 1, fixed.Half},
		{-fixed.Half, -1, -1, fixed.Half},
		{-3 * fixed.One, -3, -3, 3 * fixed.One},
		{fixed.Max, math.MaxInt32, math.MaxInt32, fixed.Max},
		{math.MinInt64, math.MinInt32, -math.MaxInt32, fixed.Max},
	} {
		if c.a.Floor() != c.floor || c.a.Round() != c.round || c.a.Abs() != c.abs {
			t.Errorf("Floor, Round, Abs = %d, %d, %v, want %+v", c.a.Floor(), c.a.Round(), c.a.Abs(), c)
		}
	}
}

func TestClamp(t *testing.T) {
	for _, c := range [][4]fixed.Num{{5, 1, 9, 5}, {0, 1, 9, 1}, {10, 1, 9, 9}, {5, 9, 1, 1}} {
		if got := c[0].Clamp(c[1], c[2]); got != c[3] {
			t.Errorf("%d.Clamp(%d, %d) = %d, want %d", c[0], c[1], c[2], got, c[3])
		}
	}
}

func TestStringIsTheShortestDecimalThatIdentifies(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		for _, n := range []fixed.Num{a, fixed.Ratio(int(b%100000), 1000)} {
			identifies := func(text string) bool {
				r, ok := new(big.Rat).SetString(text)
				return ok && nearestSteps(r).Cmp(exact(n)) == 0
			}
			text := n.String()
			if !identifies(text) {
				t.Fatalf("%d steps print as %s, which is another number", n, text)
			}
			if _, digits, ok := strings.Cut(text, "."); ok {
				if shorter := big.NewRat(int64(n), 1<<32).FloatString(len(digits) - 1); identifies(shorter) {
					t.Fatalf("%d steps print as %s, but %s would do", n, text, shorter)
				}
			}
		}
	})
}

func TestLerpRoundsOnlyItsResult(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		for _, share := range []fixed.Num{0, fixed.One, a, b & (fixed.One - 1)} {
			limited := min(max(share, 0), fixed.One)
			want := truncated(sum(times(a, fixed.One), times(b, limited), minus(a, limited)))
			if got := a.Lerp(b, share); got != want {
				t.Fatalf("%v.Lerp(%v, %v) = %v, want %v", a, b, share, got, want)
			}
		}
	})
}
