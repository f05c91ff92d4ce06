package web_test

import (
	"bytes"
	"strings"
	"syscall/js"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/web"
	"github.com/sametick/sametick/internal/transport/web/internal/offer"
)

func (s *side) echoes(sizes ...int) {
	s.t.Helper()
	for _, size := range sizes {
		payload := bytes.Repeat([]byte("0123456"), size)[:size]
		s.Send(1, payload)
		s.receives(payload)
	}
}

func TestInABrowser(t *testing.T) {
	location := js.Global().Get("location")
	if !location.Truthy() {
		t.Skip("TestClientInChromium runs this, with servers")
	}
	own := location.Get("host").String()
	strict, welcoming, _ := strings.Cut(location.Get("hash").String()[1:], ",")
	// join returns what the dial wrote to the console.
	join := func(t *testing.T, d web.Dialer, want string) (*side, string) {
		warnings := js.Global().Call("eval", `{ const all = []; console.warn = (text) => all.push(text); all }`)
		c := dial(t, &d)
		c.next(transport.Opened)
		warned := warnings.Call("join").String()
		if d.Transport() != want {
			t.Fatalf("connected over %s: %s", d.Transport(), warned)
		}
		c.echoes(transport.MaxPayload, 1, 1023, 1024, 1149, 1150)
		return c, warned
	}

	t.Run("the page stalls", func(t *testing.T) {
		datagrams, _ := join(t, web.Dialer{Address: own, Path: "/direct"}, web.WebTransport)
		messages, warned := join(t, web.Dialer{Address: own, Path: "/direct", NoWebTransport: true}, web.WebSocket)
		if warned != "" {
			t.Errorf("a WebSocket that was asked for warned %q", warned)
		}
		for start := time.Now(); time.Since(start) < mailbox.Timeout+2*time.Second; {
			continue
		}
		for _, c := range []*side{datagrams, messages} {
			c.echoes(1)
			c.Send(1, []byte("quit"))
			c.receives([]byte("quit"))
			c.closes(transport.ErrClosed, "")
		}
	})
	t.Run("a burst", func(t *testing.T) {
		c, _ := join(t, web.Dialer{Address: own, Path: "/direct"}, web.WebTransport)
		for range 1000 {
			c.Send(1, make([]byte, 500))
		}
		c.Flush(0)
		if got := c.Backlog(1); got == 0 || got > 32*501 {
			t.Errorf("backlog of %d bytes", got)
		}
		until(t, "an empty backlog", func() bool { return c.Backlog(1) == 0 })
	})
	t.Run("another origin", func(t *testing.T) {
		join(t, web.Dialer{Address: welcoming, Path: "/any"}, web.WebTransport)
		dial(t, &web.Dialer{Address: strict, Path: "/any"}).closes(offer.ErrOrigin, "")
	})
	for path, why := range map[string]string{"/off": "does not offer it", "/hole": "no answer from UDP port", "/untrusted": "certificate is trusted"} {
		t.Run("falling back from "+path, func(t *testing.T) {
			if _, warned := join(t, web.Dialer{Address: own, Path: path}, web.WebSocket); !strings.Contains(warned, why) {
				t.Errorf("warned %q, want %q", warned, why)
			}
		})
	}
}
