package matching

import (
	"math"
	"time"
)

// Rules are a queue's shape, and how choosy it is.
type Rules struct {
	Teams, TeamSize int
	// MinTeams is the fewest teams that start once a ticket has waited for Wait.
	// Zero means Teams.
	MinTeams int
	Wait     time.Duration

	// Gap is the difference in rating that a new ticket accepts. Zero means 2.
	Gap float64
	// Trip is the round trip that a new ticket accepts. Zero means 50 ms.
	Trip time.Duration
	// Patience is the wait by which both have widened to anything. Zero means a minute.
	Patience time.Duration
}

// Half way to Patience, Gap and Trip have grown by these multiples of themselves.
const gapGrowth, tripGrowth = 4, 2

func (r Rules) withDefaults() Rules {
	if r.MinTeams < 1 || r.MinTeams > r.Teams {
		r.MinTeams = r.Teams
	}
	if r.Gap <= 0 || math.IsNaN(r.Gap) {
		r.Gap = 2
	}
	if r.Trip <= 0 {
		r.Trip = 50 * time.Millisecond
	}
	if r.Patience <= 0 {
		r.Patience = time.Minute
	}
	return r
}

// widening rises from 0, through 1 at half of Patience, to infinity.
func (r Rules) widening(waited time.Duration) float64 {
	if waited >= r.Patience {
		return math.Inf(1)
	}
	waited = max(waited, 0)
	return float64(waited) / float64(r.Patience-waited)
}

// gap is how far from its own rating a ticket looks. One that would now start
// a smaller match takes anybody, so that Wait is a promise whatever the ratings.
func (r Rules) gap(waited time.Duration) float64 {
	if r.Wait > 0 && r.fewestTeams(waited) < r.Teams {
		return math.Inf(1)
	}
	return r.Gap * (1 + gapGrowth*r.widening(waited))
}

// longestTrip is the most ms that a ticket accepts. Its nearest region always passes.
func (r Rules) longestTrip(waited time.Duration, nearest uint16) uint16 {
	if waited >= r.Patience || nearest == Unreachable {
		return Unreachable
	}
	trip := float64(r.Trip) / float64(time.Millisecond)
	return uint16(min(max(trip, float64(nearest))+trip*tripGrowth*r.widening(waited), Unreachable-1))
}

func (r Rules) fewestTeams(waited time.Duration) int {
	if waited >= r.Wait {
		return r.MinTeams
	}
	return r.Teams
}
