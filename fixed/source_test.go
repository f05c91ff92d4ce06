package fixed_test

import (
	"math/rand/v2"

	"github.com/sametick/sametick/fixed"
)

// source draws arguments from a seed. It takes only raw bits from PCG, and the
// golden tests depend on each method staying as it is.
type source struct{ *rand.PCG }

func newSource(seed uint64) source { return source{rand.NewPCG(seed, 0)} }

// num covers every magnitude evenly, and now and then an edge.
func (s source) num() fixed.Num {
	if s.Uint64()%8 == 0 {
		return edges[s.Uint64()%uint64(len(edges))]
	}
	return fixed.Num(s.Uint64()) >> (s.Uint64() % 64)
}

// within draws from [-limit, limit]: evenly, or at any distance from an end or from zero.
func (s source) within(limit fixed.Num) fixed.Num {
	a := fixed.Num(s.Uint64() % uint64(limit+1))
	switch s.Uint64() % 4 {
	case 0:
		a >>= s.Uint64() % 40
	case 1:
		a = limit - a>>(s.Uint64()%40)
	}
	if s.Uint64()%2 == 0 {
		return -a
	}
	return a
}

// whole fits an int on every platform.
func (s source) whole() int { return int(int32(s.Uint64()) >> (s.Uint64() % 32)) }

func (s source) share() fixed.Num { return s.within(fixed.One).Abs() }

// power draws a base, and an exponent that mostly keeps the result in range.
func (s source) power() (a, b fixed.Num) {
	if a = s.num().Abs(); s.Uint64()%4 == 0 {
		a = fixed.One + s.within(fixed.Half)
	}
	return a, s.within(23 * fixed.One).Div(a.Log())
}

func (s source) vec2() fixed.Vec2 {
	v := s.vec3()
	return fixed.Vec2{X: v.X, Y: v.Y}
}

// vec3 has coordinates of unrelated sizes, or of about one size.
func (s source) vec3() fixed.Vec3 {
	if shift := s.Uint64() % 128; shift < 64 {
		return fixed.Vec3{X: fixed.Num(s.Uint64()) >> shift, Y: fixed.Num(s.Uint64()) >> shift, Z: fixed.Num(s.Uint64()) >> shift}
	}
	return fixed.Vec3{X: s.num(), Y: s.num(), Z: s.num()}
}

// directions are unrelated, or nearly alike, or nearly opposite.
func (s source) directions() (v, w fixed.Vec3) {
	v, w = s.vec3(), s.vec3()
	switch s.Uint64() % 3 {
	case 0:
		w = v.Add(w.Limit(v.Len() >> (s.Uint64() % 64)))
	case 1:
		w = v.Neg().Add(w.Limit(v.Len() >> (s.Uint64() % 64)))
	}
	return v, w
}

func (s source) quat() fixed.Quat { return fixed.Quat{X: s.num(), Y: s.num(), Z: s.num(), W: s.num()} }

func (s source) rotation() fixed.Quat { return fixed.AxisAngle(s.vec3(), s.within(2*fixed.Pi)) }

// rotations are any angle apart, including nearly none and nearly a half turn.
func (s source) rotations() (q, r fixed.Quat) {
	q = s.rotation()
	if s.Uint64()%2 == 0 {
		return q, s.rotation()
	}
	return q, q.Mul(fixed.AxisAngle(s.vec3(), s.within(fixed.Pi))).Unit()
}
