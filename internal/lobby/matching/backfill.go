package matching

import (
	"cmp"
	"math"
	"slices"
)

// backfill is the openings of a pass, indexed as the queue is.
type backfill struct {
	vacancies []vacancy // by rating
	order     []int     // their indexes among the openings
	// pools has the vacancies of each region that fit each class.
	pools []set
}

type vacancy struct {
	seating
	region int
	rating float64
}

// fill gives each entry, longest wait first, the opening that it likes best.
func (m *Matcher) fill(openings []Opening) {
	q, b := &m.queue, &m.backfill
	if b.load(q, openings); len(b.vacancies) == 0 {
		return
	}
	for _, entry := range q.byWait {
		if i := b.choose(q, entry); i != none {
			b.vacancies[i].seat(entry, q.sizes[q.classOf(entry)], emptiest)
			b.index(q, i)
			q.remove(entry)
		}
	}
	for i, v := range b.vacancies {
		if len(v.seats) > 0 {
			m.add(v.region, b.order[i], v.seats)
		}
	}
}

func (b *backfill) load(q *queue, openings []Opening) {
	b.order = b.order[:0]
	for i, o := range openings {
		if o.Region >= 0 && o.Region < q.regions {
			b.order = append(b.order, i)
		}
	}
	slices.SortFunc(b.order, func(i, j int) int {
		return cmp.Or(cmp.Compare(finite(openings[i].Rating), finite(openings[j].Rating)), i-j)
	})
	b.vacancies = resized(b.vacancies, len(b.order))
	b.pools = emptySets(b.pools, q.regions*len(q.sizes), len(b.order))
	for i := range b.vacancies {
		v, o := &b.vacancies[i], openings[b.order[i]]
		v.region, v.rating = o.Region, finite(o.Rating)
		v.seating = seating{q.rules.TeamSize, v.free[:0], v.seats[:0]}
		for _, free := range o.Free {
			v.free = append(v.free, min(free, v.teamSize))
		}
		b.index(q, i)
	}
}

// index records which classes a vacancy has room for.
func (b *backfill) index(q *queue, i int) {
	v := &b.vacancies[i]
	for class, size := range q.sizes {
		pool, mark := &b.pools[v.region*len(q.sizes)+class], len(v.seats)
		if v.seat(none, size, emptiest) {
			v.undo(mark)
			pool.add(i)
		} else {
			pool.remove(i)
		}
	}
}

// choose returns the vacancy of the closest rating, in the nearest region that has one within the entry's gap.
func (b *backfill) choose(q *queue, entry int) int {
	rating := q.entries[entry].rating
	at, _ := slices.BinarySearchFunc(b.vacancies, rating, func(v vacancy, rating float64) int { return cmp.Compare(v.rating, rating) })
	best, gap := none, q.rules.gap(q.entries[entry].waited)
	for _, region := range q.regionsOf(entry) {
		pool, high := &b.pools[region*len(q.sizes)+q.classOf(entry)], at
		if !pool.has(at) {
			high = pool.above(at)
		}
		for _, i := range [...]int{pool.below(at), high} {
			if i != none && math.Abs(b.vacancies[i].rating-rating) <= gap {
				best, gap = i, math.Abs(b.vacancies[i].rating-rating)
			}
		}
		if best != none {
			break
		}
	}
	return best
}
