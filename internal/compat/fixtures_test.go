//go:build !js

package compat

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const stored = "testdata/stored"

// version is the folder of what one release wrote.
type version string

func eachVersion(t *testing.T, test func(*testing.T, version)) {
	entries, err := os.ReadDir(stored)
	if must(t, err); len(entries) == 0 {
		t.Fatal("there are no fixtures")
	}
	for _, e := range entries {
		t.Run(e.Name(), func(t *testing.T) { test(t, version(filepath.Join(stored, e.Name()))) })
	}
}

// read and write keep a file whose name ends in .gz compressed.
func (v version) read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(string(v), name))
	if must(t, err); strings.HasSuffix(name, ".gz") {
		unpacked, err := gzip.NewReader(bytes.NewReader(data))
		must(t, err)
		data, err = io.ReadAll(unpacked)
		must(t, err)
	}
	return data
}

func (v version) write(t *testing.T, name string, data []byte) {
	t.Helper()
	if strings.HasSuffix(name, ".gz") {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, err := w.Write(data)
		must(t, errors.Join(err, w.Close()))
		data = packed.Bytes()
	}
	file, err := os.OpenFile(filepath.Join(string(v), name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	must(t, err)
	_, err = file.Write(data)
	must(t, errors.Join(err, file.Close()))
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sameLines names the first line that differs.
func sameLines(t *testing.T, got, want string) {
	t.Helper()
	ours, theirs := strings.Split(got+"\n(end)", "\n"), strings.Split(want+"\n(end)", "\n")
	for i := range min(len(ours), len(theirs)) {
		if ours[i] != theirs[i] {
			t.Fatalf("line %d reads\n%s\nand was written as\n%s", i+1, ours[i], theirs[i])
		}
	}
}
