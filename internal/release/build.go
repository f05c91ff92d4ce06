package main

import (
	"bytes"
	"context"
	"debug/buildinfo"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/sametick/sametick/internal/demo/wasm"
	"github.com/sametick/sametick/internal/version"
)

const mainPackage = "./cmd/sametick"

// builder compiles the checkout at root, and keeps what it makes in scratch.
type builder struct{ root, scratch string }

func (b builder) overlay() string { return filepath.Join(b.scratch, "overlay.json") }

// bundle builds the clients, and the overlay that shows them to go:embed.
func (b builder) bundle(ctx context.Context) error {
	files, err := wasm.Bundle(ctx, b.root)
	if err != nil {
		return err
	}
	replace := map[string]string{}
	for name, data := range files {
		built := filepath.Join(b.scratch, name)
		if err := os.WriteFile(built, data, 0o666); err != nil {
			return err
		}
		replace[filepath.Join(b.root, wasm.BundleDir, name)] = built
	}
	text, err := json.Marshal(struct{ Replace map[string]string }{replace})
	if err != nil {
		return err
	}
	return os.WriteFile(b.overlay(), text, 0o666)
}

// program is sametick for one platform.
type program struct {
	file
	version string
	// committed dates the files, so that a commit always gives the same archive.
	committed time.Time
}

func (b builder) program(ctx context.Context, platform string) (p program, err error) {
	p.file = file{name: "sametick", executable: true}
	if strings.HasPrefix(platform, "windows/") {
		p.name += ".exe"
	}
	path := filepath.Join(b.scratch, p.name)
	if _, err := b.goTool(ctx, platform, "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w", "-overlay", b.overlay(), "-o", path, mainPackage); err != nil {
		return p, err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return p, err
	}
	p.version, p.committed = version.Of(info), time.Now()
	for _, setting := range info.Settings {
		if at, err := time.Parse(time.RFC3339, setting.Value); setting.Key == "vcs.time" && err == nil {
			p.committed = at
		}
	}
	p.data, err = os.ReadFile(path)
	return p, err
}

// goTool returns the go command's standard output. Its settings overrule any that would suit only this machine.
func (b builder) goTool(ctx context.Context, platform string, args ...string) (string, error) {
	var stderr bytes.Buffer
	goos, goarch, _ := strings.Cut(platform, "/")
	cmd := exec.CommandContext(ctx, "go", args...)
	cmd.Dir, cmd.Stderr = b.root, &stderr
	cmd.Env = append(cmd.Environ(), "GOOS="+goos, "GOARCH="+goarch, "GOAMD64=v1", "GOARM64=v8.0", "CGO_ENABLED=0", "GOWORK=off", "GOTMPDIR="+b.scratch)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("go %s: %w\n%s", args[0], err, bytes.TrimSpace(stderr.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
