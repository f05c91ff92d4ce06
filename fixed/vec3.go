package fixed

import "math/bits"

// Vec3 is a point or a direction in space. Compare two with ==.
type Vec3 struct{ X, Y, Z Num }

// V3 returns the vector with whole coordinates x, y and z. It saturates.
func V3(x, y, z int) Vec3 {
	return Vec3{Int(x), Int(y), Int(z)}
}

// Add returns v+w. Like Go's +, it wraps on overflow.
func (v Vec3) Add(w Vec3) Vec3 {
	return Vec3{v.X + w.X, v.Y + w.Y, v.Z + w.Z}
}

// Sub returns v-w. Like Go's -, it wraps on overflow.
func (v Vec3) Sub(w Vec3) Vec3 {
	return Vec3{v.X - w.X, v.Y - w.Y, v.Z - w.Z}
}

// Neg returns -v.
func (v Vec3) Neg() Vec3 {
	return Vec3{-v.X, -v.Y, -v.Z}
}

// Scale multiplies each coordinate by k, as [Num.Mul] does.
func (v Vec3) Scale(k Num) Vec3 {
	return Vec3{v.X.Mul(k), v.Y.Mul(k), v.Z.Mul(k)}
}

// Div divides each coordinate by k, as [Num.Div] does.
func (v Vec3) Div(k Num) Vec3 {
	return Vec3{v.X.Div(k), v.Y.Div(k), v.Z.Div(k)}
}

// Lerp blends each coordinate, as [Num.Lerp] does.
func (v Vec3) Lerp(w Vec3, t Num) Vec3 {
	return Vec3{v.X.Lerp(w.X, t), v.Y.Lerp(w.Y, t), v.Z.Lerp(w.Z, t)}
}

// Dot returns v.X×w.X + v.Y×w.Y + v.Z×w.Z, rounded like [Vec2.Dot].
func (v Vec3) Dot(w Vec3) Num {
	return terms{}.plus(v.X, w.X).plus(v.Y, w.Y).plus(v.Z, w.Z).total()
}

// Cross returns the cross product, with each coordinate rounded like
// [Vec2.Dot]. That of +X and +Y is +Z.
func (v Vec3) Cross(w Vec3) Vec3 {
	return Vec3{
		Vec2{v.Y, v.Z}.Cross(Vec2{w.Y, w.Z}),
		Vec2{v.Z, v.X}.Cross(Vec2{w.Z, w.X}),
		Vec2{v.X, v.Y}.Cross(Vec2{w.X, w.Y}),
	}
}

// Len returns the length of v, rounded down. It saturates only if the length
// itself is above [Max].
func (v Vec3) Len() Num {
	square := v.lenSquared()
	if product(uint64(Max), uint64(Max)).less(square) {
		return Max
	}
	return Num(square.sqrt())
}

// Within reports whether v is at most radius away from w, like [Vec2.Within].
func (v Vec3) Within(w Vec3, radius Num) bool {
	x, y, z, r := gap(v.X, w.X), gap(v.Y, w.Y), gap(v.Z, w.Z), uint64(radius)
	return radius >= 0 && max(x, y, z) <= r && !product(r, r).less(sumOfSquares(x, y).add(product(z, z)))
}

// Unit returns the vector of length one that points like v, rounded like
// [Vec2.Unit]. The zero vector stays zero.
func (v Vec3) Unit() Vec3 {
	return v.resize(uint64(One))
}

// Limit returns v if it is no longer than maxLen, and otherwise v shortened to
// that length, or just under it. The worst error of a coordinate is 5 steps. A
// negative maxLen counts as 0.
func (v Vec3) Limit(maxLen Num) Vec3 {
	length := uint64(max(maxLen, 0))
	if product(length, length).less(v.lenSquared()) {
		return v.resize(length)
	}
	return v
}

func (v Vec3) lenSquared() wide {
	return sumOfSquares(magnitude(v.X), magnitude(v.Y)).add(product(magnitude(v.Z), magnitude(v.Z)))
}

func (v Vec3) resize(length uint64) Vec3 {
	c := resize([4]Num{v.X, v.Y, v.Z}, length)
	return Vec3{c[0], c[1], c[2]}
}

// resize gives a vector the length asked for, or just under it. Zero stays zero.
func resize(v [4]Num, length uint64) [4]Num {
	all := magnitude(v[0]) | magnitude(v[1]) | magnitude(v[2]) | magnitude(v[3])
	if all == 0 {
		return v
	}
	// At 62 bits, a short vector keeps its direction and four squares fit a wide.
	var scaled [4]uint64
	var square wide
	for i, c := range v {
		scaled[i] = magnitude(c) << bits.LeadingZeros64(all) >> 2
		square = square.add(product(scaled[i], scaled[i]))
	}
	current := square.sqrt()
	if product(current, current) != square {
		current++
	}
	for i, c := range v {
		v[i] = negateIf(c < 0, Num(mulDiv(scaled[i], length, current)))
	}
	return v
}
