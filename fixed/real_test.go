package fixed_test

import (
	"math"
	"math/big"

	"github.com/sametick/sametick/fixed"
)

// number is a real number to 192 bits: the truth that results are measured against.
type number struct{ *big.Float }

const precision = 192

func blank() *big.Float { return new(big.Float).SetPrec(precision) }

func constant(f float64) number { return number{blank().SetFloat64(f)} }

func value(a fixed.Num) number { return number{blank().SetInt64(int64(a))}.scaled(-32) }

func (x number) scaled(doublings int) number { return number{blank().SetMantExp(x.Float, doublings)} }
func (x number) add(y number) number         { return number{blank().Add(x.Float, y.Float)} }
func (x number) sub(y number) number         { return number{blank().Sub(x.Float, y.Float)} }
func (x number) mul(y number) number         { return number{blank().Mul(x.Float, y.Float)} }
func (x number) div(y number) number         { return number{blank().Quo(x.Float, y.Float)} }
func (x number) sqrt() number                { return number{blank().Sqrt(x.Float)} }

func (x number) rough() float64 {
	f, _ := x.Float64()
	return f
}

// taylor sums xⁿ/n! in four parts, by n modulo 4.
func (x number) taylor() [4]number {
	parts := [4]number{constant(0), constant(0), constant(0), constant(0)}
	term := constant(1)
	for n := 0; term.Sign() != 0 && term.MantExp(nil) > -precision; n++ {
		parts[n%4] = parts[n%4].add(term)
		term = term.mul(x).div(constant(float64(n + 1)))
	}
	return parts
}

func (x number) exp() number {
	p := x.scaled(-8).taylor()
	y := p[0].add(p[1]).add(p[2]).add(p[3])
	for range 8 {
		y = y.mul(y)
	}
	return y
}

func (x number) sinCos() (sin, cos number) {
	p := x.taylor()
	return p[1].sub(p[3]), p[0].sub(p[2])
}

// log and atan2 start from float64's answer, and take one step that triples its digits.
func (x number) log() number {
	guess := constant(math.Log(x.rough()))
	y := guess.exp()
	return guess.add(x.sub(y).div(x.add(y)).scaled(1))
}

func atan2(y, x number) number {
	guess := constant(math.Atan2(y.rough(), x.rough()))
	if x.Sign() == 0 && y.Sign() == 0 {
		return constant(0)
	}
	sin, cos := guess.sinCos()
	return guess.add(y.mul(cos).sub(x.mul(sin)).div(x.mul(cos).add(y.mul(sin))))
}

// vector has the coordinates of a Vec2, a Vec3 or a Quat.
type vector []number

func values(coordinates ...fixed.Num) vector {
	v := make(vector, len(coordinates))
	for i, c := range coordinates {
		v[i] = value(c)
	}
	return v
}

func of2(v fixed.Vec2) vector { return values(v.X, v.Y) }
func of3(v fixed.Vec3) vector { return values(v.X, v.Y, v.Z) }
func of4(q fixed.Quat) vector { return values(q.X, q.Y, q.Z, q.W) }

func (v vector) scale(k number) vector {
	w := make(vector, len(v))
	for i := range v {
		w[i] = v[i].mul(k)
	}
	return w
}

func (v vector) add(w vector) vector {
	u := make(vector, len(v))
	for i := range v {
		u[i] = v[i].add(w[i])
	}
	return u
}

func (v vector) sub(w vector) vector { return v.add(w.scale(constant(-1))) }

func (v vector) dot(w vector) number {
	total := constant(0)
	for i := range v {
		total = total.add(v[i].mul(w[i]))
	}
	return total
}

func (v vector) cross(w vector) vector {
	return vector{
		v[1].mul(w[2]).sub(v[2].mul(w[1])), v[2].mul(w[0]).sub(v[0].mul(w[2])), v[0].mul(w[1]).sub(v[1].mul(w[0])),
	}
}

func (v vector) length() number { return v.dot(v).sqrt() }

func (v vector) unit() vector {
	if length := v.length(); length.Sign() != 0 {
		return v.scale(constant(1).div(length))
	}
	return v
}

// angleTo keeps its digits for directions that are nearly alike or opposite.
func (v vector) angleTo(w vector) number {
	v, w = v.unit(), w.unit()
	return atan2(v.sub(w).length(), v.add(w).length()).scaled(1)
}

// turned is v rotated by the quaternion q, whose length does not matter.
func (v vector) turned(q vector) vector {
	q = q.unit()
	across := q[:3].cross(v).scale(constant(2))
	return v.add(across.scale(q[3])).add(q[:3].cross(across))
}

// beside returns the quaternion v or -v, whichever is nearer to q.
func (v vector) beside(q vector) vector {
	if v.dot(q).Sign() < 0 {
		return v.scale(constant(-1))
	}
	return v
}
