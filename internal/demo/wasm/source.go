package wasm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	modulePath = "github.com/sametick/sametick"
	remedy     = "run the demo inside a checkout of " + modulePath + ", or name one with --source"
)

var errNoSource = errors.New("this binary's source was not found; " + remedy)

// clues are what a running program knows about where it came from.
type clues struct {
	// compiled is the path that this file had for the compiler: not absolute after -trimpath.
	compiled string
	// version is empty unless a module proxy may have it, and installed says that one did.
	version   string
	installed bool
	// nearby are directories that may lie within a checkout.
	nearby []string
}

func ownClues() (c clues) {
	_, c.compiled, _, _ = runtime.Caller(0)
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Path == modulePath {
		if v := info.Main.Version; strings.HasPrefix(v, "v") && !strings.HasSuffix(v, "+dirty") {
			c.version, c.installed = v, info.Main.Sum != ""
		}
	}
	if dir, err := os.Getwd(); err == nil {
		c.nearby = append(c.nearby, dir)
	}
	if binary, err := os.Executable(); err == nil {
		c.nearby = append(c.nearby, filepath.Dir(binary))
	}
	return c
}

// findSource returns the module's root. It tries first what is surest to match the running program.
func findSource(ctx context.Context, t *tool, given string, c clues) (string, error) {
	if given != "" {
		if !isRoot(given) {
			return "", fmt.Errorf("--source: %s has no go.mod of %s; name the top of a checkout", given, modulePath)
		}
		return given, nil
	}
	starts := []string{c.compiled}
	if !c.installed {
		starts = append(starts, c.nearby...)
	}
	for _, dir := range starts {
		for last := ""; filepath.IsAbs(dir) && dir != last; last, dir = dir, filepath.Dir(dir) {
			if isRoot(dir) {
				return dir, nil
			}
		}
	}
	if c.version == "" {
		return "", errNoSource
	}
	return download(ctx, t, c.version)
}

func isRoot(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	for line := range strings.Lines(string(text)) {
		if slices.Equal(strings.Fields(line), []string{"module", modulePath}) {
			return true
		}
	}
	return false
}

// download looks first in the module cache, for what go install fetched. The go command would ask the
// checksum database even about that, and fail for a private module in a shell that lacks GOPRIVATE.
func download(ctx context.Context, t *tool, version string) (string, error) {
	if cache, err := t.run(ctx, t.scratch, "env", "GOMODCACHE"); err == nil {
		if dir := filepath.Join(cache, modulePath+"@"+escape(version)); isRoot(dir) {
			return dir, nil
		}
	}
	out, err := t.run(ctx, t.scratch, "mod", "download", "-json", modulePath+"@"+version)
	var module struct{ Dir, Error string }
	if jsonErr := json.Unmarshal([]byte(out), &module); module.Error != "" {
		err = errors.New(module.Error)
	} else if err == nil {
		err = jsonErr
	}
	if err != nil {
		return "", fmt.Errorf("the source of %s could not be fetched; %s: %w", version, remedy, err)
	}
	return module.Dir, nil
}

var capital = regexp.MustCompile(`[A-Z]`)

// escape spells a version as the module cache does.
func escape(version string) string { return strings.ToLower(capital.ReplaceAllString(version, "!$0")) }
