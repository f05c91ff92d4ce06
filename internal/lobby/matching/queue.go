package matching

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// queue is the tickets of a pass, indexed by rating, region and size.
type queue struct {
	rules   Rules
	regions int
	entries []entry  // by rating, and then by longest wait
	byWait  []int    // indexes of entries, longest wait first
	trips   []uint16 // a row of regions for each entry
	// sizes are the sizes of party that occur, largest first. An index of it is a class.
	sizes []int
	// pools has the waiting entries of each class that accept each region, and
	// after the last region, all that wait.
	pools []set

	accepted []int // what regionsOf returns
}

type entry struct {
	rating      float64
	waited      time.Duration
	ticket      int
	class       int32
	longestTrip uint16
}

func (q *queue) load(rules Rules, regions int, tickets []Ticket) {
	q.rules, q.regions, q.entries, q.sizes = rules, regions, q.entries[:0], q.sizes[:0]
	for i, t := range tickets {
		if t.Size < 1 || t.Size > rules.Teams*rules.TeamSize {
			continue
		}
		q.entries = append(q.entries, entry{rating: finite(t.Rating), waited: t.Waited, ticket: i})
		if !slices.Contains(q.sizes, t.Size) {
			q.sizes = append(q.sizes, t.Size)
		}
	}
	slices.Sort(q.sizes)
	slices.Reverse(q.sizes)
	slices.SortFunc(q.entries, func(a, b entry) int {
		if a.rating != b.rating {
			return cmp.Compare(a.rating, b.rating)
		}
		return olderFirst(&a, &b)
	})
	n := len(q.entries)
	q.byWait, q.trips = resized(q.byWait, n), resized(q.trips, n*regions)
	q.pools = emptySets(q.pools, (regions+1)*len(q.sizes), n)
	for i, e := range q.entries {
		q.byWait[i] = i
		q.index(i, &tickets[e.ticket])
	}
	slices.SortFunc(q.byWait, func(a, b int) int { return olderFirst(&q.entries[a], &q.entries[b]) })
}

func olderFirst(a, b *entry) int {
	if a.waited != b.waited {
		return cmp.Compare(b.waited, a.waited)
	}
	return a.ticket - b.ticket
}

// finite keeps one bad rating from spoiling the order of all the rest.
func finite(rating float64) float64 {
	if math.IsNaN(rating) {
		return 0
	}
	return min(max(rating, -1e9), 1e9)
}

func (q *queue) index(i int, t *Ticket) {
	trips := q.tripsOf(i)
	if len(t.Trips) == 0 {
		clear(trips)
	} else {
		for region := copy(trips, t.Trips); region < len(trips); region++ {
			trips[region] = Unreachable
		}
	}
	e, class := &q.entries[i], slices.Index(q.sizes, t.Size)
	e.class, e.longestTrip = int32(class), q.rules.longestTrip(t.Waited, slices.Min(trips))
	for region, trip := range trips {
		if trip <= e.longestTrip {
			q.pool(region, class).add(i)
		}
	}
	q.pool(q.anywhere(), class).add(i)
}

// remove takes an entry out of the queue, if it is still there.
func (q *queue) remove(i int) {
	if !q.waits(i) {
		return
	}
	class := q.classOf(i)
	for region, trip := range q.tripsOf(i) {
		if trip <= q.entries[i].longestTrip {
			q.pool(region, class).remove(i)
		}
	}
	q.pool(q.anywhere(), class).remove(i)
}

// anywhere is a region, for pool, that every entry accepts.
func (q *queue) anywhere() int { return q.regions }

func (q *queue) pool(region, class int) *set { return &q.pools[region*len(q.sizes)+class] }
func (q *queue) waits(i int) bool            { return q.pool(q.anywhere(), q.classOf(i)).has(i) }
func (q *queue) classOf(i int) int           { return int(q.entries[i].class) }
func (q *queue) tripsOf(i int) []uint16      { return q.trips[i*q.regions:][:q.regions] }

// regionsOf returns those that an entry accepts, nearest first, until the next call.
func (q *queue) regionsOf(i int) []int {
	trips := q.tripsOf(i)
	q.accepted = q.accepted[:0]
	for region, trip := range trips {
		if trip <= q.entries[i].longestTrip {
			q.accepted = append(q.accepted, region)
		}
	}
	slices.SortStableFunc(q.accepted, func(a, b int) int { return int(trips[a]) - int(trips[b]) })
	return q.accepted
}

// fairestRegion has the least worst round trip, and then the least in total.
func (q *queue) fairestRegion(seats []Seat) int {
	best, bestWorst, bestTotal := 0, math.MaxInt, 0
	for region := range q.regions {
		worst, total := 0, 0
		for _, s := range seats {
			trip := int(q.trips[s.Ticket*q.regions+region])
			if worst, total = max(worst, trip), total+trip*s.Count; worst > bestWorst {
				break
			}
		}
		if worst < bestWorst || worst == bestWorst && total < bestTotal {
			best, bestWorst, bestTotal = region, worst, total
		}
	}
	return best
}
