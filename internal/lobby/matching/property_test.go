package matching

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"
)

// world is the arguments of a pass.
type world struct {
	rules    Rules
	regions  int
	tickets  []Ticket
	openings []Opening
}

func randomWorld(seed uint64, mostTickets int) world {
	random := rand.New(rand.NewPCG(seed, 0))
	w := world{rules: Rules{Teams: 1 + random.IntN(4), TeamSize: 1 + random.IntN(5)}, regions: 1 + random.IntN(4)}
	w.rules.MinTeams, w.rules.Wait = random.IntN(w.rules.Teams+1), time.Duration(random.IntN(3))*20*time.Second
	least, most := 1+random.IntN(2), 2+random.IntN(2*w.rules.TeamSize)
	for range random.IntN(mostTickets + 1) {
		t := solo(math.Round(25+4*random.NormFloat64()), random.IntN(70))
		t.Size = least + random.IntN(most-least+1)
		for range random.IntN(w.regions + 2) {
			t.Trips = append(t.Trips, []uint16{10, 30, 45, 80, 200, Unreachable}[random.IntN(6)])
		}
		w.tickets = append(w.tickets, t)
	}
	for range random.IntN(4) {
		o := Opening{Region: random.IntN(w.regions), Rating: 25 + 4*random.NormFloat64()}
		for range w.rules.Teams {
			o.Free = append(o.Free, random.IntN(w.rules.TeamSize+1))
		}
		w.openings = append(w.openings, o)
	}
	return w
}

func (w world) pass(m *Matcher) []Match { return m.Pass(w.rules, w.regions, w.tickets, w.openings) }

// eachSeed prints the seed and the world for which check fails. One Matcher serves them all.
func eachSeed(t *testing.T, mostTickets int, check func(world, *Matcher) error) {
	t.Helper()
	seeds := uint64(4000)
	if testing.Short() {
		seeds /= 10
	}
	var m Matcher
	for seed := range seeds {
		if err := check(randomWorld(seed, mostTickets), &m); err != nil {
			t.Fatalf("seed %d: %v\n%+v", seed, err, randomWorld(seed, mostTickets))
		}
	}
}

func (t Ticket) trip(region int) uint16 {
	switch {
	case len(t.Trips) == 0:
		return 0
	case region < len(t.Trips):
		return t.Trips[region]
	}
	return Unreachable
}

func (w world) accepts(t Ticket, region int) bool {
	nearest := uint16(Unreachable)
	for r := range w.regions {
		nearest = min(nearest, t.trip(r))
	}
	return t.trip(region) <= w.rules.withDefaults().longestTrip(t.Waited, nearest)
}

// left returns the tickets that are in none of the matches.
func (w world) left(matches []Match) (tickets []Ticket) {
	seated := map[int]bool{}
	for _, m := range matches {
		for _, s := range m.Seats {
			seated[s.Ticket] = true
		}
	}
	for i, t := range w.tickets {
		if !seated[i] {
			tickets = append(tickets, t)
		}
	}
	return tickets
}

func TestATicketLandsWholeInAtMostOneMatch(t *testing.T) {
	eachSeed(t, 40, func(w world, m *Matcher) error {
		seated, filled := map[int]bool{}, map[int]bool{}
		for _, match := range w.pass(m) {
			if filled[match.Opening] {
				return fmt.Errorf("opening %d is filled twice", match.Opening)
			}
			filled[match.Opening] = match.Opening >= 0
			players, teams := map[int]int{}, map[int]int{}
			for _, s := range match.Seats {
				players[s.Ticket] += s.Count
				teams[s.Ticket]++
			}
			for ticket, count := range players {
				if seated[ticket] || count != w.tickets[ticket].Size || teams[ticket] != (count-1)/w.rules.TeamSize+1 {
					return fmt.Errorf("ticket %d in %v", ticket, match)
				}
				seated[ticket] = true
			}
		}
		return nil
	})
}

func TestMatchesKeepToTheRules(t *testing.T) {
	eachSeed(t, 40, func(w world, m *Matcher) error {
		for _, match := range w.pass(m) {
			check := w.checkNew
			if match.Opening >= 0 {
				check = w.checkBackfill
			}
			if fault := check(match); fault != "" {
				return fmt.Errorf("%v %s", match, fault)
			}
		}
		return nil
	})
}

func (w world) checkBackfill(match Match) string {
	o := w.openings[match.Opening]
	free := slices.Clone(o.Free)
	for _, s := range match.Seats {
		t := w.tickets[s.Ticket]
		if free[s.Team] -= s.Count; free[s.Team] < 0 {
			return "overfills a team"
		}
		if match.Region != o.Region || !w.accepts(t, o.Region) || math.Abs(t.Rating-o.Rating) > w.rules.withDefaults().gap(t.Waited) {
			return "does not suit a ticket"
		}
	}
	return ""
}

