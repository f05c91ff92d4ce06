package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/fixed"
)

func TestRoundingToIntegers(t *testing.T) {
	one := exact(fixed.One)
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		for _, n := range []fixed.Num{a, b &^ (fixed.Half - 1)} {
			away := sum(exact(n), times(fixed.Half, fixed.Num(exact(n).Sign())))
			want := [4]int64{
				new(big.Int).Div(exact(n), one).Int64(),
				min(-new(big.Int).Div(minus(n, 1), one).Int64(), math.MaxInt32),
				new(big.Int).Quo(exact(n), one).Int64(),
				min(max(away.Quo(away, one).Int64(), -math.MaxInt32), math.MaxInt32),
			}
			if got := [4]int64{int64(n.Floor()), int64(n.Ceil()), int64(n.Trunc()), int64(n.Round())}; got != want {
				t.Fatalf("Floor, Ceil, Trunc and Round of %v = %v, want %v", n, got, want)
			}
		}
	})
}

func TestModIsNeverNegative(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, b fixed.Num) {
		var want fixed.Num
		if b != 0 {
			want = saturated(new(big.Int).Mod(exact(a), exact(b)))
		}
		if got := a.Mod(b); got != want {
			t.Fatalf("%v.Mod(%v) = %v, want %v", a, b, got, want)
		}
	})
}
