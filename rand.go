package sametick

import (
	"math/bits"
	"math/rand/v2"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// Rand is a stream of random numbers that is the same on every machine, and in
// every release. It is a math/rand/v2 Source, but that package's NormFloat64,
// ExpFloat64 and Zipf compute with floats, and are not safe in Step.
type Rand struct {
	state  uint64
	secret *rand.ChaCha8
}

const goldenGamma = 0x9e3779b97f4a7c15

// scramble is the output function of SplitMix64.
func scramble(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func randState(w *state.World, key uint64) uint64 {
	return scramble(scramble(w.Seed+w.Tick*goldenGamma) ^ scramble(key+goldenGamma))
}

// Uint64 returns the next 64 random bits.
func (r *Rand) Uint64() uint64 {
	if r.secret != nil {
		return r.secret.Uint64()
	}
	r.state += goldenGamma
	return scramble(r.state)
}

// IntN returns a number from 0 to n-1, or 0 if n is not positive.
func (r *Rand) IntN(n int) int { return int(r.below(uint64(max(n, 1)))) }

// Between returns a number that is at least low and below high, or low if there is none.
func (r *Rand) Between(low, high fixed.Num) fixed.Num {
	if high <= low {
		return low
	}
	return low + fixed.Num(r.below(uint64(high-low)))
}

// Shuffle puts n things in a random order, with every order equally likely. It
// calls swap to exchange two of them.
func (r *Rand) Shuffle(n int, swap func(i, j int)) {
	for ; n > 1; n-- {
		swap(n-1, r.IntN(n))
	}
}

// below has no bias: it draws again rather than favour some results.
func (r *Rand) below(n uint64) uint64 {
	for {
		if result, rest := bits.Mul64(r.Uint64(), n); rest >= n || rest >= -n%n {
			return result
		}
	}
}