func (w world) checkNew(match Match) string {
	rules, players := w.rules.withDefaults(), make([]int, w.rules.Teams)
	var tickets []Ticket
	for _, s := range match.Seats {
		players[s.Team] += s.Count
		tickets = append(tickets, w.tickets[s.Ticket])
	}
	teams := slices.Index(append(players, 0), 0)
	if slices.Min(players[:teams]) != rules.TeamSize || slices.Max(players) != rules.TeamSize || slices.Max(append(players[teams:], 0)) > 0 {
		return "has a team that is not full"
	}
	worst, agreed := make([]uint16, w.regions), false
	for region := range worst {
		for _, t := range tickets {
			worst[region] = max(worst[region], t.trip(region))
		}
		agreed = agreed || !slices.ContainsFunc(tickets, func(t Ticket) bool { return !w.accepts(t, region) })
	}
	if worst[match.Region] != slices.Min(worst) {
		return "is not in the best region for its worst player"
	}
	allows := func(a Ticket) bool {
		return teams >= rules.fewestTeams(a.Waited) && (agreed || a.Waited >= rules.Patience) &&
			!slices.ContainsFunc(tickets, func(t Ticket) bool { return math.Abs(t.Rating-a.Rating) > rules.gap(a.Waited) })
	}
	if !slices.ContainsFunc(tickets, allows) {
		return "is too small, too unequal or too far for each of its tickets"
	}
	return ""
}

// canFill reports, by brute force, whether some of the tickets fill the free seats exactly.
func canFill(free []int, teamSize int, tickets []Ticket) bool {
	if slices.Max(free) == 0 || len(tickets) == 0 {
		return slices.Max(free) == 0
	}
	var place func(size int) bool
	place = func(size int) bool {
		count := min(size, teamSize)
		for team := range free {
			if free[team] >= count {
				free[team] -= count
				done := size > count && place(size-count) || size == count && canFill(free, teamSize, tickets[1:])
				if free[team] += count; done {
					return true
				}
			}
		}
		return false
	}
	return place(tickets[0].Size) || canFill(free, teamSize, tickets[1:])
}

func TestOutOfPatienceNoPossibleMatchIsMissed(t *testing.T) {
	eachSeed(t, 10, func(w world, m *Matcher) error {
		for i := range w.tickets {
			w.tickets[i].Waited += time.Minute
		}
		left := w.left(w.pass(m))
		for teams := w.rules.withDefaults().MinTeams; teams <= w.rules.Teams; teams++ {
			if canFill(slices.Repeat([]int{w.rules.TeamSize}, teams), w.rules.TeamSize, left) {
				return fmt.Errorf("%v could make %d teams", left, teams)
			}
		}
		return nil
	})
}

func TestASecondPassFindsNothingMore(t *testing.T) {
	eachSeed(t, 40, func(w world, m *Matcher) error {
		w.openings = nil
		w.tickets = w.left(w.pass(m))
		if again := w.pass(m); again != nil {
			return fmt.Errorf("%v were left, and made %v", w.tickets, again)
		}
		return nil
	})
}

func TestAPassDependsOnItsArgumentsAlone(t *testing.T) {
	eachSeed(t, 40, func(w world, m *Matcher) error {
		before, got := fmt.Sprint(w), w.pass(m)
		randomWorld(1, 40).pass(m)
		if want := w.pass(new(Matcher)); !reflect.DeepEqual(got, want) || fmt.Sprint(w) != before {
			return fmt.Errorf("got %v, want %v, from %v", got, want, w)
		}
		return nil
	})
}

func TestAStreamOfNewcomersStarvesNobody(t *testing.T) {
	for _, rules := range []Rules{duel, pairs, fives, ffa} {
		var m Matcher
		outsider := solo(60, 0, 5, Unreachable)
		for ; ; outsider.Waited += time.Second {
			if outsider.Waited > time.Minute {
				t.Fatalf("%+v: the outsider still waits", rules)
			}
			w := world{rules: rules, regions: 2, tickets: append(slices.Repeat([]Ticket{solo(25, 0, 200, 5)}, 20), outsider)}
			if !slices.ContainsFunc(w.left(w.pass(&m)), func(t Ticket) bool { return t.Rating == 60 }) {
				break
			}
		}
	}
}

func TestAPassAllocatesOnlyItsResult(t *testing.T) {
	var m Matcher
	for seed := range uint64(20) {
		w := randomWorld(seed, 500)
		if allocs := testing.AllocsPerRun(2, func() { w.pass(&m) }); allocs > 2 {
			t.Errorf("seed %d: %v allocations", seed, allocs)
		}
	}
}
