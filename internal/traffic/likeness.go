package traffic

import (
	"net/netip"
	"sort"
)

const (
	maxCompared = 16 // the busiest clients of each server, in each direction
	minCompared = 10 // packets in a flow
	// Values this close count as equal. Otherwise gaps of 16.6 and 16.7 ms would share nothing.
	tolerance = 1.05
)

// compare pairs the flows that go to one address and port, and those that come from one.
func compare(flows []Flow) []Likeness {
	type side struct {
		protocol, direction string
		server              netip.AddrPort
	}
	type client struct {
		address netip.AddrPort
		*Shape
	}
	pairs := []Likeness{}
	clients := map[side][]client{}
	join := func(s side, b client) {
		if len(clients[s]) == maxCompared {
			return
		}
		for _, a := range clients[s] {
			pairs = append(pairs, Likeness{s.protocol, s.server, s.direction, a.address, b.address, alike(a.Sizes, b.Sizes), alike(a.Gaps, b.Gaps)})
		}
		clients[s] = append(clients[s], b)
	}
	for _, f := range flows {
		if f.Shape != nil && f.Packets >= minCompared {
			join(side{f.Protocol, "up", f.Dst}, client{f.Src, f.Shape})
			join(side{f.Protocol, "down", f.Src}, client{f.Dst, f.Shape})
		}
	}
	return pairs
}

// alike is 1 less the Kolmogorov-Smirnov distance: the most that one cumulative
// distribution is ahead of the other.
func alike(a, b Distribution) float64 {
	lead := func(a, b []float64) (most int) {
		for i, value := range a {
			most = max(most, i+1-sort.Search(len(b), func(j int) bool { return b[j] > value*tolerance }))
		}
		return most
	}
	return float64(100-max(lead(a.Percentiles, b.Percentiles), lead(b.Percentiles, a.Percentiles))) / 100
}
