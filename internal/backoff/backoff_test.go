package backoff

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestPausesDoubleUpToTheLongestAndEndWithTheirContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := Policy{First: time.Second, Longest: 10 * time.Second}
		for failures, most := range map[int]time.Duration{0: time.Second, 1: time.Second, 3: 4 * time.Second, 5: p.Longest, 1000: p.Longest} {
			began := time.Now()
			if ok, took := p.Pause(t.Context(), failures), time.Since(began); !ok || took < most/2 || took > most {
				t.Errorf("after %d failures: %v, in %v", failures, ok, took)
			}
		}
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if p.Pause(ctx, 1) {
			t.Error("a pause outlasted its context")
		}
	})
}
