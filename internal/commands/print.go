//go:build !js

package commands

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
)

// harmless quotes a file's text if it could disturb a terminal or the table.
func harmless(text string) string {
	if quoted := strconv.QuoteToGraphic(text); len(quoted) != len(text)+2+strings.Count(text, `"`) {
		return quoted
	}
	return text
}

// present prints a report as JSON, or else as the table that write makes of it.
func present[T any](out io.Writer, json bool, report T, write func(T, table)) error {
	if json {
		return writeJSON(out, report)
	}
	w := columns(out)
	write(report, table{w})
	return w.Flush()
}

// table makes its cells harmless, since anyone may have written them.
type table struct{ out io.Writer }

func (t table) row(cells ...string) {
	for i := range cells {
		cells[i] = harmless(cells[i])
	}
	fmt.Fprintln(t.out, strings.Join(cells, "\t"))
}

// columns lines up the cells, with tabs between, that are written to it before Flush.
func columns(out io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(out, 0, 0, 3, ' ', 0) }
