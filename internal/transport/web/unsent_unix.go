//go:build linux || darwin

package web

import (
	"net"

	"golang.org/x/sys/unix"
)

const maxUnsent = 4 << 10

// limitUnsent stops the kernel from queueing megabytes where Backlog cannot see
// them. Bytes in flight are not limited. If it fails, Backlog only rises later.
func limitUnsent(conn *net.TCPConn) {
	if raw, err := conn.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			_ = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, maxUnsent)
		})
	}
}
