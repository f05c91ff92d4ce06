package netcode

import (
	"math"
	"testing"

	"pgregory.net/rapid"
)

func TestReplayWindowMatchesASet(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			w      replayWindow
			newest uint64
			seen   = map[uint64]bool{}
		)
		base := rapid.SampledFrom([]uint64{0, 1 << 32, math.MaxUint64 - 4*replayWindowSize}).Draw(t, "base")
		for range 200 {
			lap := rapid.Uint64Range(0, 3).Draw(t, "lap")
			sequence := base + lap*replayWindowSize + rapid.Uint64Range(0, replayWindowSize).Draw(t, "offset")
			want := !seen[sequence] && (sequence > newest || newest-sequence < replayWindowSize)
			if got := w.fresh(sequence); got != want {
				t.Fatalf("fresh(%d) = %v with the newest at %d", sequence, got, newest)
			}
			if want {
				w.mark(sequence)
				seen[sequence], newest = true, max(newest, sequence)
			}
		}
	})
}
