package netsim

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

const server transport.Peer = 3

// scripted is an endpoint that reports what a test gives it, and logs what would
// have gone out.
type scripted struct {
	incoming, reported []transport.Event
	queued, flushed    []string
}

func (s *scripted) Poll(time.Duration) []transport.Event {
	for _, e := range s.reported {
		clear(e.Data)
	}
	s.reported, s.incoming = s.incoming, nil
	return s.reported
}

func (s *scripted) Send(peer transport.Peer, payload []byte) {
	s.queued = append(s.queued, fmt.Sprintf("%s to %d", payload, peer))
}

func (s *scripted) Backlog(peer transport.Peer) int { return int(peer) * 100 }

func (s *scripted) Disconnect(peer transport.Peer) {
	s.queued = append(s.queued, fmt.Sprint("disconnect ", peer))
}

func (s *scripted) Flush(now time.Duration) {
	for _, what := range s.queued {
		s.flushed = append(s.flushed, fmt.Sprint(what, " at ", now))
	}
	s.queued = nil
}

func (s *scripted) receive(kind transport.Kind, peer transport.Peer, at time.Duration, data string) {
	e := transport.Event{Kind: kind, Peer: peer, At: at, Data: []byte(data)}
	if kind == transport.Closed {
		e.Err = transport.ErrTimedOut
	}
	s.incoming = append(s.incoming, e)
}

func (s *scripted) checkFlushed(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(s.flushed, want) {
		t.Errorf("flushed %q, want %q", s.flushed, want)
	}
}

func checkPoll(t *testing.T, c *Conditioner, now time.Duration, want ...string) {
	t.Helper()
	var got []string
	for _, e := range c.Poll(now) {
		what := string(e.Data)
		switch {
		case e.Kind == transport.Opened:
			what = "opened"
		case e.Kind == transport.Closed && errors.Is(e.Err, transport.ErrTimedOut):
			what = "closed"
		}
		got = append(got, fmt.Sprint(what, " from ", e.Peer, " at ", e.At))
	}
	if !slices.Equal(got, want) {
		t.Errorf("a poll at %v gave %q, want %q", now, got, want)
	}
}

func newConditioned(t *testing.T, spec string) (*Conditioner, *scripted) {
	t.Helper()
	inner := &scripted{}
	c := NewConditioner(inner, mustParse(t, spec), seed)
	inner.receive(transport.Opened, server, 0, "")
	checkPoll(t, c, 0, "opened from 3 at 0s")
	return c, inner
}

func TestPerfectConditionerAddsNoDelay(t *testing.T) {
	c, inner := newConditioned(t, "perfect")
	inner.receive(transport.Packet, server, 3*ms, "a")
	c.Set(16*ms, Spec{})
	checkPoll(t, c, 16*ms, "a from 3 at 3ms")
	c.Send(server, []byte("b"))
	c.Flush(16 * ms)
	inner.checkFlushed(t, "b to 3 at 16ms")
	if got := c.Backlog(server); got != 300 {
		t.Errorf("the backlog is %d, want the real endpoint's 300", got)
	}
}

func TestConditionerDelaysBothWaysAndNeverDuplicates(t *testing.T) {
	c, inner := newConditioned(t, "delay=20ms,rate=8kbit,dup=100%")
	c.Send(server, []byte("abc"))
	c.Flush(0)
	inner.receive(transport.Packet, server, 5*ms, "xyz")
	checkPoll(t, c, 69*ms)
	inner.checkFlushed(t)
	checkPoll(t, c, 70*ms)
	checkPoll(t, c, 80*ms, "xyz from 3 at 75ms")
	inner.checkFlushed(t, "abc to 3 at 70ms")
}

