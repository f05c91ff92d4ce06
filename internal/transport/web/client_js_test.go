package web_test

import (
	"bytes"
	"os"
	"testing"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web"
)

func dial(t *testing.T, url string) *side {
	c := web.Dial(url)
	t.Cleanup(c.Close)
	return &side{Endpoint: c, t: t}
}

func TestMalformedURLIsAnEvent(t *testing.T) {
	dial(t, "ftp://127.0.0.1").closes(transport.ErrClosed, "cannot open")
}

func TestAgainstAServer(t *testing.T) {
	url := os.Getenv("SAMETICK_ECHO_URL")
	if url == "" {
		t.Skip("TestWasmClient runs this, with a server")
	}
	dial(t, url+"/missing").closes(transport.ErrClosed, "check that the server is running")

	c := dial(t, url+"/echo")
	c.next(transport.Opened)
	dial(t, url+"/echo").closes(transport.ErrFull, "")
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
