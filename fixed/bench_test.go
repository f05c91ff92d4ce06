package fixed_test

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick/fixed"
)

// BenchmarkAgainstFloat reports each function's time over that of its float64
// counterpart. Both are called through a function value, which costs them alike.
func BenchmarkAgainstFloat(b *testing.B) {
	for _, f := range []struct {
		name  string
		fixed func(a, b fixed.Num) fixed.Num
		float func(a, b float64) float64
	}{
		{"Mul", func(a, b fixed.Num) fixed.Num { return a.Mul(b) }, func(a, b float64) float64 { return a * b }},
		{"Div", func(a, b fixed.Num) fixed.Num { return a.Div(b) }, func(a, b float64) float64 { return a / b }},
		{"Sqrt", func(_, b fixed.Num) fixed.Num { return b.Sqrt() }, func(_, b float64) float64 { return math.Sqrt(b) }},
		{"Sin", func(a, _ fixed.Num) fixed.Num { return (3 * a).Sin() }, func(a, _ float64) float64 { return math.Sin(3 * a) }},
		{"Tan", func(a, _ fixed.Num) fixed.Num { return a.Tan() }, func(a, _ float64) float64 { return math.Tan(a) }},
		{"Atan2", fixed.Atan2, math.Atan2},
		{"Acos", func(a, _ fixed.Num) fixed.Num { return a.Acos() }, func(a, _ float64) float64 { return math.Acos(a) }},
		{"Exp", func(a, _ fixed.Num) fixed.Num { return a.Exp() }, func(a, _ float64) float64 { return math.Exp(a) }},
		{"Log", func(_, b fixed.Num) fixed.Num { return b.Log() }, func(_, b float64) float64 { return math.Log(b) }},
		{"Pow", func(a, b fixed.Num) fixed.Num { return b.Pow(a) }, func(a, b float64) float64 { return math.Pow(b, a) }},
		{"Dot", func(a, b fixed.Num) fixed.Num { return fixed.Vec2{X: a, Y: b}.Dot(fixed.Vec2{X: b, Y: b}) }, func(a, b float64) float64 { return a*b + b*b }},
		{"Len", func(a, b fixed.Num) fixed.Num { return fixed.Vec2{X: a, Y: b}.Len() }, func(a, b float64) float64 { return math.Sqrt(a*a + b*b) }},
		{"Unit", func(a, b fixed.Num) fixed.Num { return fixed.Vec2{X: a, Y: b}.Unit().X }, func(a, b float64) float64 { return a / math.Sqrt(a*a+b*b) }},
	} {
		b.Run(f.name, func(b *testing.B) {
			const batch = 4096
			var nums [batch][2]fixed.Num
			var floats [batch][2]float64
			random := rand.New(newSource(1))
			for i := range batch {
				nums[i] = [2]fixed.Num{fixed.Float(2*random.Float64() - 1), fixed.Float(10 * random.Float64())}
				floats[i] = [2]float64{nums[i][0].Float(), nums[i][1].Float()}
			}
			// The fastest batch is the one that nothing else interrupted.
			ours, theirs := time.Hour, time.Hour
			for b.Loop() {
				ours, theirs = min(ours, timed(nums[:], f.fixed)), min(theirs, timed(floats[:], f.float))
			}
			b.ReportMetric(float64(ours)/batch, "ns/op")
			b.ReportMetric(float64(ours)/float64(theirs), "×float64")
		})
	}
}

//go:noinline
func timed[T fixed.Num | float64](pairs [][2]T, f func(a, b T) T) time.Duration {
	start := time.Now()
	for _, p := range pairs {
		f(p[0], p[1])
	}
	return time.Since(start)
}
