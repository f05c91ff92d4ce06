//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/lobby/matching"
)

const (
	fewestTickets, mostTickets = 100, 1_000_000
	// longestWaited bounds how long the tickets of a timed pass have waited.
	longestWaited = 10 * time.Second
)

type matchingReport struct {
	// These three are the worse of the passes.
	CPUVsSort float64       `json:"cpu_vs_sort"`
	Seated    float64       `json:"seated"`
	GapVsFCFS float64       `json:"gap_vs_fcfs"`
	Tickets   int           `json:"tickets"`
	Passes    []passReading `json:"passes"`
	Arrivals  []arrivalsRun `json:"arrivals"`
	Missing   []string      `json:"missing"`
}

type passReading struct {
	Name   string  `json:"name"`
	Time   float64 `json:"ms"`
	Sort   float64 `json:"sort_ms"`
	VsSort float64 `json:"vs_sort"`
	Ours   outcome `json:"sametick"`
	FCFS   outcome `json:"fcfs"`
}

func runMatching(ctx context.Context, _ *launcher, s settings) (report, error) {
	r := matchingReport{Tickets: s.tickets, Seated: 1, Arrivals: []arrivalsRun{}, Missing: []string{}}
	for _, mode := range queueModes {
		p, err := mode.timePass(ctx, s)
		if err != nil {
			return nil, err
		}
		r.Passes = append(r.Passes, p)
		r.CPUVsSort, r.Seated, r.GapVsFCFS = max(r.CPUVsSort, p.VsSort), min(r.Seated, p.Ours.Seated), max(r.GapVsFCFS, p.Ours.Gap/p.FCFS.Gap)
	}
	data := os.Getenv("SAMETICK_DATA")
	if data == "" {
		fmt.Fprintln(s.progress, "arrivals are missing: SAMETICK_DATA does not name the folder that holds rtt/regions.csv")
		r.Missing = append(r.Missing, "arrivals")
		return r, nil
	}
	regions, err := readRegions(filepath.Join(data, "rtt", "regions.csv"))
	if err != nil {
		return nil, err
	}
	for _, mode := range queueModes {
		for _, rate := range arrivalRates {
			r.Arrivals = append(r.Arrivals, mode.simulate(regions, rate, s.tickets/5))
		}
	}
	return r, ctx.Err()
}

// timePass takes turns at a pass and at a sort of the same tickets.
func (q queueMode) timePass(ctx context.Context, s settings) (passReading, error) {
	regions := ringOfRegions()
	tickets := q.tickets(regions, s.tickets)
	for i := range tickets {
		tickets[i].Waited = longestWaited * time.Duration(len(tickets)-i) / time.Duration(len(tickets))
	}
	reading := passReading{Name: q.name, FCFS: judge(q.rules, tickets, firstComeFirstServed(q.rules, len(regions), tickets, nil))}
	// A store need not hand them over in order of arrival, which would spare the pass a sort.
	seeded().Shuffle(len(tickets), func(i, j int) { tickets[i], tickets[j] = tickets[j], tickets[i] })
	var m matching.Matcher
	reading.Ours = judge(q.rules, tickets, m.Pass(q.rules, len(regions), tickets, nil))

	milliseconds := func(do func()) float64 {
		start := time.Now()
		do()
		return float64(time.Since(start)) / 1e6
	}
	sorted := make([]matching.Ticket, len(tickets))
	var passes, sorts []float64
	for run := range s.runs {
		fmt.Fprintf(s.progress, "run %d: %s\n", run+1, q.name)
		var pass, sort []float64
		for start := time.Now(); len(pass) == 0 || time.Since(start) < s.length; {
			if ctx.Err() != nil {
				return reading, ctx.Err()
			}
			copy(sorted, tickets)
			sort = append(sort, milliseconds(func() {
				slices.SortFunc(sorted, func(a, b matching.Ticket) int { return cmp.Compare(a.Rating, b.Rating) })
			}))
			pass = append(pass, milliseconds(func() { m.Pass(q.rules, len(regions), tickets, nil) }))
		}
		passes, sorts = append(passes, median(pass)), append(sorts, median(sort))
	}
	reading.Time, reading.Sort, reading.VsSort = median(passes), median(sorts), pairedRatio(passes, sorts)
	return reading, nil
}

func (r matchingReport) table(w io.Writer) {
	fmt.Fprintf(w, "%d tickets\tpass, ms\tsort, ms\t× sort\tseated\trating gap\tfcfs's\n", r.Tickets)
	for _, p := range r.Passes {
		fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.1f\t%.2f%%\t%.3f\t%.3f\n", p.Name, p.Time, p.Sort, p.VsSort, 100*p.Ours.Seated, p.Ours.Gap, p.FCFS.Gap)
	}
	if len(r.Arrivals) == 0 {
		fmt.Fprintln(w, "\narrivals\tmissing")
		return
	}
	fmt.Fprintln(w, "\narrivals\t\tseated\twait, s\tp99\trating gap\tteam gap\tround trip, ms\tp99")
	for _, a := range r.Arrivals {
		for i, o := range []outcome{a.Ours, a.FCFS} {
			fmt.Fprintf(w, "%s, %v/s\t%s\t%.2f%%\t%.1f\t%.1f\t%.2f\t%.2f\t%.0f\t%.0f\n",
				a.Name, a.Rate, []string{ours, "fcfs"}[i], 100*o.Seated, o.Wait, o.WaitP99, o.Gap, o.TeamGap, o.Trip, o.TripP99)
		}
	}
}
