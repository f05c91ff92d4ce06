package mint

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

// Exchanges per second, and at once, for one source.
const (
	sourceRate    = 20
	sourceBurst   = 128
	loopbackRate  = 500
	loopbackBurst = 2048
)

const (
	maxSources    = 16384
	sweepInterval = time.Second
)

// limiter rations exchanges by source: an IPv4 address, an IPv6 /64, or all of loopback.
type limiter struct {
	loopback *rate.Limiter
	overflow *rate.Limiter // shared by the sources that there is no room for

	mu      sync.Mutex
	sources map[netip.Addr]*rate.Limiter
	sweptAt time.Time
}

func newLimiter() *limiter {
	return &limiter{
		loopback: rate.NewLimiter(loopbackRate, loopbackBurst),
		overflow: rate.NewLimiter(sourceRate, sourceBurst),
		sources:  map[netip.Addr]*rate.Limiter{},
	}
}

func (l *limiter) allow(now time.Time, source netip.Addr) bool {
	if source.IsLoopback() {
		return l.loopback.AllowN(now, 1)
	}
	if source.Is6() {
		source = netip.PrefixFrom(source, 64).Masked().Addr()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket := l.sources[source]
	if bucket == nil {
		if !l.makeRoom(now) {
			return l.overflow.AllowN(now, 1)
		}
		bucket = rate.NewLimiter(sourceRate, sourceBurst)
		l.sources[source] = bucket
	}
	return bucket.AllowN(now, 1)
}

// makeRoom forgets only full buckets, so being forgotten gains a source nothing.
func (l *limiter) makeRoom(now time.Time) bool {
	if len(l.sources) >= maxSources && now.Sub(l.sweptAt) >= sweepInterval {
		l.sweptAt = now
		maps.DeleteFunc(l.sources, func(_ netip.Addr, bucket *rate.Limiter) bool {
			return bucket.TokensAt(now) >= sourceBurst
		})
	}
	return len(l.sources) < maxSources
}
