//go:build !js

package server

import (
	"cmp"
	"context"
	"time"
)

const (
	// maxLag is how far behind a server still runs every tick. Further behind,
	// it lets the time go, and the match runs that much later.
	maxLag = 250 * time.Millisecond
	// shutdownTime is how long players get to hear that the server is stopping.
	shutdownTime = 2 * time.Second
	// dropsInterval is the least time between log lines about dropped datagrams.
	dropsInterval = 10 * time.Second
)

// loop ticks the host until the match is over.
func (s *Server) loop(ctx context.Context, failed <-chan error) error {
	timer := time.NewTimer(0)
	defer timer.Stop()
	drops := dropLog{server: s}
	defer drops.write()
	var failure error
	var deadline time.Duration
	stopped := ctx.Done()
	stop := func() {
		s.host.Stop()
		stopped, failed, deadline = nil, nil, s.now()+shutdownTime
	}
	for next := s.now(); !s.host.Done() && (deadline == 0 || next < deadline || !s.host.Stopped()); {
		select {
		case <-stopped:
			stop()
			continue
		case failure = <-failed:
			stop()
			continue
		case <-timer.C:
		}
		now := s.now()
		failure = cmp.Or(failure, s.host.Tick(now))
		if s.host.Ended() {
			s.stopJobs()
		}
		s.mu.Lock()
		s.stats = Stats{Tick: s.host.World().Tick, Players: s.host.Players(), Dropped: s.ports.dropped()}
		s.lastTick = s.epoch.Add(now)
		s.mu.Unlock()
		if now-drops.at >= dropsInterval {
			drops.write()
		}
		now = s.now()
		if next += s.host.TickLength(); now-next > maxLag {
			next = now
		}
		timer.Reset(next - now)
	}
	return failure
}

// dropLog reports dropped datagrams, seldom enough that a flood cannot fill the log.
type dropLog struct {
	server *Server
	at     time.Duration
	total  uint64
}

func (l *dropLog) write() {
	s := l.server
	total := s.ports.dropped()
	if total == l.total {
		return
	}
	l.at, l.total = s.now(), total
	d := s.ports.native.Drops()
	s.log.Warn("dropped datagrams", "total", total, "malformed", d.Malformed, "unknown_sender", d.UnknownSender,
		"unauthentic", d.Unauthentic, "replayed", d.Replayed, "bad_token", d.BadToken, "used_token", d.UsedToken,
		"expired_token", d.ExpiredToken, "history_full", d.HistoryFull)
}
