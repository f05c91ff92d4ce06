package playability

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/sametick/sametick/internal/chart"
)

// Page lays a Study out. flags are those of the command that made it.
func (s *Study) Page(flags string) *chart.Page {
	all := s.All()
	p := &chart.Page{Title: "How " + all[0].Game + " plays", Subtitle: s.setting()}
	for _, runs := range s.Runs {
		p.Add(s.verdict(runs))
	}
	part := func(heading, text string, plots []Plot, tables ...chart.Table) {
		if len(plots)+len(tables) > 0 {
			p.Add(chart.Heading(heading), chart.Paragraph(text))
		}
		for _, plot := range plots {
			p.Add(plot.Chart)
		}
		for _, t := range tables {
			p.Add(t)
		}
	}
	part("What players get", "A gap or a dash means that there was nothing to measure. Lockstep and bucket predict nothing, and show only "+
		"what the host has settled, so their cost is in the delays and not in errors. Distances are in the game's own units.", s.figurePlots(), s.table())
	if len(all) == 1 {
		part("Players", "Each bot's own figures. Times are medians.", s.playerPlots(), playerTable(all[0]))
	}
	if len(all[0].Events) > 0 {
		part("Events", fmt.Sprintf("The table counts events on the host. "+
			"Small counts vary from seed to seed, and those under %d are not plotted: a longer run steadies them.", enough), s.eventPlots(), s.eventTable())
	}
	if len(all) == 1 {
		part("Where the bytes go", "A table is the sum of its fields, and the rest add up to the whole.", s.bytePlots(), costTable(all[0]))
	} else {
		part("Where the bytes go", "The dearest fields, events and headers. A single run lists them all.", s.bytePlots())
	}
	part("How the verdicts are reached", fmt.Sprintf("A run gets the grade of its worst figure, and is poor after any disconnect or desync, or if it does not converge. "+
		"The first three figures are those of the worst-off player, and times are medians. The last two are those of the worst kind of event, among kinds with at least %d. "+
		"The limits suit an action game; a slower one can bear more.", plenty), nil, thresholds())
	p.Add(chart.Paragraph("Made by: " + flags))
	return p
}

// setting says what all the runs share.
func (s *Study) setting() string {
	r := s.Runs[0][0]
	link := "on the link " + r.Link
	if s.swept() {
		link = "from the link " + r.Link + " to " + s.Sweep.Steps[len(s.Sweep.Steps)-1].Link
	}
	if len(s.Except) > 0 {
		link += ", but " + strings.Join(s.Except, " and ")
	}
	return fmt.Sprintf("%d bots, %s, %.4g s, seed %d, %s", len(r.Players), r.Topology, r.Seconds, r.Seed, link)
}

// byRun makes a table with a row for each run, which starts with its model and its value.
func (s *Study) byRun(columns []string, cells func(Run) []string) chart.Table {
	lead := func(model, value string) []string {
		if s.swept() {
			return []string{model, value}
		}
		return []string{model}
	}
	t := chart.Table{Columns: append(lead("model", s.Sweep.Setting), columns...)}
	for _, r := range s.All() {
		t.Rows = append(t.Rows, append(lead(r.Sync.String(), s.Sweep.label(r.Step)), cells(r)...))
	}
	return t
}

func (s *Study) table() chart.Table {
	var columns []string
	for _, f := range figures {
		columns = append(columns, f.column+" ("+f.unit+")")
	}
	return s.byRun(append(columns, "grade"), func(r Run) (cells []string) {
		for _, f := range figures {
			cells = append(cells, chart.Number(f.of(r.Report)))
		}
		g, _ := r.judge()
		return append(cells, g.String())
	})
}

func (s *Study) eventTable() chart.Table {
	events := s.Runs[0][0].events()
	return s.byRun(events, func(r Run) (cells []string) {
		for _, event := range events {
			cells = append(cells, chart.Number(float64(r.Happened[event])))
		}
		return cells
	})
}

func playerTable(r Run) chart.Table {
	t := chart.Table{Columns: []string{"player", "round trip (ms)", "input (ms)", "view age (ms)", "corrections", "stalled (%)", "down (KB/s)", "up (KB/s)", "error"}}
	for i, p := range r.Players {
		row := []string{strconv.Itoa(i + 1)}
		for _, v := range []float64{p.RTT.P50, p.InputDelay.P50, measured(met(r.Report), p.ViewAge.P50), float64(p.Corrections), 100 * p.Stalled, p.Down / 1000, p.Up / 1000} {
			row = append(row, chart.Number(measured(joined(p), v)))
		}
		t.Rows = append(t.Rows, append(row, p.Error))
	}
	return t
}

func costTable(r Run) chart.Table {
	t := chart.Table{Columns: []string{"name", "kind", "down (B/s)", "up (B/s)"}}
	for _, c := range r.Bytes {
		t.Rows = append(t.Rows, []string{c.Name, c.Kind, chart.Number(c.Down), chart.Number(c.Up)})
	}
	return t
}
