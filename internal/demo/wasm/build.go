// Package wasm builds one of this module's programs for browsers, at run time, unless
// the running program came from an archive and has them inside.
//
// It keeps no cache of its own. Go's build cache already follows every source
// file and the toolchain, is safe to share, and trims itself.
package wasm

import (
	"context"
	"os"
	"path/filepath"
)

// Program is what a page needs to run Go.
type Program struct {
	Binary []byte
	// Loader is the wasm_exec.js of the toolchain that built Binary.
	Loader []byte
}

// Build compiles pkg, a path from the module's root such as ./cmd/x. The root is
// source, or if that is empty, wherever the running program's source is found.
func Build(ctx context.Context, source, pkg string) (p Program, err error) {
	scratch, err := os.MkdirTemp("", "sametick-demo-")
	if err != nil {
		return p, err
	}
	defer os.RemoveAll(scratch)
	tool, err := findTool(ctx, scratch)
	if err != nil {
		return p, err
	}
	root, err := findSource(ctx, tool, source, ownClues())
	if err != nil {
		return p, err
	}
	return tool.build(ctx, root, pkg)
}

func (t *tool) build(ctx context.Context, root, pkg string) (p Program, err error) {
	// The flags overrule those in GOFLAGS that would fail here.
	binary := filepath.Join(t.scratch, "program.wasm")
	if _, err = t.run(ctx, root, "build", "-trimpath", "-buildvcs=false", "-race=false", "-ldflags=-s -w", "-o", binary, pkg); err != nil {
		return p, err
	}
	// Asked within the module, whose go.mod may select another toolchain.
	goroot, err := t.run(ctx, root, "env", "GOROOT")
	if err != nil {
		return p, err
	}
	if p.Loader, err = os.ReadFile(filepath.Join(goroot, "lib", "wasm", "wasm_exec.js")); err != nil {
		return p, err
	}
	linked, err := os.ReadFile(binary)
	p.Binary = pack(linked)
	return p, err
}
