//go:build !js

package web

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"log/slog"
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web/internal/offer"
)

// Config configures a Gateway.
type Config struct {
	// Origins are the pages that may connect besides the server's own, as
	// path.Match patterns of a host ("*.example.com") or a scheme and a host.
	Origins []string
	// WebTransportAddr is the UDP address to listen on. The zero value turns
	// WebTransport off, and port 0 takes a free one.
	WebTransportAddr netip.AddrPort
	// PublicWebTransportPort is the port that browsers dial, if it is not the bound one.
	PublicWebTransportPort uint16
	// Certificate gives WebTransport a certificate that browsers trust. It is
	// first called by NewGateway, with no server name. Nil means generated ones.
	Certificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)
	// Resolve maps the name in an invite, which is empty for the default match,
	// to an open room's. It must map a room's own name to itself, and is called
	// from many goroutines. Nil takes names as they are.
	Resolve func(name string) (string, bool)
	// Log learns of failed handshakes, at a limited rate. Nil discards them.
	Log *slog.Logger
}

// Gateway lets browsers into rooms. As an [http.Handler] it serves one path and
// everything under it. It is safe for concurrent use.
type Gateway struct {
	origins  *origins
	resolve  func(name string) (string, bool)
	failures *failureLog
	quic     *quicPort // nil without WebTransport
	// refusals bounds the sockets that are being told that there is no such match.
	refusals *Room

	mu     sync.Mutex
	rooms  map[string]*Room
	closed bool
}

// NewGateway returns a gateway with no rooms.
func NewGateway(cfg Config) (*Gateway, error) {
	origins, err := newOrigins(cfg.Origins)
	if err != nil {
		return nil, err
	}
	g := &Gateway{origins: origins, resolve: cfg.Resolve, failures: newFailureLog(cfg.Log), refusals: newRoom("", 0), rooms: map[string]*Room{}}
	if cfg.WebTransportAddr.IsValid() {
		if g.quic, err = listenQUIC(cfg, g.failures, g.serveWebTransport); err != nil {
			return nil, err
		}
	}
	return g, nil
}

func newRoom(name string, maxClients int) *Room {
	r := &Room{name: name, maxClients: maxClients, unlist: func() {}, byPeer: map[transport.Peer]connection{}}
	r.closing, r.close = context.WithCancel(context.Background())
	return r
}

// Open returns the room of a match, for up to maxClients connections, or 64 if
// that is zero. An open room of the same name is closed.
func (g *Gateway) Open(match string, maxClients int) *Room {
	r := newRoom(match, cmp.Or(max(maxClients, 0), defaultMaxClients))
	r.unlist = func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.rooms[match] == r {
			delete(g.rooms, match)
		}
	}
	g.mu.Lock()
	displaced := g.rooms[match]
	if g.closed {
		displaced = r
	} else {
		g.rooms[match] = r
	}
	g.mu.Unlock()
	if displaced != nil {
		displaced.Close()
	}
	return r
}

// find returns the room that a request names, or nil.
func (g *Gateway) find(r *http.Request) *Room {
	name, ok := r.URL.Query().Get(offer.MatchKey), true
	if g.resolve != nil {
		name, ok = g.resolve(name)
	}
	if !ok {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.rooms[name]
}

// ServeHTTP answers with an offer, or upgrades to a WebSocket and returns when that has ended.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if strings.HasSuffix(r.URL.Path, offer.Path) {
		g.serveOffer(w, r)
	} else {
		g.serveWebSocket(w, r)
	}
}

func (g *Gateway) serveOffer(w http.ResponseWriter, r *http.Request) {
	if r.Method != http.MethodPost {
		w.Header().Set("Allow", http.MethodPost)
		http.Error(w, "ask for an offer by POST", http.StatusMethodNotAllowed)
		return
	}
	o, status := g.offerFor(r)
	// A refused page may read that it was refused, and nothing else.
	if origin := r.Header.Get("Origin"); origin != "" {
		w.Header().Set("Access-Control-Allow-Origin", origin)
	}
	w.Header().Set("Content-Type", "application/x-www-form-urlencoded")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, o.Encode())
}

func (g *Gateway) offerFor(r *http.Request) (offer.Offer, int) {
	if !g.origins.Allows(r) {
		g.failures.refusedOrigin("http", r)
		return offer.Offer{Refusal: offer.RefusedOrigin}, http.StatusForbidden
	}
	room := g.find(r)
	if room == nil {
		return offer.Offer{Refusal: offer.RefusedMatch}, http.StatusNotFound
	}
	o := offer.Offer{Match: room.name}
	if g.quic != nil {
		o.Port, o.Hashes, o.Pass = g.quic.publicPort, g.quic.hashes(), g.origins.pass(r)
	}
	return o, http.StatusOK
}

// WebTransportAddr is the bound UDP address, or the zero value if there is none.
func (g *Gateway) WebTransportAddr() netip.AddrPort {
	if g.quic == nil {
		return netip.AddrPort{}
	}
	return g.quic.addr
}

// Close closes every room and then the UDP port, and waits for their goroutines.
func (g *Gateway) Close() {
	g.mu.Lock()
	g.closed = true
	rooms := slices.Collect(maps.Values(g.rooms))
	g.mu.Unlock()
	var closing sync.WaitGroup
	for _, r := range append(rooms, g.refusals) {
		closing.Go(r.Close)
	}
	closing.Wait()
	if g.quic != nil {
		g.quic.close()
	}
}
