package wasm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// ErrNoGo is returned by whatever needs the go command, on a machine that has none.
var ErrNoGo = errors.New("there is no go command on PATH; install Go from https://go.dev/dl, or add its bin directory to PATH")

// tool is the go command, set to build for browsers.
type tool struct {
	path string
	env  []string
	// scratch is a directory outside any module, which the caller removes.
	scratch string
}

func findTool(ctx context.Context, scratch string) (*tool, error) {
	path, err := exec.LookPath("go")
	if goroot := os.Getenv("GOROOT"); err != nil && goroot != "" {
		path, err = exec.LookPath(filepath.Join(goroot, "bin", "go"))
	}
	if err != nil {
		return nil, ErrNoGo
	}
	t := &tool{path, append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0", "GOWORK=off", "GO111MODULE=on", "GOTMPDIR="+scratch), scratch}
	// Without a home directory Go has neither of its caches.
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		dir, err := t.run(ctx, scratch, "env", name)
		if err != nil {
			return nil, err
		}
		if !filepath.IsAbs(dir) || name == "GOCACHE" && !writable(dir) {
			t.env = append(t.env, name+"="+filepath.Join(scratch, name), "GOFLAGS=-modcacherw")
		}
	}
	return t, nil
}

func writable(dir string) bool {
	if os.MkdirAll(dir, 0o777) != nil {
		return false
	}
	probe, err := os.MkdirTemp(dir, "probe")
	return err == nil && os.Remove(probe) == nil
}

// run returns the standard output, also when the command fails.
func (t *tool) run(ctx context.Context, dir string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, t.path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, t.env, &stdout, &stderr, time.Second
	cancelWithChildren(cmd)
	err := cmd.Run()
	if err != nil {
		err = fmt.Errorf("go %s in %s: %w\n%s", args[0], dir, err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(stdout.String()), err
}
