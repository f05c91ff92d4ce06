package sametick_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sametick/sametick/fixed"
)

// draw gives a match's first numbers from Rand and Secret at a tick. A busy match
// has drawn others before.
func draw(t *testing.T, seed uint64, ticks int, key uint64, busy bool) (public, secret uint64) {
	t.Helper()
	sc := newScript(t, seed)
	for range ticks {
		sc.run(func(_ *world, tk *tick) {
			if busy {
				tk.Rand(key).Uint64()
				tk.Rand(key + 1).Uint64()
				tk.Secret().Uint64()
			}
			public, secret = tk.Rand(key).Uint64(), tk.Secret().Uint64()
		})
	}
	return public, secret
}

func TestRandDependsOnlyOnMatchTickAndKey(t *testing.T) {
	seen := map[uint64]bool{}
	for i := range 64 {
		seed, ticks, key := uint64(i%4), 1+i/4%4, uint64(i/16)
		quiet, secret := draw(t, seed, ticks, key, false)
		busy, laterSecret := draw(t, seed, ticks, key, true)
		if quiet != busy || seen[quiet] || secret == quiet || secret == laterSecret {
			t.Fatalf("seed %d, tick %d, key %d: drew %#x and %#x, and the secrets %#x and %#x", seed, ticks, key, quiet, busy, secret, laterSecret)
		}
		seen[quiet], seen[secret] = true, true
	}
	if len(seen) != 64+16 {
		t.Fatalf("%d secrets for 16 ticks of 4 matches", len(seen)-64)
	}
}

func TestRandIsTheSameOnEveryMachine(t *testing.T) {
	if public, secret := draw(t, 1, 2, 3, false); public != 0xe23967064b1acc16 || secret != 0x1eea148a1f3f8b19 {
		t.Fatalf("seed 1 gave %#x and %#x", public, secret)
	}
}

func TestRandCoversItsRangesEvenly(t *testing.T) {
	newScript(t, 1).run(func(_ *world, tk *tick) {
		r := tk.Rand(0)
		var whole, between [6]int
		for range 6000 {
			whole[r.IntN(6)]++
			between[r.Between(-3*fixed.One, 3*fixed.One).Floor()+3]++
		}
		if counts := slices.Concat(whole[:], between[:]); slices.Min(counts) < 880 || slices.Max(counts) > 1120 {
			t.Errorf("seed 1 gave the counts %v", counts)
		}
		if r.IntN(0) != 0 || r.IntN(-1) != 0 || r.Between(5, 5) != 5 || r.Between(fixed.Min, fixed.Max) == fixed.Min {
			t.Error("seed 1: an empty or a huge range went wrong")
		}
		if order := rand.New(r).Perm(20); slices.IsSorted(order) {
			t.Errorf("seed 1 shuffled to %v", order)
		}
	})
}
