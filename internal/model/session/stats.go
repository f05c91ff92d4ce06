package session

import (
	"cmp"
	"time"

	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/state"
)

// HostStats are a host's counts so far.
type HostStats struct {
	// SnapshotBytes is the size of all snapshots, and RowsUpToDate the number
	// of rows that they left up to date, changed or not.
	SnapshotBytes, RowsUpToDate int64
	// RowsSent counts the rows that they held, repeats and removals included.
	RowsSent int64
	// RowsPostponed counts the changed rows that had no room in one.
	RowsPostponed int64

	Joins, Resumes, Desyncs, Violations int64
	Leaves                              [10]int64 // by sametick.LeaveReason
	conn.Stats
}

// Connection describes that of a seated player, or of a spectator, whose Player is zero.
type Connection struct {
	Player state.Player
	// Connected is false while the player is silent, and the seat waits for them.
	Connected   bool
	Resumes     int
	RTT, Jitter time.Duration
	Rate        int // the bytes a second that the host allows itself
	Queued      int // reliable bytes that are not yet acknowledged
	conn.Stats
	Drag
}

// Drag is what a guest costs the others under an input model.
type Drag struct {
	// Waited is how long the match has stood still for them, and Need the input delay that they ask for.
	Waited, Need time.Duration
	Speed        int // the percent of real time that they say they keep up with
}

// ClientStats are a session's counts so far, and its present delays.
type ClientStats struct {
	conn.Stats
	RTT, Jitter time.Duration
	Connected   bool // false while the host does not answer
	Resumes     int
	Migrations  int
	Queued      int // reliable bytes that the host has not acknowledged, or of commands that are pending
	// ViewDelay is how far other rows are shown behind the predicted ones.
	ViewDelay time.Duration
	// InputDelay is how far the inputs that are given run ahead of the View.
	InputDelay time.Duration
	// WaitingFor is a player for whom the match stands still, or zero.
	WaitingFor state.Player
	// Showing is the match time in the View, under an input model or owners.
	Showing time.Duration

	Snapshots, Rows int64 // updates received, and the changed rows in them
	Corrections     int64
	// Rollbacks counts the times that ticks were run again, and RerunTicks those ticks.
	Rollbacks, RerunTicks int64
	Desyncs               int64
	Ticks, Stalls         int64 // ticks that fell due, and those that could not be simulated at once
	// Given is the tick of the newest input, and Included that of the newest
	// one whose effect is in the View.
	Given, Included uint64
}

// Stats returns the counts so far.
func (h *Host) Stats() HostStats {
	stats := h.Counts
	for _, g := range h.guests {
		stats.Add(g.Conn.Stats())
	}
	return stats
}

// Connections appends those of the seated players and the spectators to dst.
func (h *Host) Connections(dst []Connection) []Connection {
	for _, g := range h.seated {
		c := g.Conn
		for _, seat := range g.Seats[:max(len(g.Seats), 1)] {
			dst = append(dst, Connection{
				Player: seat.Player, Connected: connected(c, h.Now), Resumes: g.resumes,
				RTT: c.RTT(), Jitter: c.Jitter(), Rate: c.Rate(), Queued: c.Queued(), Stats: c.Stats(), Drag: g.Drag,
			})
		}
	}
	return dst
}

// Stats returns the counts so far.
func (c *Client) Stats() ClientStats {
	s := c.Counts
	if c.Conn != nil {
		s.Stats, s.RTT, s.Jitter = c.Conn.Stats(), c.Conn.RTT(), c.Conn.Jitter()
		s.Connected, s.Queued = c.Connected(), max(c.Conn.Queued(), c.outbox.bytes+c.outbox.pending)
	}
	if c.side != nil {
		s = c.side.Complete(s)
	}
	s.WaitingFor = cmp.Or(c.pausedFor, s.WaitingFor)
	s.add(&c.past)
	return s
}

// add adds the counts from the session's earlier hosts.
func (s *ClientStats) add(past *ClientStats) {
	s.Add(past.Stats)
	s.Resumes, s.Migrations, s.Desyncs = s.Resumes+past.Resumes, s.Migrations+past.Migrations, s.Desyncs+past.Desyncs
	s.Snapshots, s.Rows, s.Corrections = s.Snapshots+past.Snapshots, s.Rows+past.Rows, s.Corrections+past.Corrections
	s.Rollbacks, s.RerunTicks = s.Rollbacks+past.Rollbacks, s.RerunTicks+past.RerunTicks
	s.Ticks, s.Stalls = s.Ticks+past.Ticks, s.Stalls+past.Stalls
}

// Remembers counts the guests that the host has, and all else that it holds for
// clients. Both come to zero some time after the last has gone.
func (h *Host) Remembers() (guests, others int) {
	return len(h.guests), len(h.bySecret) + h.byPeer.Len() + len(h.farewells) + len(h.strangers) + len(h.probers) + len(h.saves)
}
