//go:build linux

package main

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"

	"github.com/sametick/sametick/internal/lobby/matching"
)

// queueMode is a queue with the default widening, and those who join it.
type queueMode struct {
	name  string
	rules matching.Rules
	sizes []int // a ticket has one of these at random
}

var queueModes = []queueMode{
	{"1v1", matching.Rules{Teams: 2, TeamSize: 1}, []int{1}},
	{"5v5", matching.Rules{Teams: 2, TeamSize: 5}, []int{1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 5}},
}

// regionTrips has the round trip in ms from each region to each.
type regionTrips [][]float64

// ringOfRegions is for the timed passes, whose figures then need no data.
func ringOfRegions() regionTrips {
	const regions, step = 21, 25
	ring := make(regionTrips, regions)
	for from := range ring {
		for to := range regions {
			apart := max(from-to, to-from)
			ring[from] = append(ring[from], float64(step*min(apart, regions-apart)))
		}
	}
	return ring
}

// readRegions reads a square table whose first row and first column are names.
func readRegions(path string) (regionTrips, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if len(rows) < 2 || len(rows) != len(rows[0]) {
		return nil, fmt.Errorf("%s: want a row and a column for each region", path)
	}
	regions := make(regionTrips, len(rows)-1)
	for from, row := range rows[1:] {
		for _, cell := range row[1:] {
			trip, err := strconv.ParseFloat(cell, 64)
			if valid := err == nil && trip >= 0 && trip <= 10_000; !valid {
				return nil, fmt.Errorf("%s: line %d: %q is not a round trip of 0 to 10000 ms", path, from+2, cell)
			}
			regions[from] = append(regions[from], trip)
		}
	}
	return regions, nil
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 1)) }

// tickets live by a random region each, 5 to 35 ms from it.
func (q queueMode) tickets(regions regionTrips, n int) []matching.Ticket {
	random, tickets := rand.New(rand.NewPCG(2, 2)), make([]matching.Ticket, n)
	for i := range tickets {
		t := &tickets[i]
		t.Size, t.Rating = q.sizes[random.IntN(len(q.sizes))], 25+5*random.NormFloat64()
		access := 5 + 30*random.Float64()
		for _, trip := range regions[random.IntN(len(regions))] {
			t.Trips = append(t.Trips, uint16(access+trip))
		}
	}
	return tickets
}
