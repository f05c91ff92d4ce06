package matching

import "math"

// lineup chooses who plays with one entry, the anchor.
type lineup struct {
	seating
	q      *queue
	anchor int
	// near has the candidates of each class, nearest to the anchor's rating first.
	near  [][]candidate
	taken []int // how many of them, by class
	// hopeless marks, by region and class, the anchors that nobody left there can complete.
	hopeless []bool
	search   search
}

type candidate struct {
	entry int
	gap   float64
}

func (l *lineup) reset(q *queue) {
	n := len(q.sizes)
	l.q, l.teamSize = q, q.rules.TeamSize
	l.near, l.taken, l.hopeless = resized(l.near, n), resized(l.taken, n), resized(l.hopeless, len(q.pools))
	clear(l.hopeless)
}

// find seats the most full teams that it can around an anchor, in the nearest
// region that has so many. Anchors must come in order of longest wait.
func (l *lineup) find(anchor int) bool {
	q := l.q
	l.anchor = anchor
	waited := q.entries[anchor].waited
	gap := q.rules.gap(waited)
	bestRegion, bestTeams := none, q.rules.fewestTeams(waited)-1
	try := func(region int) bool {
		if teams := l.look(region, gap, bestTeams+1); teams > 0 {
			bestRegion, bestTeams = region, teams
		}
		return bestTeams == q.rules.Teams
	}
	for i, region := range q.regionsOf(anchor) {
		// One look at the whole queue can spare a look at every other region.
		if i == 1 && !math.IsInf(gap, 1) && l.look(q.anywhere(), gap, bestTeams+1) == 0 {
			break
		}
		if try(region) {
			return true
		}
	}
	// Out of patience, it takes even those who would rather play elsewhere.
	if waited >= q.rules.Patience && try(q.anywhere()) {
		return true
	}
	return bestRegion != none && l.mostTeams(bestRegion, gap, bestTeams) > 0
}

// look is mostTeams, but quick where an earlier anchor of this size had no match at any gap.
func (l *lineup) look(region int, gap float64, fewest int) int {
	q := l.q
	hopeless := &l.hopeless[region*len(q.sizes)+q.classOf(l.anchor)]
	if *hopeless {
		return 0
	}
	teams := l.mostTeams(region, gap, fewest)
	*hopeless = teams == 0 && l.mostTeams(region, math.Inf(1), q.rules.fewestTeams(q.entries[l.anchor].waited)) == 0
	return teams
}

// mostTeams seats as many full teams as it can, and returns 0 if that is under fewest.
func (l *lineup) mostTeams(region int, gap float64, fewest int) int {
	size := l.q.sizes[l.q.classOf(l.anchor)]
	players := size + l.gather(region, gap, l.q.rules.Teams*l.teamSize-size)
	for teams := min(players/l.teamSize, l.q.rules.Teams); teams >= fewest && teams*l.teamSize >= size; teams-- {
		if l.seatNearest(teams, size) || l.seatAny(teams, size) {
			return teams
		}
	}
	return 0
}

// gather finds as many of each class as could fill the seats, and counts their players.
func (l *lineup) gather(region int, gap float64, seats int) (players int) {
	entries := l.q.entries
	rating := entries[l.anchor].rating
	gapTo := func(i int) float64 {
		if i == none {
			return math.Inf(1)
		}
		return math.Abs(entries[i].rating - rating)
	}
	gap = min(gap, math.MaxFloat64) // which none is beyond
	for class, size := range l.q.sizes {
		pool, near := l.q.pool(region, class), l.near[class][:0]
		low, high := pool.below(l.anchor), pool.above(l.anchor)
		for room := seats; room >= size; room -= size {
			down, up := gapTo(low), gapTo(high)
			if min(down, up) > gap {
				break
			}
			if down <= up {
				near, low = append(near, candidate{low, down}), pool.below(low)
			} else {
				near, high = append(near, candidate{high, up}), pool.above(high)
			}
		}
		l.near[class] = near
		players += size * len(near)
	}
	return players
}

// begin seats the anchor alone, and returns how many seats are left.
func (l *lineup) begin(teams, size int) int {
	l.empty(teams)
	l.seat(l.anchor, size, tightest)
	return teams*l.teamSize - size
}

// seatNearest takes candidates in order of their gap, and skips those that do not fit.
func (l *lineup) seatNearest(teams, size int) bool {
	clear(l.taken)
	for left := l.begin(teams, size); left > 0; {
		best, next := none, candidate{}
		for class, near := range l.near {
			if at := l.taken[class]; at < len(near) && (best == none || l.before(near[at], next)) {
				best, next = class, near[at]
			}
		}
		switch {
		case best == none:
			return false
		case l.seat(next.entry, l.q.sizes[best], tightest):
			left -= l.q.sizes[best]
			l.taken[best]++
		default:
			l.taken[best] = len(l.near[best])
		}
	}
	return true
}

func (l *lineup) before(a, b candidate) bool {
	return a.gap < b.gap || a.gap == b.gap && olderFirst(&l.q.entries[a.entry], &l.q.entries[b.entry]) < 0
}

// seatAny is for when the nearest leave seats that no party fits.
func (l *lineup) seatAny(teams, size int) bool {
	return l.search.run(&l.seating, l.q.sizes, l.near, l.begin(teams, size))
}
