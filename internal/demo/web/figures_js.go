package web

import (
	"fmt"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/demo/web/panel"
)

// figures are the graphs and their present values.
type figures struct {
	meter    panel.Meter
	verdicts panel.Verdicts
	// graphs are by the id of their first value.
	graphs map[string]*canvas
}

func newFigures() *figures { return &figures{graphs: map[string]*canvas{}} }

func (f *figures) observe(stats client.Stats, now time.Duration) {
	m := &f.meter
	if !m.Observe(stats, now) {
		return
	}
	f.show("rtt", "%.0f", 100, m.RTT)
	f.show("down", "%.0f", 64, m.Down, m.Up)
	f.show("corrections", "%.1f", 5, m.Corrections)
	f.show("input-delay", "%.0f", 100, m.InputDelay)
	f.show("rows", "%.0f", 500, m.Rows)
	f.show("pictures", "%.0f", 40, m.Updates)
	f.show("stalls", "%.0f", 10, m.Stalls)
	f.show("rollbacks", "%.0f", 20, m.Rollbacks, m.RerunTicks)
	setText(byID("up"), fmt.Sprintf("%.0f", m.Up.Last()))
	setText(byID("reruns"), fmt.Sprintf("%.0f", m.RerunTicks.Last()))
	setText(byID("desyncs"), fmt.Sprint(stats.Desyncs))

	share, count := "–", ""
	if confirmed, of := f.verdicts.Confirmed(); of > 0 {
		share, count = fmt.Sprintf("%d%%", 100*confirmed/of), fmt.Sprintf("%d of %d", confirmed, of)
	}
	setText(byID("hits"), share)
	setText(byID("hit-count"), count)
}

// show writes the first series' present value, and graphs them all on a scale of at least least.
func (f *figures) show(id, format string, least float64, series ...panel.Series) {
	setText(byID(id), fmt.Sprintf(format, series[0].Last()))
	if f.graphs[id] == nil {
		f.graphs[id] = newCanvas(id + "-graph")
	}
	c := f.graphs[id]
	c.begin(0)
	panel.Graph(c, c.size, least, series...)
	c.end()
}
