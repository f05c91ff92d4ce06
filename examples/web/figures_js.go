package main

import (
	"fmt"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/web/panel"
)

// figures are the graphs and their present values.
type figures struct {
	meter                       panel.Meter
	verdicts                    panel.Verdicts
	rtt, bandwidth, corrections *canvas
}

func newFigures() *figures {
	return &figures{rtt: newCanvas("rtt-graph"), bandwidth: newCanvas("bandwidth-graph"), corrections: newCanvas("corrections-graph")}
}

func (f *figures) observe(stats client.Stats, now time.Duration) {
	m := &f.meter
	if !m.Observe(stats, now) {
		return
	}
	setText(byID("rtt"), fmt.Sprintf("%.0f", m.RTT.Last()))
	setText(byID("down"), fmt.Sprintf("%.0f", m.Down.Last()))
	setText(byID("up"), fmt.Sprintf("%.0f", m.Up.Last()))
	setText(byID("corrections"), fmt.Sprintf("%.1f", m.Corrections.Last()))
	graph(f.rtt, 100, m.RTT)
	graph(f.bandwidth, 64, m.Down, m.Up)
	graph(f.corrections, 5, m.Corrections)

	share, count := "–", ""
	if confirmed, of := f.verdicts.Confirmed(); of > 0 {
		share, count = fmt.Sprintf("%d%%", 100*confirmed/of), fmt.Sprintf("%d of %d", confirmed, of)
	}
	setText(byID("hits"), share)
	setText(byID("hit-count"), count)
}

func graph(c *canvas, least float64, series ...panel.Series) {
	c.begin(0)
	panel.Graph(c, c.size, least, series...)
	c.end()
}
