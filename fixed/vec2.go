package fixed

import "math/bits"

// Vec2 is a point or a direction in the plane. Compare two with ==.
type Vec2 struct{ X, Y Num }

// V returns the vector with whole coordinates x and y. It saturates.
func V(x, y int) Vec2 {
	return Vec2{Int(x), Int(y)}
}

// Add returns v+w. Like Go's +, it wraps on overflow.
func (v Vec2) Add(w Vec2) Vec2 {
	return Vec2{v.X + w.X, v.Y + w.Y}
}

// Sub returns v-w. Like Go's -, it wraps on overflow.
func (v Vec2) Sub(w Vec2) Vec2 {
	return Vec2{v.X - w.X, v.Y - w.Y}
}

// Neg returns -v.
func (v Vec2) Neg() Vec2 {
	return Vec2{-v.X, -v.Y}
}

// Scale multiplies each coordinate by k, as [Num.Mul] does.
func (v Vec2) Scale(k Num) Vec2 {
	return Vec2{v.X.Mul(k), v.Y.Mul(k)}
}

// Div divides each coordinate by k, as [Num.Div] does. That is more accurate
// than scaling by 1/k.
func (v Vec2) Div(k Num) Vec2 {
	return Vec2{v.X.Div(k), v.Y.Div(k)}
}

// Lerp blends each coordinate, as [Num.Lerp] does.
func (v Vec2) Lerp(w Vec2, t Num) Vec2 {
	return Vec2{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t)}
}

// Dot returns v.X×w.X + v.Y×w.Y. Only the exact sum is truncated toward zero and
// saturated, so large terms that cancel do no harm.
func (v Vec2) Dot(w Vec2) Num {
	return signedSum(
		product(magnitude(v.X), magnitude(w.X)), v.X^w.X < 0,
		product(magnitude(v.Y), magnitude(w.Y)), v.Y^w.Y < 0,
	)
}

// Cross returns v.X×w.Y - v.Y×w.X, rounded like [Vec2.Dot]. It is positive when
// the shorter turn from v to w goes the way from +X to +Y.
func (v Vec2) Cross(w Vec2) Num {
	return signedSum(
		product(magnitude(v.X), magnitude(w.Y)), v.X^w.Y < 0,
		product(magnitude(v.Y), magnitude(w.X)), v.Y^w.X >= 0,
	)
}

// Len returns the length of v, rounded down. It saturates only if the length
// itself is above [Max], whereas v.Dot(v) does from a length of 46,341.
func (v Vec2) Len() Num {
	return saturate(sumOfSquares(magnitude(v.X), magnitude(v.Y)).sqrt())
}

// Within reports whether v is at most radius away from w. It is exact for any
// two points, and takes no square root.
func (v Vec2) Within(w Vec2, radius Num) bool {
	x, y, r := gap(v.X, w.X), gap(v.Y, w.Y), uint64(radius)
	return radius >= 0 && max(x, y) <= r && !product(r, r).less(sumOfSquares(x, y))
}

// Unit returns the vector of length one that points like v, however short or long
// v is. Its coordinates are rounded toward zero, with a worst error of 1.01 steps,
// so it is never longer than one. The zero vector stays zero.
func (v Vec2) Unit() Vec2 {
	if v == (Vec2{}) {
		return v
	}
	return v.resize(uint64(One))
}

// Limit returns v if it is no longer than maxLen, and otherwise v shortened to
// that length, or just under it. The worst error of a coordinate is 2 steps. A
// negative maxLen counts as 0.
func (v Vec2) Limit(maxLen Num) Vec2 {
	length := uint64(max(maxLen, 0))
	if product(length, length).less(sumOfSquares(magnitude(v.X), magnitude(v.Y))) {
		return v.resize(length)
	}
	return v
}

// Angle returns the direction of v in radians: Atan2(v.Y, v.X).
func (v Vec2) Angle() Num {
	return Atan2(v.Y, v.X)
}

// Perp returns v after an exact quarter turn, the way from +X to +Y.
func (v Vec2) Perp() Vec2 {
	return Vec2{-v.Y, v.X}
}

// Rotate returns v turned by angle radians, the way from +X to +Y. In [-Pi, Pi]
// the worst error of a coordinate is one step, and 1.2 more for each unit of
// length. Quarter turns are exact. It saturates.
func (v Vec2) Rotate(angle Num) Vec2 {
	d := Dir(angle)
	return Vec2{v.Dot(Vec2{d.X, -d.Y}), v.Dot(Vec2{d.Y, d.X})}
}

// resize gives a non-zero v the length asked for, or just under it.
func (v Vec2) resize(length uint64) Vec2 {
	// Scaling up first keeps the direction of a vector only a few steps long.
	x, y := magnitude(v.X), magnitude(v.Y)
	shift := max(bits.LeadingZeros64(x|y)-1, 0)
	x, y = x<<shift, y<<shift

	square := sumOfSquares(x, y)
	current := square.sqrt()
	if product(current, current) != square {
		current++
	}
	return Vec2{
		negateIf(v.X < 0, Num(mulDiv(x, length, current))),
		negateIf(v.Y < 0, Num(mulDiv(y, length, current))),
	}
}

func sumOfSquares(x, y uint64) wide {
	return product(x, x).add(product(y, y))
}

// mulDiv returns a×b/c, rounded down, for an a that is at most c.
func mulDiv(a, b, c uint64) uint64 {
	hi, lo := bits.Mul64(a, b)
	q, _ := bits.Div64(hi, lo, c)
	return q
}
