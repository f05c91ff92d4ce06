package matching

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

// oneMatch returns the tickets of one full match, and how far apart the totals of its teams end up.
func oneMatch(t *testing.T, seed uint64, rules Rules, largest int) (tickets []Ticket, lead float64) {
	t.Helper()
	random := rand.New(rand.NewPCG(seed, 0))
	for range rules.Teams {
		for free := rules.TeamSize; free > 0; free -= tickets[len(tickets)-1].Size {
			tickets = append(tickets, Ticket{Size: 1 + random.IntN(min(free, largest)), Rating: 25 + 5*random.NormFloat64(), Waited: time.Hour})
		}
	}
	matches := new(Matcher).Pass(rules, 1, tickets, nil)
	if len(matches) != 1 {
		t.Fatalf("seed %d: %d matches of %d teams of %d", seed, len(matches), rules.Teams, rules.TeamSize)
	}
	if fault := (world{rules: rules, regions: 1, tickets: tickets}).checkNew(matches[0]); fault != "" {
		t.Fatalf("seed %d: %v %s", seed, matches[0], fault)
	}
	totals := make([]float64, rules.Teams)
	for _, s := range matches[0].Seats {
		totals[s.Team] += tickets[s.Ticket].Rating * float64(s.Count)
	}
	return tickets, slices.Max(totals) - slices.Min(totals)
}

func TestTwoSmallTeamsAreAsEvenAsPossible(t *testing.T) {
	for seed := range uint64(500) {
		rules := Rules{Teams: 2, TeamSize: 2 + int(seed%5)}
		tickets, lead := oneMatch(t, seed, rules, 1+int(seed%4))
		for chosen := range 1 << len(tickets) {
			players, other := 0, 0.0
			for i, ticket := range tickets {
				in := chosen >> i & 1
				players += in * ticket.Size
				other += float64((2*in-1)*ticket.Size) * ticket.Rating
			}
			if players == rules.TeamSize && math.Abs(other) < lead-2*negligible {
				t.Fatalf("seed %d: the lead is %v, and could be %v", seed, lead, math.Abs(other))
			}
		}
	}
}

func TestLargeAndManyTeamsAreFarCloserThanChance(t *testing.T) {
	for _, c := range []struct{ teams, size, largest int }{{2, 32, 1}, {2, 128, 16}, {4, 8, 3}, {3, 3, 1}, {25, 4, 1}, {16, 16, 6}, {25, 4, 2}} {
		var leads, byChance float64
		for seed := range uint64(30) {
			tickets, lead := oneMatch(t, seed, Rules{Teams: c.teams, TeamSize: c.size}, c.largest)
			totals, players := make([]float64, c.teams), 0
			for _, ticket := range tickets {
				totals[players/c.size] += ticket.Rating * float64(ticket.Size)
				players += ticket.Size
			}
			leads, byChance = leads+lead, byChance+slices.Max(totals)-slices.Min(totals)
		}
		if leads > byChance/4 {
			t.Errorf("%+v: the teams are %.2f as far apart as by chance", c, leads/byChance)
		}
	}
}
