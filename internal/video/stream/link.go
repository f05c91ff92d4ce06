//go:build !js

package stream

import (
	"sync"
	"time"
)

// link is a Pace on the real clock, for the goroutines of one player to share.
type link struct {
	epoch time.Time
	mu    sync.Mutex
	pace  *Pace
}

func newLink(limit int) *link { return &link{epoch: time.Now(), pace: NewPace(limit)} }

func (l *link) bitrate() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pace.Bitrate()
}

func (l *link) trip() time.Duration {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pace.Trip()
}

func (l *link) ready() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pace.Ready(time.Since(l.epoch))
}

func (l *link) sent(bytes int) uint16 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.pace.Sent(time.Since(l.epoch), bytes)
}

func (l *link) arrived(number uint16, at time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pace.Arrived(time.Since(l.epoch), number, at)
}

func (l *link) lost(number uint16) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.pace.Lost(number)
}
