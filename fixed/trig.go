package fixed

import "math/bits"

// The series work on fractions in [0, 1) with 64 bits after the point, and on
// angles with 62. The spare bits keep their error far below a Num's step.
const (
	unit       = 1 << 64
	pi62       = 0xC90FDAA22168C235
	tanEighth  = 0x6A09E667F3BCC908 // tan(π/8), as a fraction
	angleShift = 62 - 32
)

// Taylor coefficients without their alternating signs, after each leading term.
// They are part of the format: a change would desynchronise old replays.
var (
	sinTerms  = [...]uint64{unit / 6, unit / 120, unit / 5040, unit / 362880, unit / 39916800, unit / 6227020800}
	cosTerms  = [...]uint64{unit / 2, unit / 24, unit / 720, unit / 40320, unit / 3628800, unit / 479001600}
	atanTerms = [...]uint64{
		unit / 3, unit / 5, unit / 7, unit / 9, unit / 11, unit / 13,
		unit / 15, unit / 17, unit / 19, unit / 21, unit / 23, unit / 25,
	}
)

// WrapAngle returns the angle in [-Pi, Pi] that differs from a by a whole
// multiple of 2*Pi. WrapAngle(to-from) is the shorter turn between two angles.
func WrapAngle(a Num) Num {
	a %= 2 * Pi
	switch {
	case a > Pi:
		return a - 2*Pi
	case a < -Pi:
		return a + 2*Pi
	}
	return a
}

// Sin returns the sine of a radians. In [-Pi, Pi] its worst error is 0.98 step,
// and it is exactly 0 or ±One at the quarter turns. Its period is exactly 2*Pi,
// which is one step more than 2π, so each further turn adds up to a step.
func (a Num) Sin() Num {
	a = WrapAngle(a)
	return negateIf(a < 0, quarterSin(acute(a)))
}

// Cos returns the cosine of a radians, with the accuracy and period of [Num.Sin].
func (a Num) Cos() Num {
	a = WrapAngle(a)
	return negateIf(a.Abs() > Pi/2, quarterSin(pi62/2-acute(a)))
}

// Tan returns the tangent of a radians. In [-Pi/2, Pi/2] its worst error is 0.51
// step for results up to ±1,000, and 2⁻³² of any larger result. It saturates at
// ±Pi/2, and its period is exactly Pi.
func (a Num) Tan() Num {
	a = WrapAngle(a)
	angle := acute(a)
	x := min(angle, pi62/2-angle) << 2
	rise, run := sinFraction(x)>>1, 1<<63-series(x, cosTerms[:])>>1
	if angle > pi62/4 {
		rise, run = run, rise
	}
	return negateIf((a < 0) != (a.Abs() > Pi/2), divideNearest(rise, run))
}

// Dir returns the vector (angle.Cos(), angle.Sin()). Zero points along +X, and
// Pi/2 along +Y.
func Dir(angle Num) Vec2 {
	return Vec2{angle.Cos(), angle.Sin()}
}

// acute returns the angle between a wrapped a and the X axis, with 62 bits after
// the point.
func acute(a Num) uint64 {
	a = a.Abs()
	return uint64(min(a, Pi-a)) << angleShift
}

// quarterSin returns the sine of an angle in [0, π/2].
func quarterSin(angle uint64) Num {
	if angle <= pi62/4 {
		return nearest(sinFraction(angle<<2), 32)
	}
	x := (pi62/2 - angle) << 2
	return One - nearest(series(x, cosTerms[:]), 32)
}

func sinFraction(x uint64) uint64 {
	return x - mulFraction(x, series(x, sinTerms[:]))
}

// series returns terms[0]×x² - terms[1]×x⁴ + terms[2]×x⁶ and so on.
func series(x uint64, terms []uint64) uint64 {
	square := mulFraction(x, x)
	var sum uint64
	for i := len(terms) - 1; i >= 0; i-- {
		sum = mulFraction(square, terms[i]-sum)
	}
	return sum
}

func mulFraction(a, b uint64) uint64 {
	hi, _ := bits.Mul64(a, b)
	return hi
}

// nearest rounds away the lowest bits of x.
func nearest(x uint64, drop uint) Num {
	return Num((x + 1<<(drop-1)) >> drop)
}
