//go:build !js

package web

import (
	"testing"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web/internal/stream"
)

// The connection has no socket, as its goroutines' allocations would be counted.
func TestTickDoesNotAllocate(t *testing.T) {
	s, conn := newRoom("", 1), stream.NewConn()
	conn.Open()
	s.arrivals = append(s.arrivals, conn)
	payload := make([]byte, transport.MaxPayload)
	packets := 0
	allocs := testing.AllocsPerRun(1, func() {
		for range 100 {
			conn.Push(payload)
			for _, e := range s.Poll(0) {
				s.Send(e.Peer, payload)
				packets++
			}
			s.Flush(0)
		}
	})
	if allocs != 0 || packets < 200 || s.Backlog(1) == 0 {
		t.Errorf("%v allocations for %d packets, with a backlog of %d", allocs, packets, s.Backlog(1))
	}
}
