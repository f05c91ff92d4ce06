package fixed_test

import (
	"testing"

	"github.com/sametick/sametick/fixed"
)

var sink fixed.Num

func BenchmarkMul(b *testing.B) {
	for i := range fixed.Num(b.N) {
		sink += (i << 12).Mul(fixed.Pi - i)
	}
}

func BenchmarkDiv(b *testing.B) {
	for i := range fixed.Num(b.N) {
		sink += (i << 12).Div(fixed.Pi - i)
	}
}

func BenchmarkSqrt(b *testing.B) {
	for i := range fixed.Num(b.N) {
		sink += (i << 12).Sqrt()
	}
}

func BenchmarkSin(b *testing.B) {
	for i := range fixed.Num(b.N) {
		sink += (i << 12).Sin()
	}
}

func BenchmarkAtan2(b *testing.B) {
	for i := range fixed.Num(b.N) {
		sink += fixed.Atan2(i<<12, fixed.Pi)
	}
}

func BenchmarkLen(b *testing.B) {
	for i := range fixed.Num(b.N) {
		sink += fixed.Vec2{X: i << 12, Y: fixed.Pi}.Len()
	}
}

func BenchmarkUnit(b *testing.B) {
	for i := range fixed.Num(b.N) {
		sink += fixed.Vec2{X: i << 12, Y: fixed.Pi}.Unit().X
	}
}
