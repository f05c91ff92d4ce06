//go:build !js

package server

import (
	"time"

	"github.com/sametick/sametick/internal/model/engine"
)

// loop is what a match's goroutine keeps to itself.
type loop struct {
	*Match
	deadline time.Duration // for the goodbyes; zero until the match is cut short
	draining bool
	aborted  bool
}

// run ticks the host until the match is over.
func (m *Match) run() {
	defer m.retire()
	l := loop{Match: m}
	timer := time.NewTimer(0)
	defer timer.Stop()
	stopping := m.stopping.Done()
	for next := m.server.now(); !l.over(); {
		select {
		case <-stopping:
			stopping = nil
		case <-timer.C:
		}
		began, wasAborted := m.server.now(), l.aborted
		if m.guard(func() { l.tick(began) }) != nil && wasAborted {
			break // not even the goodbyes can be sent
		}
		now := m.server.now()
		m.server.metrics.ticks.Observe((now - began).Seconds())
		if next += m.host.Interval(); now-next > engine.MaxLag {
			next = now
		}
		timer.Reset(next - now)
	}
	m.log.Info("match ended", "tick", m.status().tick)
}

func (l *loop) over() bool {
	late := l.deadline != 0 && l.server.now() >= l.deadline
	return l.host.Done() || late && (l.aborted || l.host.Stopped())
}

func (l *loop) tick(now time.Duration) {
	// A lobby has promised its players their places, and sends no more to a server that drains.
	if !l.draining && l.places == nil && isClosed(l.server.draining) {
		l.draining = true
		l.host.Drain()
	}
	switch {
	case l.aborted:
	case l.panicked.Load():
		l.aborted, l.deadline = true, now+engine.GoodbyeTime
		l.host.Abort()
	case l.deadline == 0 && (isClosed(l.stopping.Done()) || l.draining && !l.host.Ended() && l.host.Players() == 0):
		l.deadline = now + engine.GoodbyeTime
		l.host.Stop()
	}
	err := l.host.Tick(now)
	if err != nil {
		l.log.Error("the match failed", "error", err)
		l.fail(err)
	}
	if l.host.Ended() {
		l.stopAdmits()
		if w := l.host.World(); l.places != nil {
			l.places.end(w.Ended && err == nil && !l.aborted, w.Results)
		}
	}
	l.publish()
}
