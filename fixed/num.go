package fixed

import (
	"math"
	"math/bits"
)

// Num is a number with 32 integer bits and 32 fraction bits. It spans about
// ±2.1 billion in steps of 2⁻³², or 2.3e-10.
type Num int64

// Constants of type Num.
const (
	One  Num = 1 << 32
	Half Num = 1 << 31
	Pi   Num = 13493037705 // the nearest Num to π
	Max  Num = 1<<63 - 1   // one step short of 2³¹
	Min  Num = -Max        // one step above the lowest int64, so that it can be negated
)

// Int returns n as a Num. It saturates.
func Int(n int) Num {
	switch {
	case n > math.MaxInt32:
		return Max
	case n <= math.MinInt32:
		return Min
	}
	return Num(n) << 32
}

// Ratio returns the Num nearest to n/d, with ties away from zero. It saturates,
// also when d is zero, and Ratio(0, 0) is 0.
func Ratio(n, d int) Num {
	return negateIf((n < 0) != (d < 0), divideNearest(magnitude(Num(n)), magnitude(Num(d))))
}

// Float returns the Num nearest to f, with ties away from zero. It saturates,
// and NaN gives 0. The conversion is the same on every platform, but the
// arithmetic that made f may not be: in a game's rules, give it constants.
func Float(f float64) Num {
	steps := math.Round(f * (1 << 32))
	switch {
	case math.IsNaN(steps):
		return 0
	case steps >= 1<<63:
		return Max
	case steps <= -(1 << 63):
		return Min
	}
	return Num(steps)
}

// Mul returns a×b, truncated toward zero, so that repeated friction brings any
// speed to exactly 0. It saturates.
func (a Num) Mul(b Num) Num {
	// Calls to magnitude and negateIf would put Mul over the inlining budget.
	hi, lo := bits.Mul64(uint64(max(a, -a)), uint64(max(b, -b)))
	product := Num(hi<<32 | lo>>32)
	if hi >= 1<<31 {
		product = Max
	}
	if a^b < 0 {
		return -product
	}
	return product
}

// Div returns a/b, truncated toward zero. It saturates, also when b is zero, and
// 0/0 is 0.
func (a Num) Div(b Num) Num {
	q, _ := divide(magnitude(a), magnitude(b))
	return negateIf(a^b < 0, q)
}

// Abs returns a without its sign. It saturates.
func (a Num) Abs() Num {
	return saturate(magnitude(a))
}

// Sqrt returns the square root of a, rounded down. A negative a gives 0.
func (a Num) Sqrt() Num {
	if a <= 0 {
		return 0
	}
	// The guess is within a step of the root, so the remainder fits an int64
	// even though the terms that make it wrap.
	root := Num(math.Sqrt(float64(a)) * (1 << 16))
	rem := a<<32 - root*root
	switch {
	case rem < 0:
		root--
	case rem > 2*root:
		root++
	}
	return root
}

// Float returns the nearest float64, which is exact between -2²¹ and 2²¹.
func (a Num) Float() float64 {
	return float64(a) / (1 << 32)
}

// Clamp returns a limited to [lo, hi]. If lo is above hi, it returns hi.
func (a Num) Clamp(lo, hi Num) Num {
	return min(max(a, lo), hi)
}

// Lerp returns the number the share t of the way from a to b, with t limited to
// [0, One]. Only the exact result is truncated toward zero, so it reaches both
// ends, and stays between them however far apart they are.
func (a Num) Lerp(b, t Num) Num {
	t = t.Clamp(0, One)
	return Vec2{a, b}.Dot(Vec2{One - t, t})
}

// divide returns n×2³²/d, saturated, and its remainder.
func divide(n, d uint64) (Num, uint64) {
	if n == 0 {
		return 0, 0
	}
	if n>>31 >= d {
		return Max, 0
	}
	q, rem := bits.Div64(n>>32, n<<32, d)
	return Num(q), rem
}

// divideNearest is divide, rounded to the nearest with ties upward.
func divideNearest(n, d uint64) Num {
	q, rem := divide(n, d)
	if q < Max && rem > 0 && rem >= d-rem {
		q++
	}
	return q
}

// gap is the distance between a and b, which may be too large for a Num.
func gap(a, b Num) uint64 {
	return uint64(max(a, b) - min(a, b))
}

// magnitude is exact even for the lowest int64.
func magnitude(a Num) uint64 {
	return uint64(max(a, -a))
}

func saturate(steps uint64) Num {
	return Num(min(steps, uint64(Max)))
}

func negateIf(negative bool, a Num) Num {
	if negative {
		return -a
	}
	return a
}
