//go:build !js

package command

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"net/netip"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/sametick/sametick/internal/chart"
	"github.com/sametick/sametick/internal/traffic"
)

// maxRows bounds a table for people. JSON has everything.
const maxRows = 40

// A section is a table that the terminal and the page both show.
type section struct {
	title string
	chart.Table
	rows int // with those left out
}

func (s *section) add(cells ...string) {
	if s.rows++; s.rows <= maxRows {
		s.Rows = append(s.Rows, cells)
	}
}

func (s *section) heading() string {
	if s.rows > maxRows {
		return fmt.Sprintf("%s (%d of %s; --json has all)", s.title, maxRows, count(int64(s.rows)))
	}
	return s.title
}

func newSection(title string, columns ...string) section {
	return section{title: title, Table: chart.Table{Columns: columns}}
}

func summary(r *traffic.Report) string {
	return fmt.Sprintf("UDP and TCP packets: %s, of %s frames. Flows: %s, over %s s.",
		count(r.Packets), count(r.Frames), count(int64(len(r.Flows))), chart.Number(r.Duration))
}

func sections(r *traffic.Report) (flows, shapes, pairs section) {
	flows = newSection("Flows", "#", "Protocol", "From", "To", "Packets", "Payload bytes", "Seconds", "Median gap, ms", "kbit/s")
	shapes = newSection("Shapes", "#", "Bytes p10/p50/p99", "Gap p10/p90/p99, ms", "Bursts", "Longest", "Peak kbit/s", "Tick rate, Hz", "Regularity")
	pairs = newSection("How alike clients are", "Server", "Direction", "Client", "Client", "Sizes", "Gaps")
	for i, f := range r.Flows {
		number, timed := strconv.Itoa(i+1), f.Packets > 1
		flows.add(number, f.Protocol, endpoint(r, f.Src), endpoint(r, f.Dst), count(f.Packets), count(f.PayloadBytes),
			fmt.Sprintf("%.3f", f.Duration), known(timed, fmt.Sprintf("%.3f", f.MedianGap)), known(f.Duration > 0, chart.Number(f.Bitrate/1000)))
		if f.Shape != nil && timed {
			shapes.add(number, figures(f.Sizes.P10, f.Sizes.P50, f.Sizes.P99), figures(f.Gaps.P10, f.Gaps.P90, f.Gaps.P99),
				count(f.Bursts.Count), known(f.Bursts.Count > 0, count(f.Bursts.MaxPackets)), chart.Number(f.PeakBitrate/1000),
				known(f.TickRate > 0, chart.Number(f.TickRate)), known(f.Regularity > 0, percent(f.Regularity)))
		}
	}
	for _, p := range r.Likeness {
		pairs.add(endpoint(r, p.Server), p.Protocol+" "+p.Direction, endpoint(r, p.A), endpoint(r, p.B), percent(p.Size), percent(p.Gap))
	}
	return flows, shapes, pairs
}

func writeText(w io.Writer, r *traffic.Report) error {
	var text bytes.Buffer
	fmt.Fprintln(&text, summary(r))
	flows, shapes, pairs := sections(r)
	for _, s := range []section{flows, shapes, pairs} {
		if s.rows == 0 {
			continue
		}
		fmt.Fprintf(&text, "\n%s\n", s.heading())
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		for _, row := range append([][]string{s.Columns}, s.Rows...) {
			fmt.Fprintln(table, strings.Join(row, "\t"))
		}
		table.Flush()
	}
	_, err := text.WriteTo(w)
	return err
}

func endpoint(r *traffic.Report, address netip.AddrPort) string {
	if name, ok := r.Names[address.Addr()]; ok {
		return fmt.Sprintf("%s %q", address, name)
	}
	return address.String()
}

func figures(a, b, c float64) string {
	return chart.Number(a) + " / " + chart.Number(b) + " / " + chart.Number(c)
}

func count(n int64) string { return chart.Number(float64(n)) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func known(is bool, figure string) string {
	if !is {
		return chart.Number(math.NaN())
	}
	return figure
}
