package matching

import (
	"math"
	"slices"
)

const (
	// mostTried is the most parties in two teams for which every division is tried.
	mostTried = 12
	// negligible is a difference in strength that is only rounding.
	negligible = 1e-9
)

// balancer moves parties between full teams until their total ratings are close.
type balancer struct {
	strengths []float64 // by team
	// parties are those of the two teams in hand, and lead is how much stronger the first is.
	parties []party
	lead    float64
	// best has a bit for each party of the first team in the closest division so far.
	best uint
}

type party struct {
	seat     *Seat
	strength float64
}

func (b *balancer) balance(q *queue, seats []Seat, teams int) {
	if len(seats) == teams {
		return
	}
	strength := func(s Seat) float64 { return q.entries[s.Ticket].rating * float64(s.Count) }
	b.strengths = resized(b.strengths, teams)
	for range 4 * (teams - 1) {
		clear(b.strengths)
		for _, s := range seats {
			b.strengths[s.Team] += strength(s)
		}
		high, low := slices.Max(b.strengths), slices.Min(b.strengths)
		if high-low <= negligible {
			return
		}
		strong, weak := slices.Index(b.strengths, high), slices.Index(b.strengths, low)
		b.parties, b.lead = b.parties[:0], high-low
		for i, s := range seats {
			if s.Team == strong || s.Team == weak {
				b.parties = append(b.parties, party{&seats[i], strength(s)})
			}
		}
		if len(b.parties) <= mostTried {
			if !b.divide(strong, weak, q.rules.TeamSize, high+low) || teams == 2 {
				return
			}
		} else if !b.swap(strong, weak) {
			return
		}
	}
}

// divide gives two teams the closest of all divisions, and reports whether that is a change.
func (b *balancer) divide(strong, weak, teamSize int, total float64) bool {
	first := b.parties[0]
	b.best = 0
	b.try(1, 1, teamSize-first.seat.Count, teamSize, 2*first.strength-total)
	if b.best == 0 {
		return false
	}
	for i, p := range b.parties {
		if p.seat.Team = weak; b.best>>i&1 != 0 {
			p.seat.Team = strong
		}
	}
	return true
}

// try deals the parties from i on to two teams with so many free seats.
// The lead counts all that are not chosen for the first team as in the second.
func (b *balancer) try(i int, chosen uint, first, second int, lead float64) {
	if first == 0 {
		if lead = math.Abs(lead); lead < b.lead-negligible {
			b.lead, b.best = lead, chosen
		}
		return
	}
	p := b.parties[i]
	if p.seat.Count <= first {
		b.try(i+1, chosen|1<<i, first-p.seat.Count, second, lead+2*p.strength)
	}
	if p.seat.Count <= second {
		b.try(i+1, chosen, first, second-p.seat.Count, lead)
	}
}

// swap exchanges parties of one size for as long as that narrows the lead, and reports whether it did.
func (b *balancer) swap(strong, weak int) (swapped bool) {
	for range b.parties {
		var from, to *Seat
		lead := b.lead
		for _, p := range b.parties {
			if p.seat.Team != strong {
				continue
			}
			for _, o := range b.parties {
				after := b.lead - 2*(p.strength-o.strength)
				if o.seat.Team == weak && o.seat.Count == p.seat.Count && math.Abs(after) < math.Abs(lead)-negligible {
					from, to, lead = p.seat, o.seat, after
				}
			}
		}
		if from == nil {
			break
		}
		from.Team, to.Team, b.lead, swapped = weak, strong, lead, true
	}
	return swapped
}
