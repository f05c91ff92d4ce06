//go:build !js

package web_test

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
	"go.uber.org/goleak"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/mint"
	"github.com/sametick/sametick/internal/transport/web"
	"github.com/sametick/sametick/internal/transport/web/internal/stream"
	"github.com/sametick/sametick/internal/transport/web/webtest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type host struct {
	side
	server *web.Gateway
	log    *journal
	addr   string
}

// listen serves on a port that is shared with TLS, as a game server's is.
func listen(t *testing.T, handler http.Handler) (addr string) {
	front := httptest.NewUnstartedServer(handler)
	front.Listener = mint.Split(front.Listener, func(c net.Conn) { _ = c.Close() })
	front.Start()
	t.Cleanup(front.Close)
	return front.Listener.Addr().String()
}

// journal is a log that may be read while it is written.
type journal struct {
	mu   sync.Mutex
	text strings.Builder
}

func (j *journal) Write(line []byte) (int, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.text.Write(line)
}

func (j *journal) count(text string) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return strings.Count(j.text.String(), text)
}

// newHost has one room, whose name is empty.
func newHost(t *testing.T, cfg web.Config, maxClients int) *host {
	log := &journal{}
	cfg.Log = slog.New(slog.NewTextHandler(log, nil))
	g, err := web.NewGateway(cfg)
	if err != nil {
		t.Fatal(err)
	}
	h := &host{side{Endpoint: g.Open("", maxClients), t: t}, g, log, listen(t, g)}
	t.Cleanup(g.Close)
	return h
}

func dial(t *testing.T, addr string) *side {
	c := webtest.Dial("ws://" + addr)
	t.Cleanup(c.Close)
	return &side{Endpoint: c, t: t}
}

func (h *host) join() (*side, transport.Peer) {
	c := dial(h.t, h.addr)
	c.next(transport.Opened)
	return c, h.next(transport.Opened).Peer
}

// dialBare connects a client that does only what the test tells it to.
func (h *host) dialBare(options *websocket.DialOptions) (*websocket.Conn, error) {
	ws, _, err := websocket.Dial(h.t.Context(), "ws://"+h.addr, options) //nolint:bodyclose // the library owns the body
	if err == nil {
		h.t.Cleanup(func() { _ = ws.CloseNow() })
	}
	return ws, err
}

func (h *host) joinBare(options *websocket.DialOptions) (*websocket.Conn, transport.Peer) {
	ws, err := h.dialBare(options)
	if err != nil {
		h.t.Fatal(err)
	}
	return ws, h.next(transport.Opened).Peer
}

func TestPacketsTravelBothWays(t *testing.T) {
	h := newHost(t, web.Config{}, 0)
	c, peer := h.join()
	for _, size := range []int{1, 125, 126, transport.MaxPayload} {
		payload := bytes.Repeat([]byte{byte(size)}, size)
		c.Send(1, payload)
		c.step()
		h.receives(payload)
		h.Send(peer, payload)
		h.step()
		c.receives(payload)
	}
	until(t, "empty backlogs", func() bool { return h.Backlog(peer)+c.Backlog(1) == 0 })
}

func TestClosingFollowsWhatWasSent(t *testing.T) {
	for _, how := range []string{"client disconnects", "server disconnects", "server closes"} {
		t.Run(how, func(t *testing.T) {
			h := newHost(t, web.Config{}, 0)
			stayer, _ := h.join()
			leaver := &h.side
			if how == "client disconnects" {
				leaver, stayer = stayer, leaver
			}
			for i := range 50 {
				leaver.Send(1, bytes.Repeat([]byte{byte(i)}, 1000))
				stayer.Send(1, []byte("crossing"))
			}
			stayer.step()
			if how == "server closes" {
				h.server.Close()
			} else {
				leaver.Disconnect(1)
			}
			for i := range 50 {
				stayer.receives(bytes.Repeat([]byte{byte(i)}, 1000))
			}
			stayer.closes(transport.ErrClosed, "")
			if leaver.step(); how != "server closes" && len(leaver.pending) > 0 {
				t.Errorf("after Disconnect: %+v", leaver.pending)
			}
		})
	}
}

func TestFullServerRefusesUntilASlotIsFree(t *testing.T) {
	h := newHost(t, web.Config{}, 1)
	_, first := h.join()
	dial(t, h.addr).closes(transport.ErrFull, "")

	h.Send(first, []byte("secret"))
	h.Disconnect(first)
	c, second := h.join()
	h.Send(first, []byte("secret"))
	h.Send(second, []byte("welcome"))
	h.step()
	c.receives([]byte("welcome"))
}

