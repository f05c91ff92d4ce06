// Package rating estimates skill from results, by the Plackett-Luce model of
// Weng and Lin, "A Bayesian Approximation Method for Online Ranking" (2011).
package rating

import "math"

// Rating is a belief about a player's skill: its mean and its standard deviation.
type Rating struct{ Mu, Sigma float64 }

// Tau is how far skill is taken to drift between matches. It keeps an old rating able to move.
const Tau = 25.0 / 300

const (
	// beta is how far a team's play in one match strays from its skill.
	beta = 25.0 / 6
	// leastKept is the share of a variance that survives any one result.
	leastKept = 1e-4
)

// New returns the rating of a player who has not played.
func New() Rating { return Rating{Mu: 25, Sigma: 25.0 / 3} }

// Score is a skill that the player almost surely has, for ordering a ladder.
func (r Rating) Score() float64 { return r.Mu - 3*r.Sigma }

// side is a team that took part, as the sum of its players.
type side struct {
	players      []Rating
	rank         int
	mu, variance float64
	tied         float64 // sides of this rank, itself included
	// The sides that did no better than this one have a total weight of
	// field × exp(top / scale), in two parts so that it cannot overflow.
	top, field float64
}

// Rate returns the players' ratings after a match, in new slices of the same shape.
// A lower rank is better, and equal ranks are a tie. A team with no players or no
// rank takes no part, and with fewer than two that do, nothing changes.
func Rate(teams [][]Rating, ranks []int, tau float64) [][]Rating {
	rated := make([][]Rating, len(teams))
	var sides []side
	for i, team := range teams {
		rated[i] = append([]Rating(nil), team...)
		if len(team) > 0 && i < len(ranks) {
			sides = append(sides, side{players: rated[i], rank: ranks[i]})
		}
	}
	if len(sides) < 2 {
		return rated
	}
	var variance float64
	for i := range sides {
		sides[i].sum(tau)
		variance += sides[i].variance + beta*beta
	}
	scale := math.Sqrt(variance)
	for i := range sides {
		sides[i].survey(sides, scale)
	}
	for i := range sides {
		sides[i].update(sides, scale)
	}
	return rated
}

func (s *side) sum(tau float64) {
	for i := range s.players {
		p := &s.players[i]
		p.Sigma = math.Hypot(p.Sigma, tau)
		s.mu += p.Mu
		s.variance += p.Sigma * p.Sigma
	}
}

func (s *side) survey(sides []side, scale float64) {
	s.top = s.mu
	for _, other := range sides {
		if other.rank >= s.rank {
			s.top = max(s.top, other.mu)
		}
	}
	for _, other := range sides {
		if other.rank >= s.rank {
			s.field += math.Exp((other.mu - s.top) / scale)
		}
		if other.rank == s.rank {
			s.tied++
		}
	}
}

// update treats each place down to the side's own as a contest among those still unplaced.
func (s *side) update(sides []side, scale float64) {
	surprise, information := 1/s.tied, 0.0
	for _, winner := range sides {
		if winner.rank <= s.rank {
			chance := math.Exp((s.mu-winner.top)/scale) / winner.field
			surprise -= chance / winner.tied
			information += chance * (1 - chance) / winner.tied
		}
	}
	information *= math.Sqrt(s.variance) / scale
	for i := range s.players {
		p := &s.players[i]
		step := p.Sigma * p.Sigma / scale
		p.Mu += step * surprise
		p.Sigma *= math.Sqrt(max(1-step/scale*information, leastKept))
	}
}
