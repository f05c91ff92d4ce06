package encode

import (
	"os/exec"
	"runtime"
	"syscall"
)

// tieToParent has the kernel kill cmd if this process dies. The kernel watches the thread that starts cmd,
// so the calling goroutine keeps that thread until it calls release, after cmd has ended.
// Cancelling cmd kills its whole group, as it may be a script that wraps ffmpeg.
func tieToParent(cmd *exec.Cmd) (release func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}
