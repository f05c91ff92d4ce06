// Package ration limits how often each address may do something.
package ration

import (
	"maps"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"
)

const (
	maxSources    = 16384
	sweepInterval = time.Second
)

// Rate is how many times one source may, in a second and at once.
type Rate struct{ PerSecond, Burst float64 }

func (r Rate) bucket() *rate.Limiter { return rate.NewLimiter(rate.Limit(r.PerSecond), int(r.Burst)) }

// Limiter has a ration for each Source, and one for all of loopback. It is safe for concurrent use.
type Limiter struct {
	each     Rate
	loopback *rate.Limiter
	overflow *rate.Limiter // shared by the sources that there is no room for

	mu      sync.Mutex
	sources map[netip.Addr]*rate.Limiter
	sweptAt time.Time
}

// NewLimiter starts every source with a whole burst.
func NewLimiter(each, loopback Rate) *Limiter {
	return &Limiter{each: each, loopback: loopback.bucket(), overflow: each.bucket(), sources: map[netip.Addr]*rate.Limiter{}}
}

// Source is what one user can be taken to hold: an IPv4 address, or an IPv6 /64.
func Source(addr netip.Addr) netip.Addr {
	if addr.Is6() && !addr.IsLoopback() {
		return netip.PrefixFrom(addr, 64).Masked().Addr()
	}
	return addr
}

// Allow takes one from an address's ration, if there is one.
func (l *Limiter) Allow(now time.Time, addr netip.Addr) bool {
	if addr.IsLoopback() {
		return l.loopback.AllowN(now, 1)
	}
	source := Source(addr)
	l.mu.Lock()
	defer l.mu.Unlock()
	bucket := l.sources[source]
	if bucket == nil {
		if !l.makeRoom(now) {
			return l.overflow.AllowN(now, 1)
		}
		bucket = l.each.bucket()
		l.sources[source] = bucket
	}
	return bucket.AllowN(now, 1)
}

// makeRoom forgets only full buckets, so being forgotten gains a source nothing.
func (l *Limiter) makeRoom(now time.Time) bool {
	if len(l.sources) >= maxSources && now.Sub(l.sweptAt) >= sweepInterval {
		l.sweptAt = now
		maps.DeleteFunc(l.sources, func(_ netip.Addr, bucket *rate.Limiter) bool {
			return bucket.TokensAt(now) >= float64(bucket.Burst())
		})
	}
	return len(l.sources) < maxSources
}
