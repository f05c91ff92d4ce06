package fixed_test

import (
	"flag"
	"math"
	"testing"

	"github.com/sametick/sametick/fixed"
)

var samples = flag.Uint64("samples", 1000, "how many seeds TestAccuracy tries on each function")

// off is how many steps got is from want, once that has saturated.
func off(got fixed.Num, want number) float64 {
	if blank().Abs(want.Float).Cmp(value(fixed.Max).Float) > 0 {
		want = value(fixed.Max * fixed.Num(want.Sign()))
	}
	return math.Abs(steps(value(got).sub(want)))
}

func steps(x number) float64 { return x.scaled(32).rough() }

// farthest is the most steps by which a coordinate is off.
func farthest(got, want vector) (worst float64) {
	for _, miss := range got.sub(want) {
		worst = max(worst, math.Abs(steps(miss)))
	}
	return worst
}

// perUnit is the steps by which a coordinate is off, beyond one, for each unit of length.
func perUnit(got, want vector) float64 {
	return max(farthest(got, want)-1, 0) / max(want.length().rough(), 0x1p-32)
}

func tanOff(a fixed.Num) float64 {
	sin, cos := value(a).sinCos()
	return off(a.Tan(), sin.div(cos))
}

func otherLeg(a fixed.Num) number { return constant(1).sub(value(a).mul(value(a))).sqrt() }

