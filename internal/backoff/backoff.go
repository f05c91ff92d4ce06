// Package backoff spaces out the attempts to reach something that does not answer.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Policy is a pause that starts at First, and doubles with each failure up to Longest.
type Policy struct{ First, Longest time.Duration }

// Pause waits after so many failures in a row, and reports false if ctx ended first. It takes
// from half of the pause to all of it, so that those who failed together do not come back together.
func (p Policy) Pause(ctx context.Context, failures int) bool {
	most := min(p.First<<min(max(failures-1, 0), 16), p.Longest)
	return Sleep(ctx, most/2+rand.N(most/2))
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
