//go:build linux

package main

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/lobby/matching"
)

const passInterval = 500 * time.Millisecond

// arrivalRates are in tickets a second, over all the regions.
var arrivalRates = []float64{0.5, 5, 50}

type arrivalsRun struct {
	Name string  `json:"name"`
	Rate float64 `json:"tickets_per_s"`
	Ours outcome `json:"sametick"`
	FCFS outcome `json:"fcfs"`
}

type passFunc func(matching.Rules, int, []matching.Ticket, []matching.Opening) []matching.Match

func (q queueMode) simulate(regions regionTrips, rate float64, n int) arrivalsRun {
	return arrivalsRun{q.name, rate, q.serve(new(matching.Matcher).Pass, regions, rate, n), q.serve(firstComeFirstServed, regions, rate, n)}
}

// serve runs a queue in virtual time until the last of n tickets has arrived.
func (q queueMode) serve(pass passFunc, regions regionTrips, rate float64, n int) outcome {
	tickets, arrivals, random := q.tickets(regions, n), make([]time.Duration, n), seeded()
	for i := 1; i < n; i++ {
		arrivals[i] = arrivals[i-1] + time.Duration(random.ExpFloat64()/rate*float64(time.Second))
	}
	var (
		waiting []int // indexes of tickets, in order of arrival
		queue   []matching.Ticket
		matches []matching.Match
		seated  = make([]bool, n)
	)
	for now, next := time.Duration(0), 0; next < n; now += passInterval {
		for ; next < n && arrivals[next] <= now; next++ {
			waiting = append(waiting, next)
		}
		queue = queue[:0]
		for _, i := range waiting {
			tickets[i].Waited = now - arrivals[i]
			queue = append(queue, tickets[i])
		}
		for _, m := range pass(q.rules, len(regions), queue, nil) {
			for i, s := range m.Seats {
				m.Seats[i].Ticket, seated[waiting[s.Ticket]] = waiting[s.Ticket], true
			}
			matches = append(matches, m)
		}
		waiting = slices.DeleteFunc(waiting, func(i int) bool { return seated[i] })
	}
	return judge(q.rules, tickets, matches)
}

// firstComeFirstServed puts each ticket, in order, in the first team that has room for it.
// Full teams play in order, in the region that is best for their worst-placed player.
func firstComeFirstServed(rules matching.Rules, regions int, tickets []matching.Ticket, _ []matching.Opening) (matches []matching.Match) {
	type team struct {
		tickets []int
		players int
	}
	var forming []team
	var seats []matching.Seat
	full := 0
	for i, t := range tickets {
		at := slices.IndexFunc(forming, func(f team) bool { return f.players+t.Size <= rules.TeamSize })
		if at < 0 {
			at, forming = len(forming), append(forming, team{})
		}
		f := &forming[at]
		if f.tickets, f.players = append(f.tickets, i), f.players+t.Size; f.players < rules.TeamSize {
			continue
		}
		for _, ticket := range f.tickets {
			seats = append(seats, matching.Seat{Ticket: ticket, Team: full, Count: tickets[ticket].Size})
		}
		forming = slices.Delete(forming, at, at+1)
		if full++; full == rules.Teams {
			worst := make([]uint16, regions)
			for _, s := range seats {
				for region, trip := range tickets[s.Ticket].Trips {
					worst[region] = max(worst[region], trip)
				}
			}
			matches = append(matches, matching.Match{Region: slices.Index(worst, slices.Min(worst)), Opening: -1, Seats: seats})
			seats, full = nil, 0
		}
	}
	return matches
}
