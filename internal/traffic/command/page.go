//go:build !js

package command

import (
	"bytes"
	"fmt"
	"os"

	"github.com/sametick/sametick/internal/chart"
	"github.com/sametick/sametick/internal/traffic"
)

// maxCharted is how many of the busiest flows get charts.
const maxCharted = 6

func writePage(path, name string, r *traffic.Report) error {
	page := chart.Page{Title: "Traffic in " + name, Subtitle: summary(r)}
	if len(r.Warnings) > 0 {
		page.Add(chart.Card{Title: "Warning", Notes: r.Warnings, Tone: chart.Fair})
	}
	flows, shapes, pairs := sections(r)
	if flows.rows > 0 {
		page.Add(chart.Heading(flows.heading()), flows.Table)
	}
	if shapes.rows > 0 {
		page.Add(chart.Heading(shapes.heading()), chart.Paragraph("A burst is a run of packets less than 2 ms apart. "+
			"Regularity is the share of sends that came one tick after the last, give or take a quarter."), shapes.Table)
	}
	charted := r.Flows[:min(len(r.Flows), maxCharted)]
	if shapes.rows > 0 {
		page.Add(overview(charted)...)
	}
	for i, f := range charted {
		if f.Packets > 1 {
			page.Add(chart.Heading(fmt.Sprintf("Flow %d: %s to %s", i+1, endpoint(r, f.Src), endpoint(r, f.Dst))),
				spread("Payload size", chart.Axis{Label: "Size", Unit: "bytes"}, f.Sizes),
				spread("Time between packets", chart.Axis{Label: "Gap", Unit: "ms"}, f.Gaps))
		}
	}
	if pairs.rows > 0 {
		page.Add(chart.Heading(pairs.heading()), chart.Paragraph("100% means that two clients' sizes or gaps are spread alike, "+
			"and 0% that they do not overlap. Up is towards the server."), pairs.Table)
	}
	var html bytes.Buffer
	if err := page.Write(&html); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), 0o666)
}

// spread draws a distribution without its tail, which would squeeze the rest into one column.
func spread(title string, x chart.Axis, d traffic.Distribution) chart.Histogram {
	const columns, shown = 30, 98
	width := 1.0
	for i := 0; width*columns <= d.Percentiles[shown-1]; i++ {
		width *= [...]float64{2, 2.5, 2}[i%3]
	}
	h := chart.Histogram{Title: title, X: x, Y: chart.Axis{Label: "Packets", Unit: "%"},
		Note: fmt.Sprintf("Up to the 98th percentile; the most is %s %s", chart.Number(d.Max), x.Unit)}
	for _, value := range d.Percentiles[:shown] {
		for n := float64(len(h.Bins)); n*width <= value; n++ {
			h.Bins = append(h.Bins, chart.Bin{From: n * width, To: (n + 1) * width})
		}
		h.Bins[len(h.Bins)-1].Value++
	}
	return h
}

// overview lays the flows over one another.
func overview(flows []traffic.Flow) []chart.Block {
	rates := chart.Lines{Title: "Bitrate", Note: "With headers, from IP on",
		X: chart.Axis{Label: "Time", Unit: "s"}, Y: chart.Axis{Label: "Rate", Unit: "kbit/s"}}
	sizes := chart.Lines{Title: "Payload sizes compared", Note: "Flows that are alike lie together",
		X: chart.Axis{Label: "Percentile"}, Y: chart.Axis{Label: "Size", Unit: "bytes"}}
	for i, f := range flows {
		name := fmt.Sprintf("Flow %d", i+1)
		rate, size := chart.Series{Name: name}, chart.Series{Name: name}
		// The capture ends within its last interval, which would look like a drop.
		for n, bits := range f.Timeline[:max(len(f.Timeline)-1, 1)] {
			rate.Points = append(rate.Points, chart.Point{X: float64(n) * f.Interval, Y: bits / 1000})
		}
		for n, value := range f.Sizes.Percentiles[:99] {
			size.Points = append(size.Points, chart.Point{X: float64(n + 1), Y: value})
		}
		rates.Series, sizes.Series = append(rates.Series, rate), append(sizes.Series, size)
	}
	return []chart.Block{chart.Heading("The busiest flows"), rates, sizes}
}
