//go:build !linux && !darwin && !js

package web

import "net"

const sendBuffer = 64 << 10

// limitUnsent stops the kernel from queueing megabytes where Backlog cannot see
// them. If it fails, Backlog only rises later.
func limitUnsent(conn *net.TCPConn) { _ = conn.SetWriteBuffer(sendBuffer) }