// Each row's bound is the one in the function's doc comment, in steps: the worst
// that -samples=200000 finds, rounded up.
var accuracies = []struct {
	name  string
	bound float64
	miss  func(s source) float64
}{
	{"Sin", 0.98, func(s source) float64 {
		a := s.within(fixed.Pi)
		sin, _ := value(a).sinCos()
		return off(a.Sin(), sin)
	}},
	{"Cos", 0.98, func(s source) float64 {
		a := s.within(fixed.Pi)
		_, cos := value(a).sinCos()
		return off(a.Cos(), cos)
	}},
	{"Tan", 0.51, func(s source) float64 { return tanOff(s.within(fixed.Pi/2 - fixed.One/1000)) }},
	{"TanSteepRelative", 1, func(s source) float64 {
		a := fixed.Pi/2 - s.within(fixed.One/1000).Abs()
		return tanOff(a) / a.Tan().Float()
	}},
	{"Atan2", 0.51, func(s source) float64 {
		v := s.vec2()
		return off(fixed.Atan2(v.Y, v.X), atan2(value(v.Y), value(v.X)))
	}},
	{"Atan", 0.51, func(s source) float64 {
		a := s.num()
		return off(a.Atan(), atan2(value(a), constant(1)))
	}},
	{"Asin", 0.51, func(s source) float64 {
		a := s.within(fixed.One)
		return off(a.Asin(), atan2(value(a), otherLeg(a)))
	}},
	{"Acos", 0.51, func(s source) float64 {
		a := s.within(fixed.One)
		return off(a.Acos(), atan2(otherLeg(a), value(a)))
	}},
	{"Exp", 0.51, func(s source) float64 {
		a := s.within(24 * fixed.One)
		return off(a.Exp(), value(a).exp())
	}},
	{"Log", 0.51, func(s source) float64 {
		a, _ := s.power()
		a = max(a, 1)
		return off(a.Log(), value(a).log())
	}},
	{"Pow", 0.51, func(s source) float64 {
		a, b := s.power()
		a = max(a, 1)
		return off(a.Pow(b), value(a).log().mul(value(b)).exp())
	}},
	{"Vec2.Unit", 1.01, func(s source) float64 {
		v := s.vec2()
		return farthest(of2(v.Unit()), of2(v).unit())
	}},
	{"Vec3.Unit", 1.01, func(s source) float64 {
		v := s.vec3()
		return farthest(of3(v.Unit()), of3(v).unit())
	}},
	{"Quat.Unit", 1.01, func(s source) float64 {
		v := s.vec3()
		q := fixed.Quat{X: v.X, Y: v.Y, Z: v.Z, W: s.num()}
		return farthest(of4(q.Unit()), of4(q).unit())
	}},
	{"Vec2.Limit", 2, func(s source) float64 {
		v := s.vec2()
		length := v.Len().Mul(s.share())
		return farthest(of2(v.Limit(length)), of2(v).unit().scale(value(length)))
	}},
	{"Vec3.Limit", 5, func(s source) float64 {
		v := s.vec3()
		length := v.Len().Mul(s.share())
		return farthest(of3(v.Limit(length)), of3(v).unit().scale(value(length)))
	}},
	{"Vec2.Rotate", 1.2, func(s source) float64 {
		v, angle := s.vec2().Limit(fixed.Max/2), s.within(fixed.Pi)
		sin, cos := value(angle).sinCos()
		return perUnit(of2(v.Rotate(angle)), of2(v).scale(cos).add(values(-v.Y, v.X).scale(sin)))
	}},
	{"AxisAngle", 2.5, func(s source) float64 {
		axis, angle := s.vec3(), s.within(2*fixed.Pi)
		if axis == (fixed.Vec3{}) {
			axis.Z = 1
		}
		sin, cos := value(angle).scaled(-1).sinCos()
		return farthest(of4(fixed.AxisAngle(axis, angle)), append(of3(axis).unit().scale(sin), cos))
	}},
	{"Quat.Rotate", 13, func(s source) float64 {
		q, v := s.rotation(), s.vec3().Limit(fixed.Max/2)
		return perUnit(of3(q.Rotate(v)), of3(v).turned(of4(q)))
	}},
	{"FromTo", 8, func(s source) float64 {
		v, w := s.directions()
		q := of4(fixed.FromTo(v, w))
		if v == (fixed.Vec3{}) || w == (fixed.Vec3{}) {
			return farthest(q, values(0, 0, 0, fixed.One))
		}
		excess := q.angleTo(values(0, 0, 0, fixed.One)).scaled(1).sub(of3(v).angleTo(of3(w)))
		return max(steps(of3(v).turned(q).angleTo(of3(w))), steps(excess))
	}},
	{"AngleTo", 6, func(s source) float64 {
		q, r := s.rotations()
		return off(q.AngleTo(r), of4(q).angleTo(of4(r).beside(of4(q))).scaled(1))
	}},
	{"Nlerp", 2.5, func(s source) float64 {
		q, r := s.rotations()
		t := s.share()
		want := func(to vector) vector { return of4(q).scale(value(fixed.One - t)).add(to.scale(value(t))).unit() }
		return eitherWay(q, r, func(to vector) float64 { return farthest(of4(q.Nlerp(r, t)), want(to)) })
	}},
	{"Slerp", 14, func(s source) float64 {
		q, r := s.rotations()
		from, t := of4(q).unit(), s.share()
		return eitherWay(q, r, func(to vector) float64 {
			across := to.sub(from.scale(from.dot(to))).unit()
			sin, cos := from.angleTo(to).mul(value(t)).sinCos()
			want := from.scale(cos).add(across.scale(sin))
			return 2 * steps(of4(q.Slerp(r, t)).beside(want).angleTo(want))
		})
	}},
}

// eitherWay measures along the shorter turn from q to r. Within a step of a half
// turn, both ways will do.
func eitherWay(q, r fixed.Quat, miss func(to vector) float64) float64 {
	to := of4(r).beside(of4(q))
	if steps(to.dot(of4(q))) < 1 {
		return min(miss(to), miss(to.scale(constant(-1))))
	}
	return miss(to)
}

func TestAccuracy(t *testing.T) {
	for _, f := range accuracies {
		t.Run(f.name, func(t *testing.T) {
			var worst float64
			var worstSeed uint64
			for seed := range *samples {
				if miss := f.miss(newSource(seed)); miss > worst || math.IsNaN(miss) {
					worst, worstSeed = miss, seed
				}
			}
			t.Logf("off by at most %.4f steps, with seed %d", worst, worstSeed)
			if !(worst <= f.bound) {
				t.Errorf("the bound is %v", f.bound)
			}
		})
	}
}