func TestFailedDialsSayWhatToCheck(t *testing.T) {
	h := newHost(t, web.Config{}, 0)
	h.server.Close()
	dial(t, h.addr).closes(transport.ErrClosed, "check that the server is running")
	dial(t, listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if ws, err := websocket.Accept(w, r, nil); err == nil {
			_ = ws.CloseNow()
		}
	}))).closes(transport.ErrClosed, "not Sametick's")
}

func TestOnlyAllowedOriginsConnect(t *testing.T) {
	h := newHost(t, web.Config{Origins: []string{"*.example.com"}}, 1)
	from := func(origin string) *websocket.DialOptions {
		return &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}}
	}
	for _, origin := range []string{"http://" + h.addr, "https://play.example.com"} {
		_, peer := h.joinBare(from(origin))
		h.Disconnect(peer)
	}
	if _, err := h.dialBare(from("https://example.org")); err == nil {
		t.Error("a foreign origin connected")
	}
	if h.log.count("the origin https://example.org is not allowed") != 1 {
		t.Error("the refusal was not logged")
	}
	h.join() // the refusal holds no slot
}

func TestBadMessageEndsItsConnection(t *testing.T) {
	h := newHost(t, web.Config{}, 0)
	for kind, size := range map[websocket.MessageType]int{websocket.MessageText: 1, websocket.MessageBinary: transport.MaxPayload + 1} {
		ws, _ := h.joinBare(nil)
		if err := ws.Write(t.Context(), kind, make([]byte, size)); err != nil {
			t.Fatal(err)
		}
		h.closes(stream.ErrBadMessage, "")
	}
}

func TestHalfAMessageIsNotDelivered(t *testing.T) {
	h := newHost(t, web.Config{}, 0)
	conn, err := net.Dial("tcp", h.addr)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	const (
		upgrade = "GET / HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n" +
			"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
		firstFragment = "\x02\x82\x00\x00\x00\x00ab"
		lastFragment  = "\x80\x82\x00\x00\x00\x00cd"
	)
	if _, err := io.WriteString(conn, upgrade); err != nil {
		t.Fatal(err)
	}
	h.next(transport.Opened)
	if _, err := io.WriteString(conn, firstFragment+lastFragment+firstFragment); err != nil {
		t.Fatal(err)
	}
	if err := conn.(*net.TCPConn).CloseWrite(); err != nil {
		t.Fatal(err)
	}
	h.receives([]byte("abcd"))
	h.closes(transport.ErrClosed, "")
}

func TestStuckClientIsBoundedAndHoldsNobodyUp(t *testing.T) {
	h := newHost(t, web.Config{}, 0)
	_, stuck := h.joinBare(nil)
	healthy, peer := h.join()
	payload := make([]byte, transport.MaxPayload)
	full := 0
	until(t, "a lasting backlog", func() bool {
		if full++; h.Backlog(stuck) < stream.OutboxBytes-2*len(payload) {
			full = 0
		}
		for range 100 {
			h.Send(stuck, payload)
		}
		h.Flush(0)
		if got := h.Backlog(stuck); got > stream.OutboxBytes {
			t.Fatalf("backlog of %d bytes", got)
		}
		return full == 50
	})
	h.Send(peer, []byte("unhindered"))
	h.step()
	healthy.receives([]byte("unhindered"))
	h.server.Close()
	h.closes(transport.ErrClosed, "")
	h.closes(transport.ErrClosed, "")
}

func TestSilentClientTimesOut(t *testing.T) {
	h := newHost(t, web.Config{}, 0)
	h.joinBare(nil)
	now := time.Since(started)
	for range mailbox.Timeout/time.Second + 1 {
		now += time.Second
		h.pending = append(h.pending, h.Poll(now)...)
	}
	h.closes(transport.ErrTimedOut, "went silent")
}

func TestIdleServerShowsAndAsksForSignsOfLife(t *testing.T) {
	h := newHost(t, web.Config{}, 0)
	pings, pinged := 0, false
	ws, _ := h.joinBare(&websocket.DialOptions{OnPingReceived: func(context.Context, []byte) bool {
		pings++
		pinged = pings > 1 // a second follows only on a pong
		return true
	}})
	for i := 0; !pinged; i++ {
		if _, data, err := ws.Read(t.Context()); err != nil || len(data) > 0 || i > 30 {
			t.Fatalf("read %q after %d pings: %v", data, pings, err)
		}
	}
}
