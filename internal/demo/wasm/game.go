package wasm

import (
	"context"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
)

// BuildGame compiles the main package in dir, which is in a user's module.
func BuildGame(ctx context.Context, dir string) (p Program, err error) {
	err = withTool(ctx, func(t *tool) error {
		// The game's server was built in the user's workspace, and the two must agree.
		t.env = append(t.env, "GOWORK="+os.Getenv("GOWORK"))
		p, err = t.build(ctx, dir, ".")
		return err
	})
	return p, err
}

// Tidy runs go mod tidy in a user's module.
func Tidy(ctx context.Context, dir string) error {
	return withTool(ctx, func(t *tool) error {
		_, err := t.run(ctx, dir, "mod", "tidy")
		return err
	})
}

// Origin is the Sametick that a new game should build on.
type Origin struct {
	// Dir has its source. It may be empty if there is a Version.
	Dir string
	// Version is empty for a checkout. Sum is that version's hash, if the running program knows it.
	Version, Sum string
}

// FindOrigin returns the checkout that source names, or if that is empty, where the running program came from.
func FindOrigin(ctx context.Context, source string) (o Origin, err error) {
	c := ownClues()
	if info, ok := debug.ReadBuildInfo(); ok && c.installed && source == "" {
		o.Version, o.Sum = c.version, info.Main.Sum
	}
	onDisk := c
	onDisk.version = ""
	if o.Dir, err = findSource(ctx, nil, source, onDisk); err == nil {
		o.Dir, err = filepath.Abs(o.Dir)
		return o, err
	}
	if source != "" || c.version == "" {
		return o, err
	}
	o.Version = c.version
	err = withTool(ctx, func(t *tool) error {
		o.Dir, err = download(ctx, t, c.version)
		// A module cache that stood in for an unusable one is about to go.
		if strings.HasPrefix(o.Dir, t.scratch) {
			o.Dir = ""
		}
		return err
	})
	if c.installed {
		return o, nil // it was to be had once, and go mod tidy says so if it is no longer
	}
	return o, err
}

func withTool(ctx context.Context, use func(*tool) error) error {
	scratch, err := os.MkdirTemp("", "sametick-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	t, err := findTool(ctx, scratch)
	if err != nil {
		return err
	}
	return use(t)
}
