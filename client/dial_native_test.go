//go:build !js

package client

import (
	"errors"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/server"
)

// dialOutcome returns nil if a dial opens, and otherwise why it closed.
func dialOutcome(d *dialer) error {
	link := d.dial()
	defer link.Close()
	for began := time.Now(); ; time.Sleep(time.Millisecond) {
		if events := link.Poll(time.Since(began)); len(events) > 0 {
			link.Disconnect(1)
			return events[0].Err
		}
		link.Flush(time.Since(began))
	}
}

func TestLaterDialsGoOnlyWhereTheFirstDid(t *testing.T) {
	serveAt := func(addr string) (*server.Server, *server.Match) {
		s, err := server.Listen(server.Config{Addr: addr, Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(s.Close)
		var matches [2]*server.Match
		for i := range matches {
			if matches[i], err = server.Host(s, &arena.Game, server.Options[arena.State]{}); err != nil {
				t.Fatal(err)
			}
		}
		return s, matches[0]
	}
	s, oldest := serveAt("127.0.0.1:0")
	d := newDialer(transport.Invite{Address: s.Addr()}, Options{}, time.Now(), nil)
	want := func(when string, want error) {
		t.Helper()
		if err := dialOutcome(d); !errors.Is(err, want) {
			t.Errorf("%s: got %v, not %v", when, err, want)
		}
	}
	want("at first", nil)
	want("again", nil)
	oldest.Stop()
	if err := oldest.Wait(); err != nil {
		t.Fatal(err)
	}
	want("once the match is over", transport.ErrNoMatch)
	s.Close()
	want("once the server is gone", transport.ErrNotListening)
	serveAt(s.Addr())
	want("after a restart", transport.ErrFingerprint)
}

func TestClosingALinkAbandonsItsDial(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	link := newDialer(transport.Invite{Address: silent.Addr().String()}, Options{}, time.Now(), nil).dial()
	conn, err := silent.Accept()
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	waiting := link.Poll(0)
	link.Close()
	_, _ = io.Copy(io.Discard, conn) // returns only once the dial has hung up
	if closed := link.Poll(0); len(waiting)+len(closed) != 0 {
		t.Errorf("the link reported %v, and then %v", waiting, closed)
	}
}
