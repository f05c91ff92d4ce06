package playability

import (
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/lab"
)

// WriteText writes the figures, the events, any itemised bytes and the verdicts for a terminal.
func (s *Study) WriteText(out io.Writer) error {
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	table := func(rows [][]string, heads ...[]string) {
		for _, cells := range append(heads, rows...) {
			fmt.Fprintln(w, strings.Join(cells, "\t"))
		}
	}
	fmt.Fprintf(w, "%s: %s\n\n", s.Runs[0][0].Game, s.setting())
	t := s.table()
	names, units := make([]string, len(t.Columns)), make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i], units[i], _ = strings.Cut(strings.TrimSuffix(column, ")"), " (")
	}
	table(t.Rows, names, units)
	if len(s.Runs[0][0].Events) > 0 {
		t = s.eventTable()
		fmt.Fprint(w, "\nevents on the host\n")
		table(t.Rows, t.Columns)
	}
	for _, t := range s.byteTables() {
		fmt.Fprintln(w)
		table(t.Rows, t.Columns)
	}
	for _, runs := range s.Runs {
		v := s.verdict(runs)
		fmt.Fprintf(w, "\n%s: %s\n", v.Title, v.Text)
		for _, note := range v.Notes {
			fmt.Fprintf(w, "  %s\n", note)
		}
	}
	return w.Flush()
}

// Summary is a Study as JSON has it.
type Summary struct {
	Sweep  string         `json:"sweep,omitempty"`
	Unit   string         `json:"unit,omitempty"`
	Models []modelSummary `json:"models"`
}

type modelSummary struct {
	Sync    sametick.Model `json:"sync"`
	Verdict string         `json:"verdict"`
	Runs    []runSummary   `json:"runs"`
}

type runSummary struct {
	Value           *float64         `json:"value,omitempty"`
	Link            string           `json:"link"`
	Grade           string           `json:"grade"`
	Reasons         []string         `json:"reasons"`
	Score           *int64           `json:"score"`
	Happened        map[string]int64 `json:"happened"`
	PositionSamples int64            `json:"position_samples"`
	Report          *lab.Report      `json:"report"`
}

// Summary gives every run's report and grade.
func (s *Study) Summary() Summary {
	sum := Summary{Sweep: s.Sweep.Setting, Unit: s.Sweep.axis().Unit}
	for _, runs := range s.Runs {
		m := modelSummary{Sync: runs[0].Sync, Verdict: s.verdict(runs).Text}
		for _, r := range runs {
			g, why := r.judge()
			run := runSummary{nil, r.Link, g.String(), append([]string{}, why...), r.Score, r.Happened, r.PositionError.Samples, r.Report}
			if s.swept() {
				run.Value = &r.Value
			}
			m.Runs = append(m.Runs, run)
		}
		sum.Models = append(sum.Models, m)
	}
	return sum
}
