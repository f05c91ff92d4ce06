package codec

import (
	"math/bits"

	"github.com/sametick/sametick/internal/wire"
)

// Spacing is the fewest ticks between two baselines, unless that would mean
// going back more than two samples. Rounding makes a line through neighbours noisy.
const Spacing = 2

// Slope is how far past the newer of two baselines a tick lies, as a share of
// the time between them, with 16 bits after the point.
type Slope int64

// NewSlope takes the ticks in order of age, the newest first. They must differ.
func NewSlope(tick, baseline, older uint64) Slope {
	return Slope(min(tick-baseline, 1<<15) << 16 / (baseline - older))
}

// Further is how far a word goes on, after going so far between its baselines.
// It wraps on overflow, which both peers do alike.
func (s Slope) Further(way int64) int64 { return (way*int64(s) + 1<<15) >> 16 }

// Predict sets errors to how far a row's words are from the line through two
// baselines, and reports whether that is the better predictor.
func (s *Shape) Predict(errors, words, base, older []int64, slope Slope) bool {
	n, tiny := len(s.moves), true
	errors, words, base, older = errors[:n], words[:n], base[:n], older[:n]
	for i, moves := range s.moves {
		errors[i] = words[i] - base[i] - slope.Further((base[i]-older[i])&moves)
		tiny = tiny && uint64(errors[i]+Tiny) < 2*Tiny
	}
	return tiny || LineWins(errors, words, base)
}

// Tiny bounds the errors that are too small for another predictor to be worth trying.
const Tiny = 4

// LineWins reports whether a line's errors cost less than those of Hold.
func LineWins(errors, words, base []int64) bool {
	// An exception has a price of its own, so Hold must win by more than a few bits.
	lead := 3
	for i, v := range words {
		lead += size(v-base[i]) - size(errors[i])
	}
	return lead >= 0
}

// size is about how many bits a number takes.
func size(v int64) int { return bits.Len64(wire.Zigzag(v)) }

// Restore undoes Predict.
func (s *Shape) Restore(words, errors, base, older []int64, slope Slope) {
	n := len(s.moves)
	errors, words, base, older = errors[:n], words[:n], base[:n], older[:n]
	for i, moves := range s.moves {
		words[i] = errors[i] + base[i] + slope.Further((base[i]-older[i])&moves)
	}
}
