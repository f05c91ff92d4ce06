//go:build !js

package stream

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"

	"github.com/pion/webrtc/v4"

	"github.com/sametick/sametick/internal/transport/web/origin"
)

// Those who have been answered and have not yet connected are limited apart from
// players, so that they can take no seat.
const (
	maxWaiting        = 64
	maxWaitingPerHost = 8
)

var (
	errFull   = errors.New("the server is full; try again later")
	errBusy   = errors.New("too many players are connecting; try again in a few seconds")
	errClosed = errors.New("the server has stopped")
)

//go:embed page
var page embed.FS

// Gateway serves a page that plays ?match=M&name=N at /, its script at /stream.js,
// and the signalling at /play. Its URLs are relative, so it may be mounted under
// any path that ends in a slash, with http.StripPrefix.
type Gateway struct {
	cfg     Config
	origins origin.List
	api     *webrtc.API
	port    io.Closer
	addr    net.Addr
	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	mu      sync.Mutex
	players int
	waiting int
	byHost  map[string]int
}

// NewGateway binds the UDP port. The caller must Close the result.
func NewGateway(cfg Config) (*Gateway, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	origins, err := origin.Parse(cfg.Origins)
	if err != nil {
		return nil, err
	}
	socket, err := net.ListenPacket("udp", cfg.UDPAddr)
	if err != nil {
		return nil, fmt.Errorf("cannot listen for video on %q: %w", cfg.UDPAddr, err)
	}
	g := &Gateway{cfg: cfg, origins: origins, addr: socket.LocalAddr(), byHost: map[string]int{}}
	if g.api, g.port, err = newAPI(cfg, socket); err != nil {
		_ = socket.Close()
		return nil, err
	}
	g.ctx, g.stop = context.WithCancelCause(context.Background())
	return g, nil
}

// Addr is the UDP address that was bound.
func (g *Gateway) Addr() net.Addr { return g.addr }

// Close ends every stream, and returns once their Sources and encoders are closed.
func (g *Gateway) Close() {
	g.mu.Lock()
	g.stop(errClosed)
	g.mu.Unlock()
	g.running.Wait()
	_ = g.port.Close()
}

func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	switch name := strings.TrimPrefix(r.URL.Path, "/"); name {
	case "play":
		g.signal(w, r)
	case "":
		g.serveFile(w, r, "index.html", "text/html")
	case "stream.js", "index.js":
		g.serveFile(w, r, name, "text/javascript")
	default:
		http.NotFound(w, r)
	}
}

func (g *Gateway) serveFile(w http.ResponseWriter, r *http.Request, name, kind string) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "this takes a GET", http.StatusMethodNotAllowed)
		return
	}
	g.share(w, r)
	data, _ := page.ReadFile("page/" + name) // embedded, so it is there
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	w.Header().Set("Cache-Control", "no-cache")
	_, _ = w.Write(data)
}

// enter counts one who is about to connect. Unless it fails, the caller owes a
// call of stopWaiting and then one of running.Done.
func (g *Gateway) enter(host string) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case g.ctx.Err() != nil:
		return errClosed
	case g.players >= g.cfg.MaxPlayers:
		return errFull
	case g.waiting >= maxWaiting || g.byHost[host] >= maxWaitingPerHost:
		return errBusy
	}
	g.waiting++
	g.byHost[host]++
	g.running.Add(1)
	return nil
}

func (g *Gateway) stopWaiting(host string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.waiting--
	if g.byHost[host]--; g.byHost[host] == 0 {
		delete(g.byHost, host)
	}
}

func (g *Gateway) takeSeat() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.players >= g.cfg.MaxPlayers {
		return false
	}
	g.players++
	return true
}

func (g *Gateway) freeSeat() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.players--
}
