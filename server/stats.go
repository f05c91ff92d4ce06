//go:build !js

package server

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/transport/netcode"
)

// stallTime is how long a match may go without a tick before it counts as stalled.
const stallTime = 5 * time.Second

// Stats describe a match as of its last tick.
type Stats struct {
	Tick uint64
	// Players counts the seats that are taken, those that await a resume included.
	Players int
	// Connections has an entry for each player, and one whose Player is zero for each spectator.
	Connections []Connection
}

// Connection describes one player's link to the server.
type Connection struct {
	// Player is the first of the session's, or zero for a spectator.
	Player sametick.Player
	// Connected is false while the player is silent, and the seat waits for them.
	Connected bool
	// Resumes counts the times that the player took their seat back over a new connection.
	Resumes int
	// RTT is the smoothed round trip, and Jitter its mean deviation.
	RTT, Jitter time.Duration
	// Rate is the bytes a second that congestion control allows the server to send.
	Rate int
	// Queued is the bytes of reliable data that the player has yet to acknowledge.
	Queued int
	// BytesSent and BytesReceived count each packet's headers as UDP over IPv4 has them.
	BytesSent, BytesReceived int64
	// PacketsLost counts those of PacketsSent that were never acknowledged.
	PacketsSent, PacketsLost int64
	// Under Lockstep and Rollback, Waited is how long the match has stood still for
	// the player. Speed is the percent of real time that their machine says it can
	// run, and under Lockstep, InputDelay is what their link asks of everyone.
	Waited, InputDelay time.Duration
	Speed              int
}

// Stats returns the figures of the last tick, which the caller may keep.
func (m *Match) Stats() Stats {
	m.mu.Lock()
	defer m.mu.Unlock()
	stats := Stats{Tick: m.latest.tick, Players: m.latest.players, Connections: make([]Connection, len(m.connections))}
	for i, c := range m.connections {
		stats.Connections[i] = Connection{
			Player: sametick.Player(c.Player), Connected: c.Connected, Resumes: c.Resumes,
			RTT: c.RTT, Jitter: c.Jitter, Rate: c.Rate, Queued: c.Queued, Waited: c.Waited, InputDelay: c.Need, Speed: c.Speed,
			BytesSent: c.BytesSent, BytesReceived: c.BytesReceived, PacketsSent: c.PacketsSent, PacketsLost: c.PacketsLost,
		}
	}
	return stats
}

// status is what a match tells other goroutines after each tick.
type status struct {
	open, ended bool
	at          time.Duration
	tick        uint64
	players     int
	totals
}

// totals are counts that only grow.
type totals struct {
	host  session.HostStats
	drops netcode.Drops
}

func (t *totals) add(other totals) {
	sum, h := &t.host, &other.host
	sum.Joins += h.Joins
	sum.Resumes += h.Resumes
	sum.Desyncs += h.Desyncs
	sum.Violations += h.Violations
	for reason, count := range h.Leaves {
		sum.Leaves[reason] += count
	}
	sum.Add(h.Stats)
	t.drops.Add(other.drops)
}

func (m *Match) publish() {
	latest := status{
		open: true, ended: m.host.Ended(), at: m.server.now(), tick: m.host.World().Tick, players: m.host.Players(),
		totals: totals{host: m.host.Stats(), drops: m.native.Drops()},
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.latest, m.connections = latest, m.host.Connections(m.connections[:0])
}

func (m *Match) status() status {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.latest
}

// census sums up a server, over its past matches too.
type census struct {
	matches, stalled, players int
	totals
}

func (s *Server) census() census {
	unsorted := s.ports.native.Drops()
	s.mu.Lock()
	defer s.mu.Unlock()
	c := census{totals: s.retired}
	c.drops.Add(unsorted)
	for _, m := range s.matches {
		status := m.status()
		c.add(status.totals)
		if status.open {
			c.matches++
			c.players += status.players
			if s.now()-status.at > stallTime {
				c.stalled++
			}
		}
	}
	return c
}
