package playability

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sametick/sametick/internal/chart"
	"github.com/sametick/sametick/lab"
)

// byteTables set the runs' bytes side by side, each way: the links of each model, or with no sweep the models.
// There are none if the runs were not itemised.
func (s *Study) byteTables() (tables []chart.Table) {
	if !slices.ContainsFunc(s.All(), func(r Run) bool { return len(r.Bytes) > 0 }) {
		return nil
	}
	add := func(under string, runs []Run, label func(Run) string) {
		tables = append(tables,
			byteTable("B/s down"+under, runs, label, func(c lab.Cost) float64 { return c.Down }),
			byteTable("B/s up"+under, runs, label, func(c lab.Cost) float64 { return c.Up }))
	}
	if !s.swept() {
		add("", s.All(), func(r Run) string { return r.Sync.String() })
		return tables
	}
	for _, runs := range s.Runs {
		add(" under "+runs[0].Sync.String(), spaced(runs), func(r Run) string { return s.Sweep.label(r.Step) })
	}
	return tables
}

// spaced picks as many runs as a terminal has columns for, evenly from the first to the last.
func spaced(runs []Run) []Run {
	picked := make([]Run, min(len(runs), 8))
	for i := range picked {
		picked[i] = runs[i*(len(runs)-1)/max(len(picked)-1, 1)]
	}
	return picked
}

// byteTable has a column for each run, and a row for each cost, the dearest first. The rows add up to the last.
func byteTable(title string, runs []Run, label func(Run) string, of func(lab.Cost) float64) chart.Table {
	t := chart.Table{Columns: []string{title}}
	rates, all := map[string][]float64{}, make([]float64, len(runs))
	for i, r := range runs {
		t.Columns = append(t.Columns, label(r))
		for _, c := range r.Bytes {
			if c.Kind == "table" || of(c) == 0 { // a table is the sum of its fields
				continue
			}
			name := c.Kind + " " + c.Name
			if rates[name] == nil {
				rates[name] = make([]float64, len(runs))
			}
			rates[name][i], all[i] = of(c), all[i]+of(c)
		}
	}
	names := slices.SortedFunc(maps.Keys(rates), func(a, b string) int {
		return cmp.Or(cmp.Compare(slices.Max(rates[b]), slices.Max(rates[a])), cmp.Compare(a, b))
	})
	rates["in all"] = all
	for _, name := range append(names, "in all") {
		row := []string{name}
		for _, rate := range rates[name] {
			row = append(row, chart.Number(rate))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}
