package ration

import (
	"net/netip"
	"testing"
	"time"
)

const sourceRate, sourceBurst, loopbackBurst = 20, 128, 2048

func newLimiter() *Limiter {
	return NewLimiter(Rate{sourceRate, sourceBurst}, Rate{500, loopbackBurst})
}

func TestEachSourceHasItsOwnRation(t *testing.T) {
	l, start := newLimiter(), time.Unix(1_700_000_000, 0)
	for _, step := range []struct {
		after  time.Duration
		source string
		want   int
	}{
		{0, "192.0.2.1", sourceBurst},
		{0, "192.0.2.2", sourceBurst},
		{time.Second, "192.0.2.1", sourceRate},
		{0, "2001:db8::1", sourceBurst},
		{0, "2001:db8::ffff:2", 0},
		{0, "2001:db8:0:1::1", sourceBurst},
		{0, "127.0.0.1", loopbackBurst},
		{0, "127.0.0.2", 0},
	} {
		got := 0
		for range 2 * loopbackBurst {
			if l.Allow(start.Add(step.after), netip.MustParseAddr(step.source)) {
				got++
			}
		}
		if got != step.want {
			t.Errorf("%s after %v: %d allowed, want %d", step.source, step.after, got, step.want)
		}
	}
}

func TestManySourcesTakeBoundedMemory(t *testing.T) {
	l, now := newLimiter(), time.Unix(1_700_000_000, 0)
	allowed := 0
	for i := range 2 * maxSources {
		if l.Allow(now, netip.AddrFrom4([4]byte{10, 0, byte(i >> 8), byte(i)})) {
			allowed++
		}
	}
	if len(l.sources) != maxSources || allowed != maxSources+sourceBurst {
		t.Errorf("kept %d sources and allowed %d", len(l.sources), allowed)
	}
	if !l.Allow(now.Add(sweepInterval), netip.MustParseAddr("192.0.2.1")) || len(l.sources) != 1 {
		t.Errorf("%d sources remain after all went quiet", len(l.sources))
	}
}
