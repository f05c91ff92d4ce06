package fixed

import "math"

// Floor returns the greatest integer that is not above a, such as the index of
// the tile that holds a position.
func (a Num) Floor() int {
	return int(a >> 32)
}

// Round returns the nearest integer, with ties away from zero. It saturates at
// ±(2³¹-1), so that the result fits an int on every platform.
func (a Num) Round() int {
	n := min((magnitude(a)+uint64(Half))>>32, math.MaxInt32)
	return int(negateIf(a < 0, Num(n)))
}

// Ceil returns the least integer that is not below a. It saturates at 2³¹-1.
func (a Num) Ceil() int {
	return (min(a, math.MaxInt32*One) + One - 1).Floor()
}

// Trunc returns a without its fraction, so it rounds toward zero.
func (a Num) Trunc() int {
	return int(a / One)
}

// Mod returns a wrapped into [0, |b|), exactly, or 0 if b is zero. Unlike Go's %
// it is never negative: a.Mod(One) is how far a is above its floor.
func (a Num) Mod(b Num) Num {
	if b == 0 {
		return 0
	}
	rest := a % b
	if rest < 0 {
		rest += Num(magnitude(b))
	}
	return rest
}
