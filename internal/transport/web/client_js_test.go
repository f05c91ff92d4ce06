package web_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web"
)

func dial(t *testing.T, d *web.Dialer) *side {
	c := d.Dial()
	t.Cleanup(c.Close)
	return &side{Endpoint: c, t: t}
}

func TestMalformedURLIsAnEvent(t *testing.T) {
	dial(t, &web.Dialer{Address: "127.0.0.1:port"}).closes(transport.ErrClosed, "cannot open")
}

func TestAgainstAServer(t *testing.T) {
	addr := os.Getenv("SAMETICK_ECHO_ADDR")
	if addr == "" {
		t.Skip("TestWasmClient runs this, with a server")
	}
	dial(t, &web.Dialer{Address: addr, Path: "/missing"}).closes(transport.ErrClosed, "check that the server is running")
	dial(t, &web.Dialer{Address: addr, Path: "/echo", Match: "other"}).closes(transport.ErrNoMatch, "")

	wake := make(chan struct{}, 1)
	d := &web.Dialer{Address: addr, Path: "/echo", Wake: wake}
	c := dial(t, d)
	c.next(transport.Opened)
	if d.Transport() != web.WebSocket || d.Match != "first" {
		t.Errorf("joined %q over %q", d.Match, d.Transport())
	}
	<-wake
	c.Send(1, []byte("ring"))
	<-wake
	c.receives([]byte("ring"))
	dial(t, d).closes(transport.ErrFull, "")
	for _, size := range []int{transport.MaxPayload, 1, 126} {
		first, second := bytes.Repeat([]byte{1}, size), bytes.Repeat([]byte{2}, size)
		c.Send(1, first)
		c.Send(1, second)
		c.receives(first)
		c.receives(second)
	}
	until(t, "an empty backlog", func() bool { return c.Backlog(1) == 0 })
	c.Send(1, []byte("quit"))
	c.receives([]byte("quit"))
	c.closes(transport.ErrClosed, "")
}
