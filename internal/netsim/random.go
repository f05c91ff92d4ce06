package netsim

import (
	"math/rand/v2"
	"net/netip"

	"github.com/sametick/sametick/fixed"
)

// stream is a source of randomness that uses integers only, so that it gives the
// same run on every platform.
type stream struct{ pcg rand.PCG }

func newStream(seed uint64) stream {
	return stream{*rand.NewPCG(derive(seed, 1), derive(seed, 2))}
}

// happens draws once whatever the chance, so that a higher chance strikes the
// same packets as a lower one, and more.
func (s *stream) happens(chance fixed.Num) bool {
	return fixed.Num(s.pcg.Uint64()>>32) < chance
}

// normal returns a draw with mean 0 and standard deviation 1, within ±6: the sum
// of twelve uniform draws of 16 bits.
func (s *stream) normal() fixed.Num {
	const mask = 1<<16 - 1
	var sum uint64
	for range 3 {
		r := s.pcg.Uint64()
		sum += r&mask + r>>16&mask + r>>32&mask + r>>48
	}
	return (fixed.Num(sum) - 6*mask) << 16
}

// exponential returns a draw with mean 1 by von Neumann's method, which needs no
// logarithm: a falling run of uniform draws that starts at x is odd with chance e^-x.
func (s *stream) exponential() fixed.Num {
	for whole := fixed.Num(0); ; whole += fixed.One {
		first, odd := s.pcg.Uint64(), true
		for last, next := first, s.pcg.Uint64(); next < last; last, next = next, s.pcg.Uint64() {
			odd = !odd
		}
		if odd {
			return whole + fixed.Num(first>>32)
		}
	}
}

// derive returns a seed that is unrelated to those of other labels, by way of
// SplitMix64's finaliser.
func derive(seed, label uint64) uint64 {
	z := seed + (label+1)*0x9E3779B97F4A7C15
	z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
	z = (z ^ z>>27) * 0x94D049BB133111EB
	return z ^ z>>31
}

func deriveFromAddr(seed uint64, addr netip.AddrPort) uint64 {
	for _, b := range addr.Addr().As16() {
		seed = derive(seed, uint64(b))
	}
	return derive(seed, uint64(addr.Port()))
}
