//go:build !js

package commands

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

func writeReport(out io.Writer, r *lab.Report) error {
	w := columns(out)
	fmt.Fprintf(w, "%s under %v, %s, %d players, %.4g s, seed %d\n\n", r.Game, r.Sync, r.Topology, len(r.Players), r.Seconds, r.Seed)
	absent := r.NeverPlayed
	spread := func(name string, s lab.Spread) {
		if absent == len(r.Players) {
			fmt.Fprintf(w, "%s\tnot measured\n", name)
		} else {
			fmt.Fprintf(w, "%s\t%.1f ms median, %.1f ms p99\n", name, s.P50, s.P99)
		}
	}
	spread("joining", r.Join)
	spread("input delay", r.InputDelay)
	spread("view age", r.ViewAge)
	spread("round trip", r.RTT)
	fmt.Fprintf(w, "corrections\t%d\n", r.Corrections)
	if r.Sync == sametick.Video {
		fmt.Fprintf(w, "stalled\t%.2f%% of the time\n", 100*r.Stalled)
		fmt.Fprintf(w, "longest freeze\t%.0f ms\n", r.LongestFreeze)
	} else {
		fmt.Fprintf(w, "stalled\t%.2f%% of ticks\n", 100*r.Stalled)
	}
	fmt.Fprintf(w, "each client\t%.0f B/s up, %.0f B/s down, %.1f updates/s\n", r.Up, r.Down, r.Updates)
	positionError := func() {
		if r.PositionError.Samples == 0 {
			return
		}
		fmt.Fprintf(w, "position error\t%.3g median, %.3g p99, %.3g at most\n", r.PositionError.P50, r.PositionError.P99, r.PositionError.Max)
	}
	switch r.Sync {
	case sametick.Snapshots:
		fmt.Fprintf(w, "snapshots\t%.2f B for each row and update\n", r.BytesPerEntityTick)
		fmt.Fprintf(w, "rows\t%d sent, %d postponed\n", r.RowUpdates, r.RowsPostponed)
		positionError()
	case sametick.Video:
		fmt.Fprintf(w, "pictures\t%s\n", r.Codec)
		positionError()
	case sametick.Owners:
		positionError()
		fmt.Fprintf(w, "discarded writes\t%d\n", r.DiscardedWrites)
		for _, name := range slices.Sorted(maps.Keys(r.DiscardedIn)) {
			fmt.Fprintf(w, "  %s\t%d\n", name, r.DiscardedIn[name])
		}
	default:
		positionError()
		writeTurns(w, r)
	}
	if r.Score != nil {
		fmt.Fprintf(w, "score\t%d in all\n", *r.Score)
	}
	for _, name := range slices.Sorted(maps.Keys(r.Events)) {
		if e := r.Events[name]; e.Predicted > 0 {
			fmt.Fprintf(w, "%s\t%d predicted, %.1f%% confirmed\n", name, e.Predicted, 100*float64(e.Confirmed)/float64(e.Predicted))
		}
	}
	fmt.Fprintf(w, "resumes\t%d\n", r.Resumes)
	if r.Migrations > 0 || r.Handover != nil {
		fmt.Fprintf(w, "migrations\t%d\n", r.Migrations)
	}
	if h := r.Handover; h != nil && h.Resumed < 0 {
		fmt.Fprintf(w, "handover\tplay never resumed for everyone\n")
	} else if h != nil {
		fmt.Fprintf(w, "handover\tall played again after %.0f ms; of %d confirmed events, %d lost and %d doubled\n", h.Resumed, h.Events, h.Lost, h.Doubled)
	}
	fmt.Fprintf(w, "disconnects\t%d\n", r.Disconnects)
	for i, p := range r.Players {
		if p.Error != "" {
			fmt.Fprintf(w, "  player %d\t%s\n", i+1, p.Error)
		}
	}
	if absent > 0 {
		fmt.Fprintf(w, "never played\t%d of %d players got no update in the run\n", absent, len(r.Players))
	}
	if r.Oversize != nil {
		fmt.Fprintf(w, "oversize\t%v\n", r.Oversize)
	}
	writeFairness(w, r)
	fmt.Fprintf(w, "converged\t%t\n", r.Converged)
	fmt.Fprintf(w, "final hash\t%s\n", r.FinalHash)
	if err := w.Flush(); err != nil || len(r.Bytes) == 0 {
		return err
	}
	writeBytes(w, r)
	return w.Flush()
}

// writeBytes lists where they go, with each table's fields under it.
func writeBytes(w io.Writer, r *lab.Report) {
	line := func(name string, c lab.Cost) {
		fmt.Fprintf(w, "%s\t%.1f\t%.1f\t%.1f%%\n", name, c.Up, c.Down, 100*(c.Up+c.Down)/(r.Up+r.Down))
	}
	fmt.Fprintf(w, "\nbytes a second\tup\tdown\tshare\n")
	for _, c := range r.Bytes {
		if c.Kind != "field" {
			line(c.Kind+" "+c.Name, c)
		}
		for _, part := range r.Bytes {
			if name, within := strings.CutPrefix(part.Name, c.Name+"."); within && c.Kind == "table" && part.Kind == "field" {
				line("  "+name, part)
			}
		}
	}
}

// writeTurns writes the figures of an input model.
func writeTurns(w io.Writer, r *lab.Report) {
	fmt.Fprintf(w, "rollbacks\t%d, of %d ticks in all\n", r.Rollbacks, r.RerunTicks)
	fmt.Fprintf(w, "desyncs\t%d\n", r.Desyncs)
	if d := r.FirstDifference; d != nil {
		fmt.Fprintf(w, "first difference\ttick %d, %s\n", d.Tick, d.Text)
	}
	if p := r.Planted; p != nil && p.Explained >= 0 {
		fmt.Fprintf(w, "planted desync\ton tick %d, caught after %.0f ms, explained after %.0f ms\n", p.Tick, p.Caught, p.Explained)
	}
}

// shownViolations is how many a table lists.
const shownViolations = 5

func writeFairness(w io.Writer, r *lab.Report) {
	for _, name := range slices.Sorted(maps.Keys(r.Statistics)) {
		fmt.Fprintf(w, "%s\t%.3g to %.3g in honest play\n", name, r.Statistics[name].Low, r.Statistics[name].High)
	}
	fmt.Fprintf(w, "violations\t%d, naming %d honest players\n", len(r.Violations), r.Flagged)
	for _, v := range r.Violations[:min(len(r.Violations), shownViolations)] {
		fmt.Fprintf(w, "  player %d\ttick %d, %s, %s: %s\n", v.Player, v.Tick, v.Kind, v.Action, v.Evidence)
	}
	if c := r.Cheat; c != nil {
		fmt.Fprintf(w, "cheat %s\t%s: %s\n", c.Name, c.Outcome, c.Evidence)
		fmt.Fprintf(w, "cheater removed\t%d times\n", c.Removals)
	}
}
