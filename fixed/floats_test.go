package fixed_test

import (
	"fmt"
	"hash/fnv"
	"math"
	"testing"

	"github.com/sametick/sametick/fixed"
)

// These are the uses of floats that docs/numbers.md calls safe.
func TestSafeFloatResultsNeverChange(t *testing.T) {
	s, hash := newSource(1), fnv.New64a()
	for range 5000 {
		a, b, c := s.num().Float(), s.num().Float(), s.within(1000*fixed.One).Float()
		x, y, z := float32(a), float32(b), float32(c)
		fmt.Fprintln(hash, a+b, a-b, a*b, a/b, float64(a*b)+c, c-float64(a*b), float32(x*y)+z, x/y, int32(c), int64(a),
			math.Sqrt(math.Abs(a)), math.FMA(a, b, c), math.Floor(a), math.Ceil(a), math.Trunc(a), math.Round(a), math.RoundToEven(a),
			math.Mod(a, b), math.Remainder(a, b), math.Copysign(a, b), min(a, b), max(a, b))
	}
	if got, want := hash.Sum64(), uint64(0xc438b34c02627b62); got != want {
		t.Errorf("results hash to %#x, want %#x", got, want)
	}
}
