package state_test

import (
	"math"
	"testing"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

type body struct {
	X      fixed.Num `net:"position"`
	Y      float64   `net:"precision=0.5,position"`
	Size   float32
	Aim    fixed.Num `net:"angle"`
	Yaw    float64   `net:"angle"`
	Frame  fixed.Num `net:"discrete"`
	Fuel   fixed.Num `net:"to=owner"`
	Health uint8
	Name   string `net:"max=4"`
}

type mixer func(*state.Layout, state.Ref, state.Sample, state.Sample, fixed.Num) error

var blend, lead, extrapolate mixer = (*state.Layout).Blend, (*state.Layout).Lead, (*state.Layout).Extrapolate

// mix mixes a coarse sample for anyone with an exact one for the owner.
func mix(t *testing.T, how mixer, a, b body, share fixed.Num) (got body) {
	t.Helper()
	l, owned := layoutOf[body](t), state.Exact|state.Owned
	from, to := state.Sample{Record: pack(t, l, a, state.Coarse)}, state.Sample{Record: pack(t, l, b, owned), Form: owned}
	must(t, how(l, state.RefTo(&got), from, to, share))
	return got
}

func TestMixingMovesOnlyTheFieldsThatBlend(t *testing.T) {
	const one = fixed.One
	a := body{X: one, Y: 1, Size: 1, Frame: one, Health: 1, Name: "a"}
	b := body{X: 3 * one, Y: 3, Size: 3, Frame: 3 * one, Fuel: 3 * one, Health: 3, Name: "b"}
	for name, c := range map[string]struct{ got, want body }{
		"start":   {mix(t, blend, a, b, 0), a},
		"end":     {mix(t, blend, a, b, one), b},
		"halfway": {mix(t, blend, a, b, one/2), body{X: 2 * one, Y: 2, Size: 2, Frame: one, Health: 1, Name: "a"}},
		"lead":    {mix(t, lead, a, b, one/2), body{X: 2 * one, Y: 2, Size: 2, Frame: 3 * one, Fuel: 3 * one, Health: 3, Name: "b"}},
		"beyond":  {mix(t, extrapolate, a, b, 2*one), body{X: 5 * one, Y: 5, Size: 3, Frame: 3 * one, Fuel: 3 * one, Health: 3, Name: "b"}},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, c.got, c.want)
		}
	}
}

func TestAnglesBlendTheShortWayRound(t *testing.T) {
	a, b := body{Aim: 3 * fixed.One, Yaw: 3}, body{Aim: -3 * fixed.One, Yaw: -3}
	if got := mix(t, blend, a, b, fixed.Half); (got.Aim-fixed.Pi).Abs() > 2 || math.Abs(got.Yaw-math.Pi) > 1e-9 {
		t.Errorf("halfway is %v and %v, want π", got.Aim, got.Yaw)
	}
	if got := mix(t, lead, a, b, fixed.One); got != b {
		t.Errorf("the end is %+v, want %+v", got, b)
	}
}

func TestNumbersTooFarApartDoNotBlend(t *testing.T) {
	a, b := body{X: fixed.Min, Size: 1}, body{X: fixed.Max, Size: float32(math.Inf(1))}
	if got := mix(t, blend, a, b, fixed.Half); got != a {
		t.Errorf("blending gave %+v", got)
	}
	a, b = body{X: fixed.Max / 2}, body{X: fixed.Max - 1, Y: math.MaxFloat64}
	if got := mix(t, extrapolate, a, b, fixed.One+fixed.Half); got != b {
		t.Errorf("extrapolating gave %+v", got)
	}
}

func TestOffsetHoldsACorrectedRowInPlaceAndFades(t *testing.T) {
	l := layoutOf[body](t)
	before, after := body{X: 4 * fixed.One, Y: 4, Size: float32(math.Inf(1)), Health: 9}, body{Size: 1, Health: 1}
	offset := l.NewOffset()
	l.Absorb(offset, pack(t, l, before, whole), pack(t, l, after, whole))
	for _, weight := range []float64{1, 0.5, 0} {
		got, want := after, body{X: fixed.Float(4 * weight), Y: 4 * weight, Size: 1, Health: 1}
		if l.Shift(state.RefTo(&got), offset, weight); got != want {
			t.Errorf("at weight %v got %+v, want %+v", weight, got, want)
		}
	}
}
