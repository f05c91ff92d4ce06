package fixed_test

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"testing"

	"github.com/sametick/sametick/fixed"
)

// Saved replays and peers on other platforms depend on every bit of every
// result, so a more accurate answer is a breaking change too.
func TestResultsNeverChange(t *testing.T) {
	source := rand.NewPCG(1, 2)
	draw := func() fixed.Num { return fixed.Num(source.Uint64()) >> (source.Uint64() % 64) }
	hash := fnv.New64a()
	for range 20_000 {
		a, b := draw(), draw()
		v, w := fixed.Vec2{X: a, Y: b}, fixed.Vec2{X: draw(), Y: draw()}
		fmt.Fprintln(hash, a.Mul(b), a.Div(b), a.Sqrt(), a.Floor(), a.Round(), fixed.Float(a.Float()),
			fixed.Ratio(a.Floor(), b.Floor()), fixed.Dir(a), v.Angle(), v.Dot(w), v.Cross(w), v.Len(), v.Unit(), v.Limit(w.X))
	}
	if got, want := hash.Sum64(), uint64(0x60dfe7a279ed12cc); got != want {
		t.Errorf("results hash to %#x, want %#x", got, want)
	}
}

func TestResultsInSpaceNeverChange(t *testing.T) {
	source := rand.NewPCG(3, 4)
	draw := func() fixed.Num { return fixed.Num(source.Uint64()) >> (source.Uint64() % 64) }
	hash := fnv.New64a()
	for range 5_000 {
		v, w := fixed.Vec3{X: draw(), Y: draw(), Z: draw()}, fixed.Vec3{X: draw(), Y: draw(), Z: draw()}
		q, r := fixed.AxisAngle(v, draw()), fixed.Quat{X: draw(), Y: draw(), Z: draw(), W: draw()}
		fmt.Fprintln(hash, v.Dot(w), v.Cross(w), v.Len(), v.Unit(), v.Limit(w.X),
			q, q.Mul(r), q.Conjugate(), q.Rotate(w), r.Unit(), q.Nlerp(r.Unit(), draw()))
	}
	if got, want := hash.Sum64(), uint64(0xa6d59265b856e948); got != want {
		t.Errorf("results hash to %#x, want %#x", got, want)
	}
}
