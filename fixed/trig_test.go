package fixed_test

import (
	"math"
	"math/big"
	"testing"

	"pgregory.net/rapid"

	"github.com/sametick/sametick/fixed"
)

func stepsOff(got fixed.Num, want float64) float64 {
	return math.Abs(float64(got) - want*(1<<32))
}

func TestSinAndCosAreWithinOneStep(t *testing.T) {
	for a := -fixed.Pi; a <= fixed.Pi; a += 100_003 {
		sin, cos := math.Sincos(a.Float())
		if stepsOff(a.Sin(), sin) > 1 || stepsOff(a.Cos(), cos) > 1 {
			t.Fatalf("Sin and Cos of %v = %v and %v, want %v and %v", a, a.Sin(), a.Cos(), sin, cos)
		}
	}
}

func TestQuarterTurnsAreExact(t *testing.T) {
	axes := []fixed.Vec2{fixed.V(1, 0), fixed.V(0, 1), fixed.V(-1, 0), fixed.V(0, -1)}
	for quarter := -12; quarter <= 12; quarter++ {
		if got, want := fixed.Dir(fixed.Num(quarter)*fixed.Pi/2), axes[quarter&3]; got != want {
			t.Errorf("%d quarter turns point to %v, want %v", quarter, got, want)
		}
	}
	for i, want := range []fixed.Num{0, fixed.Pi / 2, fixed.Pi, -fixed.Pi / 2} {
		if got := axes[i].Angle(); got != want {
			t.Errorf("%v.Angle() = %v, want %v", axes[i], got, want)
		}
	}
}

func TestWrappingRemovesWholeTurns(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, _ fixed.Num) {
		wrapped := fixed.WrapAngle(a)
		removed := new(big.Int).Sub(exact(a), exact(wrapped))
		if wrapped.Abs() > fixed.Pi || removed.Rem(removed, exact(2*fixed.Pi)).Sign() != 0 {
			t.Fatalf("WrapAngle(%v) = %v", a, wrapped)
		}
		if fixed.Dir(a) != fixed.Dir(wrapped) {
			t.Fatalf("Dir(%v) = %v, but %v once wrapped", a, fixed.Dir(a), fixed.Dir(wrapped))
		}
	})
}

func TestMirroredAnglesGiveMirroredDirections(t *testing.T) {
	forPairs(t, func(t rapid.TB, a, _ fixed.Num) {
		a = fixed.WrapAngle(a)
		v := fixed.Dir(a)
		if fixed.Dir(-a) != (fixed.Vec2{X: v.X, Y: -v.Y}) || fixed.Dir(fixed.Pi-a) != (fixed.Vec2{X: -v.X, Y: v.Y}) {
			t.Fatalf("Dir(%v) = %v, but its mirrors are %v and %v", a, v, fixed.Dir(-a), fixed.Dir(fixed.Pi-a))
		}
	})
}

func TestAtan2IsWithinOneStep(t *testing.T) {
	check := func(t rapid.TB, y, x fixed.Num) {
		if got, want := fixed.Atan2(y, x), math.Atan2(float64(y), float64(x)); stepsOff(got, want) > 1 {
			t.Fatalf("Atan2(%v, %v) = %v, want %v", y, x, got, want)
		}
	}
	forPairs(t, check)
	for a := -fixed.Pi; a <= fixed.Pi; a += 100_003 {
		check(t, a.Sin(), a.Cos())
	}
}
