package mailbox

import (
	"testing"
	"time"
)

func TestOnlyFreshFlushedPacketsLeave(t *testing.T) {
	var q Queue
	now := time.Unix(0, 0)
	for _, name := range []string{"stale", "fresh", "newest"} {
		now = now.Add(MaxAge)
		q.Push([]byte(name))
		q.Flush(now)
	}
	q.Push([]byte("unflushed"))
	if got := q.Bytes(); got != len("stalefreshnewest") {
		t.Errorf("backlog of %d", got)
	}
	for _, want := range []string{"fresh", "newest", ""} {
		if got := string(q.Pop(nil, now)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
		now = now.Add(time.Hour)
	}
}

func TestFullQueueKeepsTheNewestAndDoesNotAllocate(t *testing.T) {
	var q Queue
	now := time.Unix(0, 0)
	allocs := testing.AllocsPerRun(1, func() {
		for i := range 3 * queuePackets {
			q.Push([]byte{byte(i)})
			q.Flush(now)
		}
	})
	if oldest := q.Pop(nil, now); allocs != 0 || oldest[0] != 2*queuePackets {
		t.Errorf("%v allocations, and the oldest is %d", allocs, oldest)
	}
}
