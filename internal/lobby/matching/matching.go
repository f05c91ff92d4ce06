// Package matching seats the tickets of one queue in matches. It has no clock:
// the caller says how long each ticket has waited. docs/lobby-reference.md gives the rules.
package matching

import (
	"math"
	"slices"
	"time"
)

// Unreachable stands in Ticket.Trips for a region that was not measured.
const Unreachable = math.MaxUint16

// Ticket is a player or a party that waits.
type Ticket struct {
	Size   int
	Rating float64 // the players' mean Mu
	Waited time.Duration
	// Trips are round trips in ms, by region. With none, any region will do.
	// Regions past its end are Unreachable.
	Trips []uint16
}

// Opening is a running match that has seats to fill.
type Opening struct {
	Region int
	Rating float64
	Free   []int // seats, by team
}

// Seat puts Count of a ticket's players in a team. Both indexes are from 0.
// A ticket has several only if it is larger than a team.
type Seat struct{ Ticket, Team, Count int }

// Match is a new match, or all that a pass adds to one Opening.
type Match struct {
	Region  int
	Opening int // an index, or -1 for a new match
	Seats   []Seat
}

// Matcher holds memory that passes reuse, one at a time. The zero value is ready.
type Matcher struct {
	queue    queue
	backfill backfill
	lineup   lineup
	balancer balancer

	matches []Match
	seats   []Seat // of all the matches
}

// Pass seats whom it can, longest wait first: in openings, then in new matches.
// It changes and keeps none of its arguments, and the result is the caller's own.
// A ticket that is empty or larger than a match is passed over, as is an opening
// in no known region. With no regions or no seats there are no matches.
func (m *Matcher) Pass(rules Rules, regions int, tickets []Ticket, openings []Opening) []Match {
	if regions < 1 || rules.Teams < 1 || rules.TeamSize < 1 {
		return nil
	}
	m.matches, m.seats = m.matches[:0], m.seats[:0]
	m.queue.load(rules.withDefaults(), regions, tickets)
	m.fill(openings)
	m.lineup.reset(&m.queue)
	for _, oldest := range m.queue.byWait {
		if m.queue.waits(oldest) && m.lineup.find(oldest) {
			m.start()
		}
	}
	return m.result()
}

// start makes a new match of the lineup.
func (m *Matcher) start() {
	q, seats := &m.queue, m.lineup.seats
	m.balancer.balance(q, seats, len(m.lineup.free))
	for _, s := range seats {
		q.remove(s.Ticket)
	}
	m.add(q.fairestRegion(seats), -1, seats)
}

// add records a match. Until here, a Seat's Ticket is an index of queue.entries.
func (m *Matcher) add(region, opening int, seats []Seat) {
	from := len(m.seats)
	for _, s := range seats {
		m.seats = append(m.seats, Seat{m.queue.entries[s.Ticket].ticket, s.Team, s.Count})
	}
	m.matches = append(m.matches, Match{region, opening, m.seats[from:]})
}

func (m *Matcher) result() []Match {
	if len(m.matches) == 0 {
		return nil
	}
	matches, seats := slices.Clone(m.matches), slices.Clone(m.seats)
	for i := range matches {
		n := len(matches[i].Seats)
		matches[i].Seats, seats = seats[:n:n], seats[n:]
	}
	return matches
}

// resized returns n elements of any value, in the memory of s if they fit.
func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }
