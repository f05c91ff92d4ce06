package fixed

import "math/bits"

// A result near Max has 63 bits, and all of them should be right, so that a whole
// power of a whole number is exact. Hence logarithms here have 120 bits after the
// point, and the series use 64-bit terms only where those weigh little.
const (
	logShift     = 120 - 32
	ln2Hi, ln2Lo = 0x00B17217F7D1CF79, 0xABC9E3B39803F2F6
	sqrtTwo62    = 0x5A827999FCEF3242
	expHalvings  = 6
)

// Taylor coefficients. Like those of the sine, they are part of the format.
var (
	expTerms = [...]uint64{unit / 2, unit / 6, unit / 24, unit / 120, unit / 720, unit / 5040, unit / 40320, unit / 362880}
	logTerms = [...]uint64{
		unit / 7, unit / 9, unit / 11, unit / 13, unit / 15, unit / 17,
		unit / 19, unit / 21, unit / 23, unit / 25, unit / 27, unit / 29,
	}
)

// Exp returns e to the power a. Its worst error is 0.51 step, however large the
// result. It saturates above 21.49, and gives 0 below -22.88.
func (a Num) Exp() Num {
	return exp(wide{lo: magnitude(a)}.shiftUp(logShift-32), a < 0)
}

// Log returns the natural logarithm of a. Its worst error is 0.51 step. Zero and
// negative numbers give [Min].
func (a Num) Log() Num {
	if a <= 0 {
		return Min
	}
	size, negative := log(uint64(a))
	return negateIf(negative, nearest(size.hi, logShift-64))
}

// Pow returns a to the power b. Its worst error is 0.51 step, so a result that a
// Num can hold, such as 10⁹, is exact. It saturates, also for a negative power of
// zero. Anything to the power 0 is One. A negative a gives 0 unless b is whole.
func (a Num) Pow(b Num) Num {
	switch {
	case b == 0:
		return One
	case a == 0 && b < 0:
		return Max
	case a == 0, a < 0 && b%One != 0:
		return 0
	}
	size, negative := log(magnitude(a))
	return negateIf(a < 0 && b&One != 0, exp(size.scale(magnitude(b)), negative != (b < 0)))
}

// exp returns e to the power ±size, where size has 88 bits after the point.
func exp(size wide, negative bool) Num {
	if size.hi >= 32<<24 {
		size = wide{hi: 32 << 24} // far enough out to give Max or 0
	}
	// The power is split into doublings×ln 2 + rest. Starting 64 doublings up
	// keeps both positive.
	ln2 := wide{ln2Hi, ln2Lo}
	rest := ln2.times(64).add(size.shiftUp(32))
	if negative {
		rest = ln2.times(64).sub(size.shiftUp(32))
	}
	doublings := rest.hi / (ln2Hi + 1)
	if rest = rest.sub(ln2.times(doublings)); !rest.less(ln2) {
		doublings, rest = doublings+1, rest.sub(ln2)
	}
	if doublings >= 64+31 {
		return Max
	}
	mantissa, drop := 1<<63|expMinusOne(rest).hi>>1, 64+31-doublings
	return saturate(mantissa>>drop + mantissa>>(drop-1)&1)
}

// expMinusOne returns eˣ-1 as a fraction, for an x below ln 2. The series is short
// for a small part of x, and squaring its sum makes up the whole.
func expMinusOne(x wide) wide {
	x = x.shiftUp(128 - 120 - expHalvings)
	sum := x.add(x.mulFraction(x).scale(polynomial(x.hi, expTerms[:])))
	for range expHalvings {
		sum = sum.add(sum).add(sum.mulFraction(sum))
	}
	return sum
}

// log returns the size and sign of the logarithm of a positive count of steps.
func log(steps uint64) (size wide, negative bool) {
	// The number is split into 2^doublings × mantissa/one, and that ratio is
	// within a factor of √2 of 1.
	spare := bits.LeadingZeros64(steps)
	mantissa, one, doublings := steps<<spare>>1, uint64(1<<62), 31-spare
	if mantissa > sqrtTwo62 {
		one, doublings = 2*one, doublings+1
	}
	whole := wide{ln2Hi, ln2Lo}.times(uint64(max(doublings, -doublings)))
	part := logRatio(max(mantissa, one), min(mantissa, one))
	switch {
	case doublings == 0:
		return part, mantissa < one
	case (doublings < 0) == (mantissa < one):
		return whole.add(part), doublings < 0
	}
	return whole.sub(part), doublings < 0
}

// logRatio returns ln(n/d) for a ratio in [1, √2]. That is 2(z + z³/3 + z⁵/5 + …),
// where z is (n-d)/(n+d).
func logRatio(n, d uint64) wide {
	hi, rem := bits.Div64(n-d, 0, n+d)
	lo, _ := bits.Div64(rem, 0, n+d)
	z := wide{hi, lo}
	square := z.mulFraction(z)
	sum := square.scale(polynomial(square.hi, logTerms[:]))
	sum = square.mulFraction(sum.add(wide{unit / 5, unit / 5}))
	sum = square.mulFraction(sum.add(wide{unit / 3, unit / 3}))
	return z.add(z.mulFraction(sum)).shiftDown(128 - 120 - 1)
}

// polynomial returns terms[0] + terms[1]×x + terms[2]×x² and so on.
func polynomial(x uint64, terms []uint64) uint64 {
	var sum uint64
	for i := len(terms) - 1; i >= 0; i-- {
		sum = terms[i] + mulFraction(x, sum)
	}
	return sum
}
