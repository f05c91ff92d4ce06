//go:build !js

package web_test

import (
	"cmp"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web"
	"github.com/sametick/sametick/internal/transport/web/internal/offer"
)

// offer asks as a page of an origin would.
func (h *host) offer(match, origin string) offer.Offer {
	h.t.Helper()
	r, w := httptest.NewRequest(http.MethodPost, "http://"+h.addr+offer.Path+"?match="+match, nil), httptest.NewRecorder()
	r.Header.Set("Origin", origin)
	h.server.ServeHTTP(w, r)
	o, err := offer.Parse(w.Body.String())
	if err != nil || w.Header().Get("Access-Control-Allow-Origin") != origin {
		h.t.Fatalf("the page cannot read %q with headers %v: %v", w.Body, w.Header(), err)
	}
	return o
}

func TestEachMatchHasItsOwnRoom(t *testing.T) {
	h := newHost(t, web.Config{WebTransportAddr: loopback, Resolve: func(name string) (string, bool) {
		return cmp.Or(name, "red"), name != "hidden"
	}}, 0)
	room := h.server.Open("red", 0)
	red, blue := &side{Endpoint: room, t: t}, &side{Endpoint: h.server.Open("blue", 0), t: t}
	h.server.Open("hidden", 0)

	if got := h.offer("", "").Match; got != "red" {
		t.Errorf("the default match is %q", got)
	}
	first := dial(t, h.addr)
	first.next(transport.Opened)
	second, third := h.enter(h.offer("blue", "")), h.enter(h.offer("", ""))
	red.next(transport.Opened)
	red.next(transport.Opened)
	blue.next(transport.Opened)
	for _, name := range []string{"green", "hidden"} {
		dial(t, h.addr+"?match="+name).closes(transport.ErrNoMatch, "")
		if err := h.offer(name, "").Err(); !errors.Is(err, transport.ErrNoMatch) {
			t.Errorf("the offer for %s: %v", name, err)
		}
	}

	room.Close()
	first.closes(transport.ErrClosed, "")
	third.closes(transport.ErrClosed, "")
	dial(t, h.addr).closes(transport.ErrNoMatch, "")
	second.Send(1, []byte("still here"))
	second.step()
	blue.receives([]byte("still here"))
}

func TestOfferNamesThePublicPort(t *testing.T) {
	if o := newHost(t, web.Config{WebTransportAddr: loopback, PublicWebTransportPort: 443}, 0).offer("", ""); o.Port != 443 || len(o.Hashes) != 2 {
		t.Errorf("behind a NAT: %+v", o)
	}
	if o := newHost(t, web.Config{}, 0).offer("", ""); o.Port != 0 || o.Err() != nil {
		t.Errorf("without WebTransport: %+v", o)
	}
}

func TestRefusedPagesLearnOnlyThatAndCannotFillTheLog(t *testing.T) {
	h := newHost(t, web.Config{WebTransportAddr: loopback}, 0)
	const tries = 500
	for range tries {
		if o := h.offer("", "https://example.org"); !errors.Is(o.Err(), offer.ErrOrigin) {
			t.Fatalf("got %+v", o)
		}
	}
	if lines := h.log.count("https://example.org"); lines == 0 || lines > tries/2 {
		t.Errorf("%d refusals made %d lines", tries, lines)
	}
}

func TestBadConfigurationFailsAtStart(t *testing.T) {
	given := func(cert *tls.Certificate, err error) web.Config {
		return web.Config{WebTransportAddr: loopback, Certificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return cert, err }}
	}
	for want, cfg := range map[string]web.Config{
		`the origin "["`:            {Origins: []string{"["}},
		"cannot listen":             {WebTransportAddr: newHost(t, web.Config{WebTransportAddr: loopback}, 0).server.WebTransportAddr()},
		"WebTransport: EOF":         given(nil, io.EOF),
		"WebTransport: it is empty": given(&tls.Certificate{}, nil),
	} {
		if _, err := web.NewGateway(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
