package proxy

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// alarm is a kernel timer. Go's own round a short sleep up to a millisecond,
// which is twice the delay of a LAN.
type alarm struct {
	fd   int
	file *os.File
}

func newAlarm() (*alarm, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	return &alarm{fd: fd, file: os.NewFile(uintptr(fd), "timerfd")}, nil
}

// set replaces any earlier setting. It must not follow close.
func (a *alarm) set(after time.Duration) {
	// Zero would disarm the timer. The call fails only for a bad argument.
	_ = unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(max(int64(after), 1))}, nil)
}

// wait returns true when the alarm rings, and false once it is closed.
func (a *alarm) wait() bool {
	var rings [8]byte
	_, err := a.file.Read(rings[:])
	return err == nil
}

func (a *alarm) close() { _ = a.file.Close() }