func TestClosedFollowsThePacketsBeforeIt(t *testing.T) {
	c, inner := newConditioned(t, "delay=50ms")
	inner.receive(transport.Packet, server, ms, "a")
	inner.receive(transport.Packet, server, 9*ms, "b")
	inner.receive(transport.Closed, server, 10*ms, "")
	checkPoll(t, c, 10*ms)
	checkPoll(t, c, 55*ms, "a from 3 at 51ms")
	checkPoll(t, c, 60*ms, "b from 3 at 59ms", "closed from 3 at 59ms")
	checkPoll(t, c, 70*ms)
}

func TestClosedSurvivesTotalLoss(t *testing.T) {
	c, inner := newConditioned(t, "perfect")
	c.Set(0, Spec{Loss: 1})
	c.Send(server, []byte("a"))
	c.Flush(0)
	inner.receive(transport.Packet, server, ms, "b")
	inner.receive(transport.Closed, server, 2*ms, "")
	checkPoll(t, c, 5*ms, "closed from 3 at 2ms")
	inner.checkFlushed(t)
}

func TestDisconnectLeavesWithTheNextFlush(t *testing.T) {
	c, inner := newConditioned(t, "delay=1s")
	c.Send(server, []byte("a"))
	c.Flush(0)
	inner.receive(transport.Packet, server, ms, "late")
	inner.receive(transport.Closed, server, ms, "")
	checkPoll(t, c, ms)

	c.Set(ms, Spec{Loss: 1})
	c.Send(server, []byte("bye"))
	c.Disconnect(server)
	c.Flush(2 * ms)
	checkPoll(t, c, later)
	inner.checkFlushed(t, "a to 3 at 2ms", "bye to 3 at 2ms", "disconnect 3 at 2ms")
}

func TestOneConnectionEndsBeforeTheNextOpens(t *testing.T) {
	c, inner := newConditioned(t, "delay=50ms")
	inner.receive(transport.Packet, server, ms, "a")
	inner.receive(transport.Closed, server, 2*ms, "")
	inner.receive(transport.Opened, 4, 3*ms, "")
	inner.receive(transport.Packet, 4, 4*ms, "b")
	checkPoll(t, c, 5*ms, "a from 3 at 3ms", "closed from 3 at 3ms", "opened from 4 at 3ms")
	c.Disconnect(server)
	checkPoll(t, c, 60*ms, "b from 4 at 54ms")
}

// chatty is an endpoint that receives one packet for every poll.
type chatty struct {
	scripted
	event [1]transport.Event
	sent  int
}

func (c *chatty) Poll(now time.Duration) []transport.Event {
	c.event[0].At = now
	return c.event[:]
}

func (c *chatty) Send(transport.Peer, []byte) { c.sent++ }

func TestRunningConditionerDoesNotAllocate(t *testing.T) {
	payload := make([]byte, transport.MaxPayload)
	inner := &chatty{event: [1]transport.Event{{Kind: transport.Packet, Peer: server, Data: payload}}}
	c := NewConditioner(inner, mustParse(t, "lte,reorder=5%"), seed)
	var now time.Duration
	received := 0
	second := func() {
		for range 60 {
			now += frame
			received += len(c.Poll(now))
			c.Send(server, payload)
			c.Flush(now)
		}
	}
	second()
	if allocs := testing.AllocsPerRun(30, second); allocs != 0 || received == 0 || inner.sent == 0 {
		t.Errorf("%v allocations a second, with %d packets received and %d sent", allocs, received, inner.sent)
	}
}

func TestConditionerPassesOnNoFillerAndNoDuplicate(t *testing.T) {
	c, inner := newConditioned(t, "rate=8kbit,cross=1Mbit,priority=game,mtu=68,down.dup=100%")
	long := strings.Repeat("x", 100)
	inner.receive(transport.Packet, 1, 0, "a")
	if events := c.Poll(time.Second); len(events) != 1 {
		t.Errorf("got %v, want one packet", events)
	}
	c.Send(1, []byte(long))
	c.Flush(time.Second)
	if rest := c.up.takeAll(); rest.len != 1 || string(rest.head.data) != long || c.up.fillers != 0 {
		t.Errorf("%d packets were on their way up, and %d fillers remain", rest.len, c.up.fillers)
	}
}
