//go:build !js

package compat

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
)

// frozen are the files that stand for a release.
var frozen = []string{
	"internal/compat/museum_test.go",
	"internal/compat/testdata/*/*/*",
	"internal/lobby/store/migrations/*",
	"internal/model/*/testdata/session.txt",
	"internal/replay/testdata/*.replay",
}

// No flag writes this list, so that nothing in it can change unless someone means it to.
func TestReleasedFilesAreAsTheyWere(t *testing.T) {
	const list = "api/frozen.sha256"
	root := os.DirFS("../..")
	text, err := fs.ReadFile(root, list)
	must(t, err)
	var listed []string
	for line := range strings.Lines(string(text)) {
		want, name, _ := strings.Cut(strings.TrimSpace(line), "  ")
		data, err := fs.ReadFile(root, name)
		if listed = append(listed, name); err != nil || fmt.Sprintf("%x", sha256.Sum256(data)) != want {
			t.Errorf("%s is released, and has changed or gone; put it back, and see docs/compatibility.md", name)
		}
	}
	for _, pattern := range frozen {
		names, err := fs.Glob(root, pattern)
		if must(t, err); len(names) == 0 {
			t.Errorf("no file is at %s", pattern)
		}
		for i, name := range names {
			if !slices.Contains(listed, name) {
				t.Errorf("%s is new; once it is final, run: sha256sum %[1]s >>%s", name, list)
			}
			// A database keeps only how many it has had.
			if path.Ext(name) == ".sql" && !strings.HasPrefix(path.Base(name), fmt.Sprintf("%03d_", i+1)) {
				t.Errorf("%s should be migration %03d", name, i+1)
			}
		}
	}
}
