package matching

import (
	"cmp"
	"math"
	"slices"
)

const (
	// mostTried is how many parties of two teams are dealt again at once, in every possible way.
	mostTried = 12
	// rounds is how many partners a team has, unless one deal settles the match.
	rounds = 12
	// negligible is a difference in total rating that is not worth a move.
	negligible = 1e-3
)

// balancer moves parties between full teams until their total ratings are close.
type balancer struct {
	teams []team
	// hand has the parties that are being dealt to two teams. best has a bit for each
	// that goes to the first in the closest deal so far, whose totals differ by lead.
	hand []party
	best uint
	lead float64
}

type team struct {
	parties  []party // in the order in which they were dealt
	strength float64
}

type party struct {
	seat, count int
	strength    float64
}

func (t *team) add(p party) {
	t.parties = append(t.parties, p)
	t.strength += p.strength
}

func (b *balancer) balance(q *queue, seats []Seat, teams int) {
	if len(seats) == teams {
		return
	}
	b.teams = resized(b.teams, teams)
	for i, t := range b.teams {
		b.teams[i] = team{parties: t.parties[:0]}
	}
	for i, s := range seats {
		b.teams[s.Team].add(party{i, s.Count, q.entries[s.Ticket].rating * float64(s.Count)})
	}
	for n := range rounds {
		if b.round(n); teams == 2 && len(seats) <= mostTried {
			break
		}
	}
	for i, t := range b.teams {
		for _, p := range t.parties {
			seats[p.seat].Team = i
		}
	}
}

// round pairs the weaker half of the teams with the stronger, differently for each n, and evens out each pair.
func (b *balancer) round(n int) {
	slices.SortFunc(b.teams, func(a, b team) int { return cmp.Compare(a.strength, b.strength) })
	half := (len(b.teams) + 1) / 2
	for i := range half {
		weak, strong := &b.teams[i], &b.teams[len(b.teams)-1-(i+n/2*(n%2))%half]
		for left := len(weak.parties) + len(strong.parties); left > 0; left -= mostTried {
			b.deal(weak, strong)
		}
	}
}

// deal takes from two teams the parties that were dealt longest ago, and gives them back as evenly as it can.
func (b *balancer) deal(first, second *team) {
	before := math.Abs(first.strength - second.strength)
	if before <= negligible {
		return
	}
	n := min(len(first.parties), max(mostTried/2, mostTried-len(second.parties)))
	b.hand, b.best, b.lead = b.hand[:0], 1<<n-1, before
	firstFree, secondFree := b.take(first, n), b.take(second, min(len(second.parties), mostTried-n))
	lead := first.strength - second.strength
	for _, p := range b.hand {
		lead -= p.strength
	}
	b.try(0, 0, firstFree, secondFree, lead)
	for i, p := range b.hand {
		if b.best>>i&1 != 0 {
			first.add(p)
		} else {
			second.add(p)
		}
	}
}

// take moves a team's first n parties to the hand, and returns the seats that they leave.
func (b *balancer) take(t *team, n int) (free int) {
	for _, p := range t.parties[:n] {
		b.hand = append(b.hand, p)
		t.strength -= p.strength
		free += p.count
	}
	t.parties = append(t.parties[:0], t.parties[n:]...)
	return free
}

// try deals the hand from i on to two teams with so many free seats. The lead
// is the first's, and counts all that are not chosen for it as in the second.
func (b *balancer) try(i int, chosen uint, first, second int, lead float64) {
	if first == 0 {
		if lead = math.Abs(lead); lead < b.lead-negligible {
			b.lead, b.best = lead, chosen
		}
		return
	}
	p := &b.hand[i]
	if p.count <= first {
		b.try(i+1, chosen|1<<i, first-p.count, second, lead+2*p.strength)
	}
	if p.count <= second {
		b.try(i+1, chosen, first, second-p.count, lead)
	}
}
