package main

import (
	"bytes"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// tree is the module in the working directory, on one platform.
type tree struct {
	platform
	module, record string
}

func (p platform) output(dir, program string, args ...string) (string, error) {
	var complaint bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &complaint, append(os.Environ(), "GOOS="+p.os, "GOARCH="+p.arch, "CGO_ENABLED=0", "GOWORK=off")
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s, for %s: %w\n%s", program, args[0], p.os, err, &complaint)
	}
	return strings.TrimSpace(string(out)), nil
}

// load describes every package that another module can import.
func load(p platform) (*tree, error) {
	module, err := p.output(".", "go", "list", "-m")
	if err != nil {
		return nil, err
	}
	list, err := p.output(".", "go", "list", "-export", "-f", `{{if and .GoFiles (ne .Name "main")}}{{.ImportPath}} {{.Export}}{{end}}`, "./...")
	if err != nil {
		return nil, err
	}
	var public []string
	exports := map[string]string{}
	for line := range strings.SplitSeq(list, "\n") {
		if path, file, _ := strings.Cut(line, " "); !internal(path) {
			public, exports[path] = append(public, path), file
		}
	}
	slices.Sort(public)
	t := &tree{platform: p, module: module, record: "// The Go API on " + p.os + "/" + p.arch + ". scripts/api writes this; see docs/compatibility.md.\n"}
	packages := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) { return os.Open(exports[path]) })
	for _, path := range public {
		pkg, err := packages.Import(path)
		if err != nil {
			return nil, err
		}
		text, err := declare(pkg)
		if err != nil {
			return nil, err
		}
		t.record += "\n" + text
	}
	return t, nil
}

func internal(path string) bool { return slices.Contains(strings.Split(path, "/"), "internal") }
