//go:build !js

package stream

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

func poll(inbox *Inbox, batch *Batch, now time.Duration) []transport.Event {
	batch.Start(now)
	inbox.Drain(batch, 1)
	return batch.Events
}

func TestFullInboxKeepsTheNewestAndItsEnd(t *testing.T) {
	var inbox Inbox
	inbox.Open()
	for i := range InboxPackets + 10 {
		inbox.Push(fmt.Append(nil, i))
	}
	inbox.End(transport.ErrClosed)
	inbox.Push([]byte("after the end"))
	inbox.End(transport.ErrFull)

	events := poll(&inbox, &Batch{}, 0)
	if len(events) != InboxPackets+2 || events[0].Kind != transport.Opened || !errors.Is(events[InboxPackets+1].Err, transport.ErrClosed) {
		t.Fatalf("%d events, from %+v to %+v", len(events), events[0], events[len(events)-1])
	}
	for i, e := range events[1 : InboxPackets+1] {
		if want := fmt.Sprint(i + 10); string(e.Data) != want {
			t.Fatalf("packet %d is %q, want %q", i, e.Data, want)
		}
	}
}

func TestPacketIsDatedByItsAge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var inbox Inbox
		inbox.Push([]byte("x"))
		time.Sleep(30 * time.Millisecond)
		if got := poll(&inbox, &Batch{}, time.Second)[0].At; got != 970*time.Millisecond {
			t.Errorf("dated %v", got)
		}
	})
}

func TestSilenceTimesOutButAStallDoesNot(t *testing.T) {
	for _, tc := range []struct {
		opened bool
		want   error
	}{{false, errUnanswered}, {true, ErrSilent}} {
		var (
			inbox Inbox
			batch Batch
		)
		if tc.opened {
			inbox.Open()
		}
		poll(&inbox, &batch, 0)
		now := time.Minute
		if events := poll(&inbox, &batch, now); len(events) > 0 {
			t.Fatalf("after a stall: %+v", events)
		}
		inbox.Push(nil)
		for end := now + Timeout; now < end; now += time.Second / 2 {
			if events := poll(&inbox, &batch, now); len(events) > 0 {
				t.Fatalf("at %v: %+v", now, events)
			}
		}
		if events := poll(&inbox, &batch, now); len(events) != 1 || !errors.Is(events[0].Err, tc.want) {
			t.Fatalf("got %+v, want %v", events, tc.want)
		}
	}
}

func TestOutboxBoundsAndReportsWhatIsUnwritten(t *testing.T) {
	const size, fit = 1022, OutboxBytes / 1024
	o := NewOutbox()
	payload := make([]byte, size)
	for i := range 2 * fit {
		payload[0] = byte(i)
		o.Send(payload)
	}
	if got := o.Backlog(); got != 0 {
		t.Fatalf("backlog %d before Flush", got)
	}
	o.Flush()
	written := 0
	err := o.drain(func(p []byte) error {
		if len(p) != size || int(p[0]) != written || o.Backlog() != (fit-written)*1024 {
			return fmt.Errorf("write %d is packet %d of %d bytes, with a backlog of %d", written, p[0], len(p), o.Backlog())
		}
		o.Send(payload) // unflushed, and the first does not fit
		written++
		return nil
	})
	if err != nil || written != fit || o.Backlog() != 0 || len(o.queued) != (fit-1)*1024 {
		t.Fatalf("wrote %d, left a backlog of %d and %d queued: %v", written, o.Backlog(), len(o.queued), err)
	}
}
