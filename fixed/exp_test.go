package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/sametick/sametick/fixed"
)

func TestPowersThatFitAreExact(t *testing.T) {
	for quarters := int64(-200); quarters <= 200; quarters++ {
		base, want := fixed.Num(quarters)*fixed.One/4, big.NewRat(1, 1)
		for n := range 40 {
			// A tie may go either way, and only a power with 33 bits after the point is one.
			if got := base.Pow(fixed.Int(n)); want.Denom().BitLen() <= 33 && got != saturated(nearestSteps(want)) {
				t.Fatalf("%v to the power %d = %v, want %v", base, n, got, want.FloatString(10))
			}
			want.Mul(want, big.NewRat(quarters, 4))
		}
	}
	for n := 1; n <= 46340; n += 7 {
		if square, root := fixed.Int(n).Pow(2*fixed.One), fixed.Int(n*n).Pow(fixed.Half); square != fixed.Int(n*n) || root != fixed.Int(n) {
			t.Fatalf("%d squared is %v, and the root of its square is %v", n, square, root)
		}
	}
	for n := range 63 {
		if got := fixed.Int(2).Pow(fixed.Int(n - 32)); got != 1<<n {
			t.Errorf("2 to the power %d = %v", n-32, got)
		}
	}
}

func TestFirstPowerChangesNothing(t *testing.T) {
	for seed := range uint64(5000) {
		if a := max(newSource(seed).num(), fixed.Min); a.Pow(fixed.One) != a {
			t.Fatalf("seed %d: %v became %v", seed, a, a.Pow(fixed.One))
		}
	}
}

func TestExpLogAndPowAtTheirEdges(t *testing.T) {
	const one, lowest = fixed.One, fixed.Num(math.MinInt64)
	for name, c := range map[string][2]fixed.Num{
		"e^0":         {fixed.Num(0).Exp(), one},
		"e^21.49":     {fixed.Float(21.49).Exp(), fixed.Max},
		"e^Max":       {fixed.Max.Exp(), fixed.Max},
		"e^-22.87":    {fixed.Float(-22.87).Exp(), 1},
		"e^-22.88":    {fixed.Float(-22.88).Exp(), 0},
		"e^lowest":    {lowest.Exp(), 0},
		"ln 1":        {one.Log(), 0},
		"ln 0":        {fixed.Num(0).Log(), fixed.Min},
		"ln lowest":   {lowest.Log(), fixed.Min},
		"0^0":         {fixed.Num(0).Pow(0), one},
		"0^step":      {fixed.Num(0).Pow(1), 0},
		"0^-1":        {fixed.Num(0).Pow(-one), fixed.Max},
		"1^lowest":    {one.Pow(lowest), one},
		"-1^lowest":   {(-one).Pow(lowest), one},
		"-2^-3":       {(-2 * one).Pow(-3 * one), -one / 8},
		"-4^0.5":      {(-4 * one).Pow(fixed.Half), 0},
		"lowest^1":    {lowest.Pow(one), fixed.Min},
		"lowest^-1":   {lowest.Pow(-one), -2},
		"Max^Max":     {fixed.Max.Pow(fixed.Max), fixed.Max},
		"step^Max":    {fixed.Num(1).Pow(fixed.Max), 0},
		"step^lowest": {fixed.Num(1).Pow(lowest), fixed.Max},
	} {
		if c[0] != c[1] {
			t.Errorf("%s = %v, want %v", name, c[0], c[1])
		}
	}
}

// Where the argument is split into doublings and a rest, an error of one is a factor of two.
func TestExpIsRightOnBothSidesOfEachDoubling(t *testing.T) {
	for n := -33; n <= 31; n++ {
		for a := fixed.Num(-2); a <= 2; a++ {
			a := a + fixed.Float(float64(n)*math.Ln2)
			if miss := off(a.Exp(), value(a).exp()); miss > 0.51 {
				t.Errorf("Exp(%v) = %v, which is %v steps off", a, a.Exp(), miss)
			}
		}
	}
}
