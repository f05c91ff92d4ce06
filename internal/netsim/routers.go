package netsim

import (
	"slices"
	"time"
)

const (
	// newsPerHop is how much later than its neighbour a router hears of a change.
	newsPerHop = 30 * time.Millisecond

	clientNode, hostNode = 0, 1
	noWire               = -1
)

// Routers is a network between a client and a host, some of whose links fail at set
// times. Parse loads it. It never changes, so links may share one.
type Routers struct {
	path  string
	nodes int
	wires []wire
	eras  []era // in order of time; the first has no failure
}

// wire joins two nodes, and is broken from fail until repair.
type wire struct {
	ends         [2]int
	delay        time.Duration
	fail, repair time.Duration
}

func (w *wire) across(from int) int { return w.ends[0] + w.ends[1] - from }

func (w *wire) brokenDuring(from, to time.Duration) bool { return w.fail <= to && from < w.repair }

// era is a time in which no wire fails or is repaired.
type era struct {
	start  time.Duration
	toward [2][]step // each node's way to the client, and to the host
	news   []step    // each node's hops from the change that started the era
}

// step is the first wire of a shortest path, and the whole path's length.
type step struct {
	wire   int
	length time.Duration
}

// plan works out the routes of every era.
func (r *Routers) plan() {
	starts := []time.Duration{-1}
	for _, w := range r.wires {
		starts = append(starts, w.fail, w.repair)
	}
	slices.Sort(starts)
	byDelay := func(w *wire) time.Duration { return w.delay + 1 } // of equal delays, the fewest hops
	for _, start := range slices.Compact(starts) {
		if start == Never {
			break
		}
		var changed []int
		for _, w := range r.wires {
			if w.fail == start || w.repair == start {
				changed = append(changed, w.ends[:]...)
			}
		}
		r.eras = append(r.eras, era{
			start:  start,
			toward: [2][]step{r.shortest(start, byDelay, clientNode), r.shortest(start, byDelay, hostNode)},
			news:   r.shortest(start, func(*wire) time.Duration { return newsPerHop }, changed...),
		})
	}
}

// shortest gives each node's way to the nearest goal over the wires that work at a
// time, by Bellman and Ford's method. A node with no way has the length Never.
func (r *Routers) shortest(at time.Duration, length func(*wire) time.Duration, goals ...int) []step {
	steps := slices.Repeat([]step{{noWire, Never}}, r.nodes)
	for _, goal := range goals {
		steps[goal].length = 0
	}
	for improved := true; improved; {
		improved = false
		for i := range r.wires {
			w := &r.wires[i]
			for _, from := range w.ends {
				rest := steps[w.across(from)].length
				if rest != Never && !w.brokenDuring(at, at) && rest+length(w) < steps[from].length {
					steps[from], improved = step{i, rest + length(w)}, true
				}
			}
		}
	}
	return steps
}

// known returns the latest era that node has heard of, had changes been noticed at
// once, by the given time.
func (r *Routers) known(node int, by time.Duration) *era {
	for i := len(r.eras) - 1; i > 0; i-- {
		if e := &r.eras[i]; e.start <= by && e.news[node].length <= by-e.start {
			return e
		}
	}
	return &r.eras[0]
}

// journey takes one direction's packets through Routers.
type journey struct {
	routers *Routers
	goal    int
	ttl     int
	reroute time.Duration
}

// meet forwards a packet hop by hop, each node going by what it knows at that moment.
func (j *journey) meet(now time.Duration, f *fate) {
	at, node := now, clientNode+hostNode-j.goal
	for ttl := j.ttl; node != j.goal; ttl-- {
		next := j.routers.known(node, at-j.reroute).toward[j.goal][node].wire
		if ttl == 0 || next == noWire {
			f.lost = true
			return
		}
		w := &j.routers.wires[next]
		if w.brokenDuring(at, at+w.delay) {
			f.lost = true
			return
		}
		at, node = at+w.delay, w.across(node)
	}
	f.delay += at - now
	// Only a shorter route overtakes, and a recording on the same link keeps its order.
	f.overtakes = f.overtakes || f.delay == at-now
}
