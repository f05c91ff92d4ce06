// Package surface holds a list of what programs rely on, beyond the Go API, to its record in api/.
package surface

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

const heading = "# scripts/api writes this; see docs/compatibility.md.\n"

// Hold fails if a line of the file is not among facts, or a fact is not in the file.
// With SAMETICK_RECORD=add it writes new facts down instead, and with force it also drops the old.
func Hold(t testing.TB, file string, facts []string) {
	t.Helper()
	mode := os.Getenv("SAMETICK_RECORD")
	text, err := os.ReadFile(file)
	if err != nil && (mode != "force" || !errors.Is(err, fs.ErrNotExist)) {
		t.Fatal(err)
	}
	recorded := strings.FieldsFunc(strings.TrimPrefix(string(text), heading), func(r rune) bool { return r == '\n' })
	facts = slices.Compact(slices.Sorted(slices.Values(facts)))
	if gone := without(recorded, facts); gone != "" && mode != "force" {
		t.Errorf("%s: these have gone or changed, which would break programs:%s", file, gone)
	}
	switch added := without(facts, recorded); {
	case mode != "" && !t.Failed():
		if err := os.WriteFile(file, []byte(heading+strings.Join(facts, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	case added != "":
		t.Errorf("%s: these are not recorded; if they are to stay for good, run scripts/api record:%s", file, added)
	}
}

func without(lines, others []string) (text string) {
	for _, line := range lines {
		if !slices.Contains(others, line) {
			text += "\n" + line
		}
	}
	return text
}
