//go:build !js

package commands

import (
	"fmt"
	"io"
	"slices"

	"github.com/sametick/sametick/internal/netsim"
)

// warnOfLinks says where the specs' ping files were ambiguous. A bad spec is left
// to the code that uses it.
func warnOfLinks(log io.Writer, specs []string) {
	var notes []string
	for _, text := range slices.Compact(slices.Sorted(slices.Values(specs))) {
		if spec, err := netsim.Parse(text); err == nil {
			notes = append(notes, spec.Notes()...)
		}
	}
	warnOfNotes(log, notes)
}

// warnOfNotes prints each note once.
func warnOfNotes(log io.Writer, notes []string) {
	for i, note := range notes {
		if !slices.Contains(notes[:i], note) {
			fmt.Fprintln(log, "warning:", note)
		}
	}
}
