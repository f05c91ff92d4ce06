// Package usage_test holds the network side of four games, written as a user of the public API would write them.
package usage_test

import (
	"go/build"
	"slices"
	"strings"
	"testing"
)

func TestGamesUseOnlyThePublicAPI(t *testing.T) {
	pkg, err := build.ImportDir(".", 0)
	must(t, err)
	if files := slices.Concat(pkg.GoFiles, pkg.TestGoFiles); len(files) > 0 {
		t.Errorf("%v are not external tests", files)
	}
	if !slices.Contains(pkg.XTestImports, "github.com/sametick/sametick") {
		t.Fatalf("the games are not among %v", pkg.XTestGoFiles)
	}
	for _, path := range pkg.XTestImports {
		if parts := strings.Split(path, "/"); slices.Contains(parts, "internal") || slices.Contains(parts, "examples") {
			t.Errorf("a game imports %s", path)
		}
	}
}
