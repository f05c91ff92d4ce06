package web_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

var started = time.Now()

// side is an endpoint and the events that a test has not looked at yet.
type side struct {
	transport.Endpoint
	t       *testing.T
	pending []transport.Event
}

func (s *side) step() {
	now := time.Since(started)
	for _, e := range s.Poll(now) {
		if e.At > now {
			s.t.Errorf("an event is dated %v at %v", e.At, now)
		}
		e.Data = bytes.Clone(e.Data)
		s.pending = append(s.pending, e)
	}
	s.Flush(now)
}

// until fails the test if done stays false for far longer than it could need.
func until(t *testing.T, what string, done func() bool) {
	t.Helper()
	for range 30_000 {
		if done() {
			return
		}
		time.Sleep(time.Millisecond)
	}
	t.Fatalf("gave up waiting for %s", what)
}

func (s *side) next(want transport.Kind) transport.Event {
	s.t.Helper()
	until(s.t, "an event", func() bool {
		s.step()
		return len(s.pending) > 0
	})
	e := s.pending[0]
	s.pending = s.pending[1:]
	if e.Kind != want {
		s.t.Fatalf("got event %+v, want kind %d", e, want)
	}
	return e
}

func (s *side) receives(want []byte) {
	s.t.Helper()
	if got := s.next(transport.Packet).Data; !bytes.Equal(got, want) {
		s.t.Fatalf("received %q, want %q", got, want)
	}
}

func (s *side) closes(want error, mentions string) {
	s.t.Helper()
	if err := s.next(transport.Closed).Err; !errors.Is(err, want) || !strings.Contains(err.Error(), mentions) {
		s.t.Fatalf("closed with %q, want %q mentioning %q", err, want, mentions)
	}
}
