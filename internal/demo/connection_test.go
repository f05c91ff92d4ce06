//go:build !js

package demo

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/debugger"
	"github.com/chromedp/chromedp"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/demo/web/menu"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/tooltest"
)

var harmless = map[string]string{"harmless": "true"}

// firewall stands before a demo, and offers browsers a UDP port that never answers.
type firewall struct {
	*httptest.Server
	shut    atomic.Bool // to new connections
	sockets chan io.Closer
}

func newFirewall(t *testing.T, demo string) *firewall {
	target, err := url.Parse(demo)
	if err != nil {
		t.Fatal(err)
	}
	hole, err := net.ListenUDP("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = hole.Close() })
	f := &firewall{sockets: make(chan io.Closer, 64)}
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.StatusCode == http.StatusSwitchingProtocols {
			f.sockets <- r.Body
		}
		if r.Request.Method != http.MethodPost || strings.HasPrefix(r.Request.URL.Path, menu.StartPath) {
			return nil
		}
		defer r.Body.Close()
		text, err := io.ReadAll(r.Body)
		if err != nil {
			return err
		}
		offer, err := url.ParseQuery(string(text))
		offer.Set("port", strconv.Itoa(hole.LocalAddr().(*net.UDPAddr).Port))
		r.Body, r.ContentLength = io.NopCloser(strings.NewReader(offer.Encode())), -1
		r.Header.Del("Content-Length")
		return err
	}
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.shut.Load() {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	t.Cleanup(f.Close)
	return f
}

// seat waits for the page to play over a transport, and returns the player's
// name, which has the number of the seat in it.
func (b *tab) seat(transport string) string {
	b.t.Helper()
	b.await(fmt.Sprintf(`$("notice").hidden && $("status").textContent == %q && mine()`, transport))
	b.steer("KeyA", "KeyD", "the ship follow the keys", `way * (mine().x - start) > metre()`)
	word := strconv.FormatInt(time.Now().UnixNano(), 36)
	eval[chromedp.Void](b, fmt.Sprintf(`$("chat").value = %q; $("chat").form.requestSubmit()`, word))
	b.await(fmt.Sprintf(`$("chat-log").textContent.includes(%q)`, word))
	return eval[string](b, `$("name").placeholder`)
}

// forbidRejoin returns a check that the page has had one session all along.
func (b *tab) forbidRejoin() func() {
	eval[chromedp.Void](b, `new MutationObserver(() => window.rejoined = true).observe($("notice"), {attributes: true})`)
	return func() {
		if b.holds(`window.rejoined`) {
			b.t.Error("the session ended, and the page joined again")
		}
	}
}

func TestPlayOverWebSocketWhenUDPIsUnreachable(t *testing.T) {
	chromium := tooltest.Chromium(t)
	demo, _ := startDemo(t, options{bots: 1, settings: harmless})
	f := newFirewall(t, demo)
	b := openTab(t, chromium, f.URL)
	before := b.seat("WebSocket")
	defer b.forbidRejoin()()

	f.shut.Store(true)
	_ = (<-f.sockets).Close()
	b.await(`$("status").textContent == "Reconnecting…"`)
	f.shut.Store(false)
	if after := b.seat("WebSocket"); after != before {
		t.Errorf("%s came back from an outage as %s", before, after)
	}
}

func TestFrozenTabKeepsItsSeatAndAClosedOneFreesIt(t *testing.T) {
	chromium := tooltest.Chromium(t)
	demo, _ := startDemo(t, options{settings: harmless})
	b := openTab(t, chromium, demo)
	before := b.seat("WebTransport")
	check := b.forbidRejoin()

	// A page that waits in the debugger runs no frame, timer or callback, like a frozen one.
	eval[chromedp.Void](b, `{ let last = Date.now(); window.gap = 0; setInterval(() => { gap = Math.max(gap, Date.now() - last); last = Date.now() }, 20) }`)
	call(b, debugger.Enable, debugger.EnableParams{})
	call(b, debugger.Pause, cdp.Empty{})
	time.Sleep(model.Timeout + 2*time.Second)
	call(b, debugger.Disable, cdp.Empty{})
	b.await(fmt.Sprintf(`gap > %d`, model.Timeout.Milliseconds()))
	if after := b.seat("WebTransport"); after != before {
		t.Errorf("%s thawed as %s", before, after)
	}
	check()

	witness, err := client.Join(t.Context(), &arena.Game, strings.TrimPrefix(demo, "http://"), client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer witness.Close()
	b.await(`$("scores").rows.length == 2`)
	left := time.Now()
	b.do(chromedp.Navigate("about:blank"))
	b.try("the seat freed", func() bool {
		if time.Since(left) >= session.DefaultResumeWindow {
			t.Fatal("the host held the seat for a resume")
		}
		return witness.Update(time.Now(), arena.Input{}) == nil && witness.View().Pilots.Len() == 1
	})
}
