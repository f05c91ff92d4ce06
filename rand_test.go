package sametick_test

import (
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sametick/sametick"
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

func TestFirstRandomNumbersNeverChange(t *testing.T) {
	if public, secret := draw(t, 1, 2, 3, false); public != 0xe23967064b1acc16 || secret != 0x1eea148a1f3f8b19 {
		t.Fatalf("seed 1 gave %#x and %#x", public, secret)
	}
}

// randomSources is what Setup and Tick share.
type randomSources interface {
	Rand(key uint64) *sametick.Rand
	Secret() *sametick.Rand
}

// hashDraws hashes what use writes, in Setup and on each tick of a few matches.
func hashDraws(t *testing.T, use func(io.Writer, randomSources)) uint64 {
	t.Helper()
	hash, game := fnv.New64a(), gameOf[world]()
	game.Setup = func(_ *world, setup *sametick.Setup) error {
		use(hash, setup)
		return nil
	}
	game.Step = func(_ *world, tk *tick) { use(hash, tk) }
	for _, seed := range []uint64{0, 1, 1 << 32, math.MaxUint64} {
		sim, err := sametick.NewSim(game, sametick.SimOptions{Seed: seed})
		must(t, err)
		for range 260 {
			must(t, sim.Step())
		}
	}
	return hash.Sum64()
}

// Replays and peers depend on each number, and on how many bits each method uses up.
func TestRandsResultsNeverChange(t *testing.T) {
	for _, method := range []struct {
		name           string
		public, secret uint64
		call           func(r *sametick.Rand) string
	}{
		{"Uint64", 0x1bbbb0b5cbadb289, 0xfedacdec77772e23, func(r *sametick.Rand) string { return fmt.Sprint(r.Uint64()) }},
		{"IntN", 0x23f52b743602a194, 0xaf3f2c90760c9ac6, func(r *sametick.Rand) string {
			return fmt.Sprint(r.IntN(-1), r.IntN(0), r.IntN(1), r.IntN(6), r.IntN(math.MaxInt32))
		}},
		{"Between", 0xe90c99e08d5e5f1c, 0x8e0ac71577cfc101, func(r *sametick.Rand) string {
			// The last range is just over half of all numbers, so about half of its draws are redrawn.
			return fmt.Sprint(r.Between(5, 5), r.Between(-fixed.Pi, fixed.Pi), r.Between(fixed.Min, fixed.Max), r.Between(-9, fixed.Max))
		}},
		{"Shuffle", 0x92c024672762a2ed, 0xda132e01b3a950f8, func(r *sametick.Rand) string {
			deck := []byte("abcdefghijklm")
			r.Shuffle(len(deck), func(i, j int) { deck[i], deck[j] = deck[j], deck[i] })
			return string(deck)
		}},
	} {
		public := hashDraws(t, func(w io.Writer, from randomSources) {
			for _, key := range []uint64{0, 1, 1 << 32, math.MaxUint64} {
				r := from.Rand(key)
				fmt.Fprintln(w, method.call(r), r.Uint64())
			}
		})
		secret := hashDraws(t, func(w io.Writer, from randomSources) {
			fmt.Fprintln(w, method.call(from.Secret()), from.Secret().Uint64())
		})
		if public != method.public || secret != method.secret {
			t.Errorf("%s hashes to %#016x, %#016x for Rand and Secret, want %#016x, %#016x", method.name, public, secret, method.public, method.secret)
		}
	}
}

func TestShuffleGivesEveryOrderEvenly(t *testing.T) {
	newScript(t, 1).run(func(_ *world, tk *tick) {
		r, counts := tk.Rand(0), map[[3]int]int{}
		for range 6000 {
			order := [3]int{1, 2, 3}
			r.Shuffle(len(order), func(i, j int) { order[i], order[j] = order[j], order[i] })
			counts[order]++
		}
		for _, count := range counts {
			if count < 920 || count > 1080 {
				t.Fatalf("seed 1 gave the counts %v", counts)
			}
		}
		for _, n := range []int{math.MinInt, 0, 1} {
			r.Shuffle(n, func(i, j int) { t.Fatalf("swapped %d and %d of %d things", i, j, n) })
		}
	})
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
