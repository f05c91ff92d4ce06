package wasm

import (
	"archive/zip"
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const goMod = "module " + modulePath + "\n\ngo 1.26\n"

func write(t *testing.T, name, text string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func checkout(t *testing.T) string {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "go.mod"), goMod)
	return dir
}

func TestSourceIsFoundOnDisk(t *testing.T) {
	built, near, other := checkout(t), checkout(t), t.TempDir()
	write(t, filepath.Join(other, "go.mod"), "module "+modulePath+"2\n")
	nearby := []string{other, filepath.Join(near, "docs")}
	for name, c := range map[string]struct {
		given string
		clues clues
		want  string
	}{
		"where it was compiled": {"", clues{compiled: filepath.Join(built, "x", "x.go"), nearby: nearby}, built},
		"after -trimpath":       {"", clues{compiled: modulePath + "/x/x.go", nearby: nearby}, near},
		"after a move":          {"", clues{compiled: filepath.Join(other, "x.go"), nearby: nearby}, near},
		"by the flag":           {near, clues{compiled: filepath.Join(built, "x.go")}, near},
		"by a wrong flag":       {other, clues{nearby: nearby}, ""},
		"nowhere":               {"", clues{nearby: []string{other}}, ""},
	} {
		got, err := findSource(t.Context(), nil, c.given, c.clues)
		if got != c.want || c.want == "" && (err == nil || !strings.Contains(err.Error(), "--source")) {
			t.Errorf("%s: got %q and %v, want %q", name, got, err, c.want)
		}
	}
}

func TestInstalledBinaryUsesItsOwnVersion(t *testing.T) {
	var archive bytes.Buffer
	z := zip.NewWriter(&archive)
	file, _ := z.Create(modulePath + "@v0.1.0/go.mod")
	_, _ = file.Write([]byte(goMod))
	_ = z.Close()
	proxy := t.TempDir()
	for suffix, text := range map[string]string{".zip": archive.String(), ".mod": goMod, ".info": `{"Version":"v0.1.0"}`} {
		write(t, filepath.Join(proxy, modulePath, "@v", "v0.1.0"+suffix), text)
	}
	for name, value := range map[string]string{
		"GOPROXY": "file:///" + strings.TrimPrefix(filepath.ToSlash(proxy), "/"), "GONOPROXY": "none", "GOSUMDB": "off",
		"GOMODCACHE": t.TempDir(), "GOFLAGS": "-modcacherw",
	} {
		t.Setenv(name, value)
	}
	tool, err := findTool(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	c := clues{version: "v0.1.0", installed: true, nearby: []string{checkout(t)}}
	if dir, err := findSource(t.Context(), tool, "", c); err != nil || !strings.HasSuffix(dir, "@v0.1.0") || !isRoot(dir) {
		t.Errorf("got %q, %v", dir, err)
	}
	tool.env = append(tool.env, "GOPROXY=off", "GONOSUMDB=none", "GOSUMDB=unusable")
	if dir, err := findSource(t.Context(), tool, "", c); err != nil || !isRoot(dir) {
		t.Errorf("from the module cache alone, got %q, %v", dir, err)
	}
	c.version = "v0.2.0"
	if _, err := findSource(t.Context(), tool, "", c); err == nil || !strings.Contains(err.Error(), "--source") {
		t.Errorf("a version that is not to be had gave %v", err)
	}
}
