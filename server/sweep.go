//go:build !js

package server

import (
	"context"
	"log/slog"
	"time"
)

const (
	// sweepInterval is how often the UDP port is read while no match ticks.
	sweepInterval = 250 * time.Millisecond
	// dropsInterval is the least time between log lines about dropped datagrams,
	// so that a flood cannot fill the log.
	dropsInterval = 10 * time.Second
)

// sweep does the server's own periodic work, until Close.
func (s *Server) sweep() {
	reads, reports := time.NewTicker(sweepInterval), time.NewTicker(dropsInterval)
	defer reads.Stop()
	defer reports.Stop()
	var reported uint64
	for {
		select {
		case <-reads.C:
			s.ports.native.Sweep(s.now(), sweepInterval/2)
		case <-reports.C:
			reported = s.reportDrops(reported)
		case <-s.closed:
			s.reportDrops(reported)
			return
		}
	}
}

// reportDrops logs the drops if their total is not the one last reported, and returns it.
func (s *Server) reportDrops(reported uint64) uint64 {
	drops := s.census().drops
	drops.Untimely = 0 // the spare copies that every handshake and goodbye has
	total := drops.Total()
	if total == reported {
		return total
	}
	attrs := []slog.Attr{slog.Uint64("total", total)}
	for cause, count := range drops.Causes {
		if count > 0 {
			attrs = append(attrs, slog.Uint64(cause, count))
		}
	}
	s.log.LogAttrs(context.Background(), slog.LevelWarn, "dropped datagrams", attrs...)
	return total
}
