package mailbox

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
