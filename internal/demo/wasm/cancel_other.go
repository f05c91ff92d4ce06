//go:build !unix

package wasm

import "os/exec"

// cancelWithChildren has nothing to add where a console's Ctrl+C reaches them all.
func cancelWithChildren(*exec.Cmd) {}
