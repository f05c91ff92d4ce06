//go:build !js

package web_test

import (
	"bytes"
	"crypto/sha256"
	"crypto/tls"
	"encoding/binary"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web"
	"github.com/sametick/sametick/internal/transport/web/internal/datagram"
	"github.com/sametick/sametick/internal/transport/web/internal/offer"
	"github.com/sametick/sametick/internal/transport/web/webtest"
)

var loopback = netip.MustParseAddrPort("127.0.0.1:0")

func (h *host) tryOffer(o offer.Offer, origin string) (*side, error) {
	c, err := webtest.DialWebTransport(h.t.Context(), o.URL("127.0.0.1", "/"), origin, o.Hashes)
	if err != nil {
		return nil, err
	}
	h.t.Cleanup(c.Close)
	s := &side{Endpoint: c, t: h.t}
	s.next(transport.Opened)
	return s, nil
}

func (h *host) enter(o offer.Offer) *side {
	h.t.Helper()
	c, err := h.tryOffer(o, "")
	if err != nil {
		h.t.Fatal(err)
	}
	return c
}

func (h *host) refuses(o offer.Offer, origin, mentions string) {
	h.t.Helper()
	if _, err := h.tryOffer(o, origin); err == nil || !strings.Contains(err.Error(), mentions) {
		h.t.Fatalf("got %v, want %q", err, mentions)
	}
}

func (h *host) enterByRelay() (*side, transport.Peer, *relay) {
	o, path := h.offer("", ""), newRelay(h.t, h.server.WebTransportAddr())
	o.Port = path.port
	return h.enter(o), h.next(transport.Opened).Peer, path
}

func TestFullPacketsCrossANarrowPathAtOnce(t *testing.T) {
	h := newHost(t, web.Config{WebTransportAddr: loopback}, 0)
	c, peer, _ := h.enterByRelay()
	for _, size := range []int{transport.MaxPayload, datagram.MaxSize, datagram.MaxSize - 1, 1} {
		payload := bytes.Repeat([]byte("0123456"), size)[:size]
		h.Send(peer, payload)
		h.step()
		c.receives(payload)
		c.Send(1, payload)
		c.step()
		h.receives(payload)
	}
	until(t, "empty backlogs", func() bool { return h.Backlog(peer)+c.Backlog(1) == 0 })
}

func TestLastDatagramPrecedesTheClose(t *testing.T) {
	for _, who := range []string{"client", "server"} {
		t.Run(who, func(t *testing.T) {
			h := newHost(t, web.Config{WebTransportAddr: loopback}, 0)
			stayer, leaver := h.enter(h.offer("", "")), &h.side
			h.next(transport.Opened)
			if who == "client" {
				stayer, leaver = leaver, stayer
			}
			leaver.Send(1, []byte("goodbye"))
			leaver.Disconnect(1)
			stayer.receives([]byte("goodbye"))
			stayer.closes(transport.ErrClosed, "")
		})
	}
}

func TestOutageShowsInTheBacklogAndLeavesLittleStale(t *testing.T) {
	h := newHost(t, web.Config{WebTransportAddr: loopback}, 0)
	c, peer, path := h.enterByRelay()
	path.cut.Store(true)
	payload, sent := make([]byte, 1000), uint32(0)
	until(t, "a lasting backlog", func() bool {
		for range 10 {
			sent++
			binary.LittleEndian.PutUint32(payload, sent)
			h.Send(peer, payload)
		}
		h.step()
		if got := h.Backlog(peer); got > 70*len(payload) {
			t.Fatalf("backlog of %d bytes", got)
		}
		return sent >= 2000 && h.Backlog(peer) > 50*len(payload)
	})
	path.cut.Store(false)
	stale := 0
	for number := uint32(0); number != sent; {
		if number = binary.LittleEndian.Uint32(c.next(transport.Packet).Data); number+64 < sent {
			stale++
		}
	}
	if stale > 10 {
		t.Errorf("%d packets from the outage arrived after it", stale)
	}
}

func TestBothTransportsShareTheSlots(t *testing.T) {
	h := newHost(t, web.Config{WebTransportAddr: loopback}, 1)
	_, peer := h.join()
	h.refuses(h.offer("", ""), "", "503")
	h.Disconnect(peer)
	h.enter(h.offer("", ""))
	dial(t, h.addr).closes(transport.ErrFull, "")
}

func TestWebTransportChecksOrigins(t *testing.T) {
	h := newHost(t, web.Config{WebTransportAddr: loopback, Origins: []string{"https://*.example.com"}}, 0)
	own := "http://" + h.addr
	o := h.offer("", own)
	for _, origin := range []string{own, "https://play.example.com"} {
		if _, err := h.tryOffer(o, origin); err != nil {
			t.Errorf("%s: %v", origin, err)
		}
	}
	for _, origin := range []string{"http://play.example.com", "http://127.0.0.1:1", "null"} {
		h.refuses(o, origin, "403")
		if h.log.count("the origin "+origin+" is not allowed") != 1 {
			t.Errorf("%s was not logged", origin)
		}
	}
}

func TestOperatorsCertificateIsServedWithoutHashes(t *testing.T) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	cert := &donor.TLS.Certificates[0]
	h := newHost(t, web.Config{WebTransportAddr: loopback, Certificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return cert, nil }}, 0)
	o := h.offer("", "")
	if len(o.Hashes) > 0 {
		t.Errorf("the offer has hashes: %x", o.Hashes)
	}
	h.refuses(o, "", "none of the hashes")
	until(t, "the cause in the log", func() bool { return h.log.count("most likely over the certificate") == 1 })
	o.Hashes = append(o.Hashes, sha256.Sum256(cert.Certificate[0]))
	h.enter(o)
}
