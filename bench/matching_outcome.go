//go:build linux

package main

import (
	"slices"

	"github.com/sametick/sametick/internal/lobby/matching"
)

// outcome is what a set of matches is like to play in. Gaps are means over
// matches, and waits and round trips are over the players in them.
type outcome struct {
	Seated  float64 `json:"seated"`   // the share of the tickets
	Gap     float64 `json:"gap"`      // from the lowest ticket's rating to the highest
	TeamGap float64 `json:"team_gap"` // from the lowest team's mean to the highest
	Wait    float64 `json:"wait_s"`
	WaitP99 float64 `json:"wait_p99_s"`
	Trip    float64 `json:"rtt_ms"`
	TripP99 float64 `json:"rtt_p99_ms"`
}

func judge(rules matching.Rules, tickets []matching.Ticket, matches []matching.Match) (o outcome) {
	if len(matches) == 0 {
		return o
	}
	spread := func(values []float64) float64 { return slices.Max(values) - slices.Min(values) }
	seated := map[int]bool{}
	var waits, trips []float64
	for _, m := range matches {
		teams := make([]float64, rules.Teams)
		for _, s := range m.Seats {
			t := tickets[s.Ticket]
			seated[s.Ticket] = true
			teams[s.Team] += t.Rating * float64(s.Count) / float64(rules.TeamSize)
			for range s.Count {
				waits, trips = append(waits, t.Waited.Seconds()), append(trips, float64(t.Trips[m.Region]))
			}
		}
		o.Gap += spread(column(m.Seats, func(s matching.Seat) float64 { return tickets[s.Ticket].Rating })) / float64(len(matches))
		o.TeamGap += spread(teams) / float64(len(matches))
	}
	o.Seated = float64(len(seated)) / float64(len(tickets))
	o.Wait, o.WaitP99 = meanAndP99(waits)
	o.Trip, o.TripP99 = meanAndP99(trips)
	return o
}

func meanAndP99(values []float64) (mean, p99 float64) {
	slices.Sort(values)
	for _, v := range values {
		mean += v / float64(len(values))
	}
	return mean, percentile(values, 99)
}
