//go:build !js

package session

import (
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport/web/internal/datagram"
)

func TestOnlyFreshFlushedPacketsLeave(t *testing.T) {
	var q queue
	now := time.Unix(0, 0)
	for _, name := range []string{"stale", "fresh", "newest"} {
		now = now.Add(datagram.MaxAge)
		q.push([]byte(name))
		q.flush(now)
	}
	q.push([]byte("unflushed"))
	if got := q.bytes(); got != len("stalefreshnewest") {
		t.Errorf("backlog of %d", got)
	}
	for _, want := range []string{"fresh", "newest", ""} {
		if got := string(q.pop(nil, now)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		now = now.Add(time.Hour)
	}
}

func TestFullQueueKeepsTheNewestAndDoesNotAllocate(t *testing.T) {
	var q queue
	now := time.Unix(0, 0)
	allocs := testing.AllocsPerRun(1, func() {
		for i := range 3 * queuePackets {
			q.push([]byte{byte(i)})
			q.flush(now)
		}
	})
	if oldest := q.pop(nil, now); allocs != 0 || oldest[0] != 2*queuePackets {
		t.Errorf("%v allocations, and the oldest is %d", allocs, oldest)
	}
}
