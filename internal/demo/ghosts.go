//go:build !js

package demo

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/display/arena/scene"
)

// writeTimeout is how long a page may leave ghosts or a scoreboard untaken before it is dropped.
const writeTimeout = 5 * time.Second

// ghosts streams the host's true positions over WebSockets. It keeps one frame,
// so a slow viewer skips frames and the tick never waits for the network.
type ghosts struct {
	most   int
	closed context.Context
	close  context.CancelFunc

	mu    sync.Mutex
	frame []byte
	// viewers have room for one signal that there is a new frame.
	viewers map[chan struct{}]bool
}

func newGhosts(mostViewers int) *ghosts {
	g := &ghosts{most: mostViewers, viewers: map[chan struct{}]bool{}}
	g.closed, g.close = context.WithCancel(context.Background())
	return g
}

// publish is the AfterTick hook.
func (g *ghosts) publish(s *arena.State, _ uint64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.frame = scene.EncodeGhosts(g.frame[:0], s)
	for fresh := range g.viewers {
		select {
		case fresh <- struct{}{}:
		default:
		}
	}
}

func (g *ghosts) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	fresh := make(chan struct{}, 1)
	if !g.admit(fresh) {
		http.Error(w, "too many viewers of ghosts", http.StatusServiceUnavailable)
		return
	}
	defer g.dismiss(fresh)
	conn, err := websocket.Accept(w, r, nil) // refuses other origins
	if err != nil {
		return
	}
	defer func() { _ = conn.CloseNow() }()
	ctx := conn.CloseRead(g.closed)
	for frame := []byte(nil); err == nil; {
		select {
		case <-ctx.Done():
			return
		case <-fresh:
		}
		g.mu.Lock()
		frame = append(frame[:0], g.frame...)
		g.mu.Unlock()
		writing, cancel := context.WithTimeout(ctx, writeTimeout)
		err = conn.Write(writing, websocket.MessageBinary, frame)
		cancel()
	}
}

func (g *ghosts) admit(viewer chan struct{}) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.viewers) < g.most {
		g.viewers[viewer] = true
	}
	return g.viewers[viewer]
}

func (g *ghosts) dismiss(viewer chan struct{}) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.viewers, viewer)
}
