package client

import (
	"time"

	"github.com/sametick/sametick"
)

// Stats are a session's present delays, and its counts since it began.
type Stats struct {
	// Connected is false while the server does not answer, and the session tries to reach it.
	Connected bool
	// Resumes counts the times that it took its seat back over a new connection.
	Resumes int
	// Transport is "udp", "webtransport", "websocket", "peer" or "replay".
	Transport string

	// Host is the account of the player who hosts, if one does, and Hosting says that it is this session.
	Host    string
	Hosting bool
	// Path is the way to that player: "direct", "relay", "relay-tcp", "local" while Hosting, or empty while there is none.
	Path string
	// Migrations counts the times that the match has had a new host under this session.
	Migrations int

	// RTT is the smoothed round trip, and Jitter its mean deviation.
	RTT, Jitter time.Duration
	// ViewDelay is how far other rows are shown behind the player's own.
	ViewDelay time.Duration
	// InputDelay is how long an input takes to show, under an input model.
	InputDelay time.Duration
	// WaitingFor is a player for whom the match stands still, or zero.
	WaitingFor sametick.Player

	// BytesSent and BytesReceived count each packet's headers as UDP over IPv4 has them.
	BytesSent, BytesReceived int64
	// PacketsLost counts those of PacketsSent that were never acknowledged.
	PacketsSent, PacketsLost int64
	// Queued is how many reliable bytes the server has not yet acknowledged. It
	// is above zero while a command is pending.
	Queued int
	// Updates counts the snapshots or batches of inputs received, and Rows the changed rows in them.
	Updates, Rows int64
	// Corrections counts the times that a prediction proved wrong.
	Corrections int64
	// Rollbacks counts the times that an input model ran ticks again, and RerunTicks those ticks.
	Rollbacks, RerunTicks int64
	// Ticks counts those that fell due, and Stalls those that had to wait.
	Ticks, Stalls int64
	// Desyncs counts the times that the State here differed from the host's.
	Desyncs int64
}

// Stats returns the figures so far.
func (s *Session[S, I]) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.core.Stats()
	stats := Stats{
		Connected: c.Connected, Resumes: c.Resumes, Migrations: c.Migrations, Transport: "replay", Queued: c.Queued,
		RTT: c.RTT, Jitter: c.Jitter, ViewDelay: c.ViewDelay,
		BytesSent: c.BytesSent, BytesReceived: c.BytesReceived, PacketsSent: c.PacketsSent, PacketsLost: c.PacketsLost,
		Updates: c.Snapshots, Rows: c.Rows, Corrections: c.Corrections,
		WaitingFor: sametick.Player(c.WaitingFor), InputDelay: c.InputDelay, Rollbacks: c.Rollbacks, RerunTicks: c.RerunTicks, Ticks: c.Ticks, Stalls: c.Stalls, Desyncs: c.Desyncs,
	}
	if s.dialer != nil {
		stats.Transport = s.dialer.transport()
	} else if s.peer != nil {
		stats.Transport = "peer"
		stats.Path, stats.Host, stats.Hosting = s.peer.Stats()
	}
	return stats
}
