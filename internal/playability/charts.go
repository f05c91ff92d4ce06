package playability

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/sametick/sametick/internal/chart"
	"github.com/sametick/sametick/lab"
)

// A Plot is a chart, and a name that suits a file.
type Plot struct {
	Name string
	chart.Chart
}

// Plots returns all of the page's charts.
func (s *Study) Plots() []Plot {
	return slices.Concat(s.figurePlots(), s.playerPlots(), s.eventPlots(), s.bytePlots())
}

// figurePlots has a chart for each figure that some run measured. A single run has nothing to compare.
func (s *Study) figurePlots() (plots []Plot) {
	for _, f := range figures {
		plots = append(plots, s.plot(f)...)
	}
	return plots
}

// plot draws a figure for each model: as lines over a sweep, or else as bars.
func (s *Study) plot(f figure) []Plot {
	all := s.All()
	if len(all) == 1 || !slices.ContainsFunc(all, func(r Run) bool { return !math.IsNaN(f.of(r.Report)) }) {
		return nil
	}
	if !s.swept() {
		c := chart.Bars{Title: f.title, Note: f.note, Unit: f.unit}
		for _, r := range all {
			c.Bars = append(c.Bars, chart.Bar{Name: r.Sync.String(), Value: f.of(r.Report)})
		}
		return []Plot{{fileName(f.title), c}}
	}
	c := chart.Lines{Title: f.title, Note: f.note, X: s.Sweep.axis(), Y: chart.Axis{Unit: f.unit}}
	if f.unit != "units" { // only the game knows what is a trifle in those
		c.Reach = 1
	}
	for _, runs := range s.Runs {
		c.Series = append(c.Series, series(runs[0].Sync.String(), runs, func(r Run) float64 { return f.of(r.Report) }))
	}
	return []Plot{{fileName(f.title), c}}
}

func series(name string, runs []Run, of func(Run) float64) chart.Series {
	s := chart.Series{Name: name}
	for _, r := range runs {
		s.Points = append(s.Points, chart.Point{X: r.Value, Y: of(r)})
	}
	if !slices.ContainsFunc(s.Points, func(p chart.Point) bool { return !math.IsNaN(p.Y) }) {
		s.Name += " (no data)"
	}
	return s
}

// playerPlots compare the players of a single run, if they are few enough to draw.
func (s *Study) playerPlots() []Plot {
	const most = 32
	all := s.All()
	if count := len(all[0].Players); len(all) > 1 || count < 2 || count > most {
		return nil
	}
	plot := func(title string, of func(lab.PlayerReport) float64) Plot {
		c := chart.Bars{Title: title, Note: "Median", Unit: "ms"}
		for i, p := range all[0].Players {
			c.Bars = append(c.Bars, chart.Bar{Name: fmt.Sprint("Player ", i+1), Value: measured(joined(p), of(p))})
		}
		return Plot{fileName(title), c}
	}
	return []Plot{
		plot("Input delay", func(p lab.PlayerReport) float64 { return p.InputDelay.P50 }),
		plot("View age", func(p lab.PlayerReport) float64 { return measured(met(all[0].Report), p.ViewAge.P50) }),
	}
}

// eventPlots show which events a worse link makes rarer under each model, and which predictions it makes wrong.
func (s *Study) eventPlots() (plots []Plot) {
	all := s.All()
	common := slices.DeleteFunc(all[0].events(), func(event string) bool {
		return !slices.ContainsFunc(all, func(r Run) bool { return r.mildest.Happened[event] >= enough })
	})
	for i := 0; s.swept() && len(common) > 0 && i < len(s.Runs); i++ {
		runs := s.Runs[i]
		c := chart.Lines{
			Title: "Events under " + runs[0].Sync.String(), X: s.Sweep.axis(), Y: chart.Axis{Unit: "%"},
			Note: "How often each happens in " + runs[0].Game + ", against how often at " + s.Sweep.label(runs[0].Step),
		}
		for _, event := range common {
			c.Series = append(c.Series, series(event, runs, func(r Run) float64 { return r.kept(event) }))
		}
		plots = append(plots, Plot{fileName(c.Title), c})
	}
	for _, event := range all[0].events() {
		plots = append(plots, s.plot(figure{title: "Confirmed " + event, unit: "%", note: "Of those that clients predicted", of: func(r *lab.Report) float64 {
			return measured(r.Events[event].Predicted >= enough, confirmed(r.Events[event]))
		}})...)
	}
	return plots
}

// bytePlots show where each model's bytes go, on the mildest link.
func (s *Study) bytePlots() (plots []Plot) {
	for _, runs := range s.Runs {
		r := runs[0]
		note := "For the mean player"
		if s.swept() {
			note += ", at " + s.Sweep.label(r.Step)
		}
		down := costBars("Bytes down under "+r.Sync.String(), note, r.Bytes, func(c lab.Cost) float64 { return c.Down })
		up := costBars("Bytes up under "+r.Sync.String(), note, r.Bytes, func(c lab.Cost) float64 { return c.Up })
		plots = append(plots, Plot{fileName(down.Title), down}, Plot{fileName(up.Title), up})
	}
	return plots
}

func costBars(title, note string, costs []lab.Cost, of func(lab.Cost) float64) chart.Bars {
	const most = 10
	c := chart.Bars{Title: title, Note: note, Unit: "B/s"}
	for _, cost := range costs {
		if cost.Kind != "table" && of(cost) > 0 { // a table is the sum of its fields
			c.Bars = append(c.Bars, chart.Bar{Name: cost.Name, Value: of(cost)})
		}
	}
	slices.SortStableFunc(c.Bars, func(a, b chart.Bar) int { return cmp.Compare(b.Value, a.Value) })
	if len(c.Bars) > most {
		rest := chart.Bar{Name: fmt.Sprintf("(%d more)", len(c.Bars)-most+1)}
		for _, b := range c.Bars[most-1:] {
			rest.Value += b.Value
		}
		c.Bars = append(c.Bars[:most-1], rest)
	}
	return c
}

// fileName is for titles made of words and Go names.
func fileName(title string) string { return strings.ToLower(strings.ReplaceAll(title, " ", "-")) }
