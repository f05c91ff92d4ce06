package fixed

import "math/bits"

// Atan2 returns the angle in [-Pi, Pi] from +X to the point (x, y). Its worst
// error is 0.51 step. Atan2(0, 0) is 0, and the -X axis gives +Pi.
func Atan2(y, x Num) Num {
	if x == 0 && y == 0 {
		return 0
	}
	var angle uint64
	if rise, run := uint64(y.Abs()), uint64(x.Abs()); rise <= run {
		angle = octantAtan(rise, run)
	} else {
		angle = pi62/2 - octantAtan(run, rise)
	}
	if x < 0 {
		angle = pi62 - angle
	}
	return negateIf(y < 0, nearest(angle, angleShift))
}

// Atan returns the angle in [-Pi/2, Pi/2] whose tangent is a: Atan2(a, One).
func (a Num) Atan() Num {
	return Atan2(a, One)
}

// Asin returns the angle in [-Pi/2, Pi/2] whose sine is a, with the accuracy of
// [Atan2]. It first limits a to [-One, One].
func (a Num) Asin() Num {
	return Atan2(legs(a))
}

// Acos returns the angle in [0, Pi] whose cosine is a, with the accuracy of
// [Atan2]. It first limits a to [-One, One].
func (a Num) Acos() Num {
	x, y := legs(a)
	return Atan2(y, x)
}

// legs returns a and √(1-a²), both with 62 bits after the point.
func legs(a Num) (Num, Num) {
	a = a.Clamp(-One, One)
	other := product(uint64(One-a)<<angleShift, uint64(One+a)<<angleShift).sqrt()
	return a << angleShift, Num(other)
}

// octantAtan returns the angle whose tangent is rise/run, for a rise of at most
// run. Steep slopes are measured from the diagonal, where the series is short.
func octantAtan(rise, run uint64) uint64 {
	if rise > mulFraction(run, tanEighth) {
		return pi62/4 - shallowAtan(run-rise, run+rise)
	}
	return shallowAtan(rise, run)
}

func shallowAtan(rise, run uint64) uint64 {
	x, _ := bits.Div64(rise, 0, run)
	return (x - mulFraction(x, series(x, atanTerms[:]))) >> 2
}
