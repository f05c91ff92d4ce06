package encode

import (
	"os/exec"
	"runtime"
	"syscall"
)

// tieToParent has the kernel kill cmd if this process dies. The kernel watches the thread that starts cmd,
// so the calling goroutine keeps that thread until it calls release, after cmd has ended.
func tieToParent(cmd *exec.Cmd) (release func()) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	runtime.LockOSThread()
	return runtime.UnlockOSThread
}
