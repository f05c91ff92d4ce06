//go:build unix

// Package installtest installs sametick for a test, as a user does from a git URL.
package installtest

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/internal/version"
)

const (
	// Module is Sametick's path.
	Module = version.Module
	// Version is the tag that Install gives the working tree.
	Version = "v0.1.0"
)

// Installation lasts until its test ends.
type Installation struct {
	// Binary is the installed program, and Zip is the module as go install fetched it.
	Binary, Zip string
	// Env is the environment of the shell that installed it, with GOPRIVATE and git's
	// insteadOf. Later is that of a shell without them.
	Env, Later []string
}

// Install tags a copy of the working tree in a new git repository, and runs go install on that.
//
// The module cache is a temporary one, so that the user's never holds a false release. It borrows
// the other modules from the user's, and -trimpath lets the build cache know them in their new place.
func Install(t *testing.T) Installation {
	t.Helper()
	if testing.Short() {
		t.Skip("installs sametick")
	}
	tooltest.Need(t, "git")
	dir := t.TempDir()
	repository, cache, bin := filepath.Join(dir, "sametick.git"), filepath.Join(dir, "mod"), filepath.Join(dir, "bin")
	later := slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	users := Run(t, "", later, "go", "env", "GOMODCACHE")
	root := filepath.Dir(Run(t, "", later, "go", "env", "GOMOD"))
	if err := errors.Join(borrow(users, cache, "cache"), borrow(filepath.Join(users, "cache", "download"), filepath.Join(cache, "cache", "download"), "")); err != nil {
		t.Fatal(err)
	}
	later = append(later, tooltest.BuildEnv("-modcacherw")...)
	later = append(later, "GOMODCACHE="+cache, "GOBIN="+bin, "GOWORK=off",
		"GODEBUG=goindex=0", // the index is kept by path, and would never be read again
		"GOPRIVATE=", "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")

	git := append(slices.Clone(later), "GIT_DIR="+repository)
	Run(t, root, git, "git", "init", "--bare", "--initial-branch=main")
	Run(t, root, git, "git", "--work-tree=.", "add", "--all")
	Run(t, root, git, "git", "--work-tree=.", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--quiet", "--message=Release")
	Run(t, root, git, "git", "tag", Version)

	env := append(slices.Clone(later), "GOPRIVATE="+Module,
		"GONOSUMDB=*", // the borrowed modules were checked when they were fetched
		"GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repository+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+Module)
	Run(t, dir, env, "go", "install", Module+"/cmd/sametick@"+Version)
	return Installation{
		Binary: filepath.Join(bin, "sametick"), Zip: filepath.Join(cache, "cache", "download", Module, "@v", Version+".zip"),
		Env: slices.Clip(env), Later: slices.Clip(later),
	}
}

// borrow links all that is in one directory of modules into another, but for Sametick and the entry named skip.
func borrow(from, to, skip string) error {
	entries, err := os.ReadDir(from)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	err = errors.Join(err, os.MkdirAll(to, 0o777))
	for _, entry := range entries {
		switch name := entry.Name(); name {
		case skip:
		case "github.com":
			err = errors.Join(err, borrow(filepath.Join(from, name), filepath.Join(to, name), "sametick"))
		default:
			err = errors.Join(err, os.Symlink(filepath.Join(from, name), filepath.Join(to, name)))
		}
	}
	return err
}

// Run returns what a program printed on standard output, trimmed, and fails the test unless it succeeds.
func Run(t *testing.T, dir string, env []string, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, env, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s%s", program, strings.Join(args, " "), err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
