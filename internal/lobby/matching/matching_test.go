package matching

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"
)

var (
	duel  = Rules{Teams: 2, TeamSize: 1}
	pairs = Rules{Teams: 2, TeamSize: 2}
	fives = Rules{Teams: 2, TeamSize: 5}
	ffa   = Rules{Teams: 4, TeamSize: 1, MinTeams: 2, Wait: 10 * time.Second}
)

func solo(rating float64, seconds int, trips ...uint16) Ticket {
	return Ticket{Size: 1, Rating: rating, Waited: time.Duration(seconds) * time.Second, Trips: trips}
}

func parties(sizes ...int) (tickets []Ticket) {
	for _, size := range sizes {
		tickets = append(tickets, Ticket{Size: size, Rating: 25})
	}
	return tickets
}

// describe writes a match as "r1 ac|bb": its region or opening, then a letter for each player's ticket.
func describe(matches []Match) string {
	var all []string
	for _, m := range matches {
		teams := make([]string, 1+slices.MaxFunc(m.Seats, func(a, b Seat) int { return a.Team - b.Team }).Team)
		for _, s := range slices.SortedFunc(slices.Values(m.Seats), func(a, b Seat) int { return a.Ticket - b.Ticket }) {
			teams[s.Team] += strings.Repeat(string(rune('a'+s.Ticket)), s.Count)
		}
		where := fmt.Sprint("o", m.Opening)
		if m.Opening < 0 {
			where = fmt.Sprint("r", m.Region)
			slices.Sort(teams)
		}
		all = append(all, where+" "+strings.Join(teams, "|"))
	}
	return strings.Join(all, ", ")
}

func TestScenarios(t *testing.T) {
	const far = Unreachable
	var m Matcher
	for _, c := range []struct {
		name     string
		rules    Rules
		regions  int
		tickets  []Ticket
		openings []Opening
		want     string
	}{
		{"newcomers match at once", duel, 3, parties(1, 1), nil, "r0 a|b"},
		{"one alone waits", duel, 1, []Ticket{solo(25, 999)}, nil, ""},
		{"a good common region will do", duel, 3, []Ticket{solo(25, 0, 5, 40, 90), solo(25, 0, 90, 45, 5)}, nil, "r1 a|b"},
		{"a slow link is no reason to wait", duel, 2, []Ticket{solo(25, 0, 300, 200), solo(25, 0, 90, 20)}, nil, "r1 a|b"},
		{"nor is having measured nothing", duel, 2, []Ticket{solo(25, 0, far, far), solo(25, 0, 90, 20)}, nil, "r1 a|b"},
		{"distant players wait", duel, 3, []Ticket{solo(25, 5, 5, 120, 200), solo(25, 5, 200, 110, 5)}, nil, ""},
		{"then meet half way", duel, 3, []Ticket{solo(25, 30, 5, 120, 200), solo(25, 30, 200, 110, 5)}, nil, "r1 a|b"},
		{"an unmeasured region is the last resort", duel, 2, []Ticket{solo(25, 59, 5), solo(25, 59, far, 9)}, nil, ""},
		{"but it is one", duel, 2, []Ticket{solo(25, 60, 5), solo(25, 0, far, 9)}, nil, "r0 a|b"},
		{"unequal players wait", duel, 1, []Ticket{solo(20, 5), solo(30, 5)}, nil, ""},
		{"until the gap has widened", duel, 1, []Ticket{solo(20, 30), solo(30, 0)}, nil, "r0 a|b"},
		{"the closest rating is chosen", duel, 1, []Ticket{solo(25, 50), solo(20, 0), solo(26, 0), solo(29, 0)}, nil, "r0 a|c"},
		{"long waiters come first", duel, 1, []Ticket{solo(25, 1), solo(25, 2), solo(25, 3)}, nil, "r0 b|c"},
		{"teams are balanced", pairs, 1, []Ticket{solo(10, 60), solo(11, 0), solo(20, 0), solo(22, 0)}, nil, "r0 ad|bc"},
		{"a party stays together", pairs, 1, parties(1, 2, 1), nil, "r0 ac|bb"},
		{"even if it must wait", fives, 1, parties(4, 4, 2), nil, ""},
		{"parties that do not fit are passed over", fives, 1, parties(2, 2, 2, 2, 3, 3), nil, "r0 aaeee|bbfff"},
		{"a party larger than a team is split", pairs, 1, parties(3, 1), nil, "r0 aa|ab"},
		{"a party as large as the whole match is matched", fives, 1, parties(10), nil, "r0 aaaaa|aaaaa"},
		{"also with no teams", ffa, 1, parties(4), nil, "r0 a|a|a|a"},
		{"two in a queue for 2 to 4 wait", ffa, 1, []Ticket{solo(25, 9), solo(25, 9)}, nil, ""},
		{"and start after the stated wait", ffa, 1, []Ticket{solo(5, 10), solo(45, 0)}, nil, "r0 a|b"},
		{"with as many as there are", ffa, 2, []Ticket{solo(25, 10, 5, 40), solo(25, 0, 5, 40), solo(25, 0, 90, 5)}, nil, "r1 a|b|c"},
		{"openings come first", duel, 1, parties(1, 1), []Opening{{0, 25, []int{0, 1}}}, "o0 |a"},
		{"for the longest wait", duel, 1, []Ticket{solo(25, 0), solo(26, 1)}, []Opening{{0, 25, []int{1, 0}}}, "o0 b"},
		{"the emptier team is filled", fives, 1, parties(2, 1, 4), []Opening{{0, 25, []int{2, 3}}}, "o0 b|aa"},
		{"the closest opening is chosen", duel, 1, parties(1), []Opening{{0, 26, []int{1}}, {0, 24.5, []int{1}}, {0, 24, []int{1}}}, "o1 a"},
		{"an opening must suit", duel, 2, []Ticket{solo(25, 0, 5, 200)}, []Opening{{1, 25, []int{1}}, {0, 40, []int{1}}}, ""},
		{"bad tickets are passed over", duel, 1, parties(0, -1, 3, 1, 1), nil, "r0 d|e"},
		{"bad openings too", duel, 1, parties(1), []Opening{{1, 25, []int{1}}, {-1, 25, []int{1}}, {0, 25, []int{-1}}, {0, 25, nil}}, ""},
		{"bad ratings are still seated", duel, 1, []Ticket{solo(math.NaN(), 60), solo(math.Inf(1), 0)}, nil, "r0 a|b"},
		{"no regions, no matches", duel, 0, parties(1, 1), nil, ""},
		{"no teams, no matches", Rules{}, 1, parties(1, 1), nil, ""},
	} {
		if got := describe(m.Pass(c.rules, c.regions, c.tickets, c.openings)); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
