//go:build unix

package wasm

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren keeps the compilers that cmd started from outliving it.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
