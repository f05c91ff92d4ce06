package main

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/sametick/sametick/internal/demo/wasm"
)

// legal matches the names of the files that a licence may oblige us to pass on.
var legal = regexp.MustCompile(`(?i)licen[cs]e|^copying|^copyright|^notice|^patents`)

// The Go fonts have terms of their own, in a file that is neither so named nor above their packages.
const goFonts, goFontsLicence = "font/gofont", "font/gofont/ttfs/README"

// linked is a module, or Go itself, and the packages that a program takes from it.
type linked struct {
	dir      string
	packages []string // from dir, with slashes
}

// notices gathers the licences of all that is in one platform's program, its browser clients included.
func (b builder) notices(ctx context.Context, platform string) ([]byte, error) {
	env, err := b.goTool(ctx, platform, "env", "GOVERSION", "GOROOT")
	if err != nil {
		return nil, err
	}
	goVersion, goroot, _ := strings.Cut(env, "\n")
	modules := map[string]linked{"Go " + goVersion: {dir: goroot}}
	const format = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Version}}\t{{.Dir}}\t{{$.ImportPath}}{{end}}{{end}}"
	for platform, pattern := range map[string]string{platform: mainPackage, "js/wasm": wasm.ClientsDir + "..."} {
		list, err := b.goTool(ctx, platform, "list", "-deps", "-f", format, pattern)
		if err != nil {
			return nil, err
		}
		for line := range strings.SplitSeq(list, "\n") {
			if field := strings.Split(line, "\t"); len(field) == 4 {
				name := field[0] + " " + field[1]
				modules[name] = linked{field[2], append(modules[name].packages, "."+strings.TrimPrefix(field[3], field[0]))}
			}
		}
	}
	text := []byte("Sametick's own licence is in LICENSE. The program also holds the software below, under these terms.\n")
	for _, name := range slices.Sorted(maps.Keys(modules)) {
		files, err := modules[name].licences()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, f := range files {
			text = fmt.Appendf(text, "\n%s\n%s: %s\n\n%s\n", strings.Repeat("=", 80), name, f.name, bytes.TrimSpace(f.data))
		}
	}
	return text, nil
}

// licences reads those beside each package and above it, since a part of a module may have its own.
func (m linked) licences() ([]file, error) {
	dirs := map[string]bool{".": true}
	for _, pkg := range m.packages {
		for dir := path.Clean(pkg); dir != "."; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	var names []string
	if dirs[goFonts] {
		names = append(names, goFontsLicence)
	}
	for _, dir := range slices.Sorted(maps.Keys(dirs)) {
		entries, err := os.ReadDir(filepath.Join(m.dir, dir))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && legal.MatchString(name) && path.Ext(name) != ".go" {
				names = append(names, path.Join(dir, name))
			}
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s has no licence file, and nothing is packaged without its terms", m.dir)
	}
	return readAll(os.DirFS(m.dir), names...)
}
