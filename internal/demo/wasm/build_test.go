package wasm

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"
)

func TestBuildFollowsTheSource(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles the runtime for browsers")
	}
	root := checkout(t)
	for _, text := range []string{"first edition", "other edition"} {
		write(t, filepath.Join(root, "main.go"), `package main; func main() { println("`+text+`") }`)
		if p, err := Build(t.Context(), root, "."); err != nil || !bytes.Contains(p.Binary, []byte(text)) || len(p.Loader) == 0 {
			t.Fatalf("no program with %q: %v", text, err)
		}
	}
	write(t, filepath.Join(root, "main.go"), `package main; func main() { missing() }`)
	if _, err := Build(t.Context(), root, "."); err == nil || !strings.Contains(err.Error(), "undefined: missing") {
		t.Errorf("want the compiler's message, got %v", err)
	}
}

func TestUnusableCacheGivesWayToATemporaryOne(t *testing.T) {
	for _, cache := range []string{"off", filepath.Join(checkout(t), "go.mod", "cache")} {
		t.Setenv("GOCACHE", cache)
		scratch := t.TempDir()
		tool, err := findTool(t.Context(), scratch)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := tool.run(t.Context(), scratch, "env", "GOCACHE"); err != nil || !strings.HasPrefix(got, scratch) {
			t.Errorf("GOCACHE=%s became %q, %v", cache, got, err)
		}
	}
}
