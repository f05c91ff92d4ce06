package main

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

// The tests of internal/demo unpack and play a tar.gz.
func TestZipHoldsItsFilesInOneDirectory(t *testing.T) {
	archive, err := zipped("top", []file{{name: "sub/a.txt", data: []byte("text")}}, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	r, err := zip.NewReader(bytes.NewReader(archive.data), int64(len(archive.data)))
	if err != nil {
		t.Fatal(err)
	}
	if got, err := fs.ReadFile(r, "top/sub/a.txt"); string(got) != "text" || archive.name != "top.zip" {
		t.Errorf("%s has %q, %v", archive.name, got, err)
	}
}

func TestLicencesAreThoseOfWhatIsLinked(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{
		"LICENSE": {}, "NOTICE": {}, "README.md": {}, "license.go": {}, "a/COPYING.txt": {}, "a/b/b.go": {}, "unused/LICENSE": {},
	}); err != nil {
		t.Fatal(err)
	}
	files, err := linked{dir, []string{"./a/b"}}.licences()
	var names []string
	for _, f := range files {
		names = append(names, f.name)
	}
	if want := []string{"LICENSE", "NOTICE", "a/COPYING.txt"}; err != nil || !slices.Equal(names, want) {
		t.Errorf("got %v and %v, want %v", names, err, want)
	}
	if _, err := (linked{dir: t.TempDir()}).licences(); err == nil {
		t.Error("a module with no licence passed")
	}
}

func TestUnknownPlatformIsRefusedBeforeBuilding(t *testing.T) {
	if err := run(t.Context(), t.TempDir(), "", []string{"linux/amd64", "macos"}); err == nil || !strings.Contains(err.Error(), "darwin/arm64") {
		t.Errorf("want the list of platforms, got %v", err)
	}
}

func TestAnArchivesManualLinksOnlyToWhatItHolds(t *testing.T) {
	got := string(unlinkSource([]byte("See [the lab](lab.md), [a game](../examples/arena), [`fixed`](../fixed) and [this](../README.md).")))
	if want := "See [the lab](lab.md), a game (`examples/arena` in the source), `fixed` (in the source) and [this](../README.md)."; got != want {
		t.Errorf("got %q", got)
	}
}
