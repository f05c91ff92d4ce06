//go:build !js

package web

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/web/internal/stream"
)

const (
	defaultMaxClients = 64
	// Sockets that are closing or being refused hold no slot. There may be as
	// many of them as there are slots, and this many more.
	spareSockets = 256
)

// Config configures a Server.
type Config struct {
	// MaxClients is the most connections at once. The default is 64.
	MaxClients int
	// Origins are the pages that may connect besides the server's own, as
	// path.Match patterns of a host ("*.example.com") or a scheme and a host.
	Origins []string
}

// Server accepts WebSocket connections as an [http.Handler], and presents them
// as a [transport.Endpoint]. ServeHTTP and Close may be called from any goroutine.
type Server struct {
	maxClients int
	origins    []string
	closing    context.Context
	close      context.CancelFunc
	handlers   sync.WaitGroup

	mu       sync.Mutex
	sockets  int
	slots    int // held from admission until Poll or Disconnect lets go
	arrivals []*stream.Conn

	// The rest belongs to the goroutine that polls.
	clients  []client
	byPeer   map[transport.Peer]*stream.Conn
	lastPeer transport.Peer
	batch    stream.Batch
}

type client struct {
	peer transport.Peer
	conn *stream.Conn
}

var (
	_ http.Handler       = (*Server)(nil)
	_ transport.Endpoint = (*Server)(nil)
)

// NewServer returns a server with no connections.
func NewServer(cfg Config) *Server {
	s := &Server{
		maxClients: cmp.Or(max(cfg.MaxClients, 0), defaultMaxClients),
		origins:    slices.Clone(cfg.Origins),
		byPeer:     map[transport.Peer]*stream.Conn{},
	}
	s.closing, s.close = context.WithCancel(context.Background())
	return s
}

// ServeHTTP upgrades a request and returns when its connection has ended.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	entered, admitted := s.enter()
	if !entered {
		http.Error(w, "the server is not taking connections", http.StatusServiceUnavailable)
		return
	}
	defer s.leave()
	verdict := stream.ProtocolFull
	if admitted {
		verdict = stream.ProtocolAdmitted
	}
	upgrade := &upgrade{ResponseWriter: w}
	ws, err := websocket.Accept(upgrade, r, &websocket.AcceptOptions{Subprotocols: []string{verdict}, OriginPatterns: s.origins})
	if err != nil { // Accept has answered the request
		if admitted {
			s.freeSlot()
		}
		return
	}

	conn := stream.NewConn()
	if admitted {
		conn.Open()
		s.mu.Lock()
		s.arrivals = append(s.arrivals, conn)
		s.mu.Unlock()
	} else {
		conn.Close()
	}
	defer context.AfterFunc(s.closing, conn.Close)()
	conn.Run(ws, upgrade.socket, true)
}

func (s *Server) enter() (entered, admitted bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closing.Err() != nil || s.sockets >= 2*s.maxClients+spareSockets {
		return false, false
	}
	s.handlers.Add(1)
	s.sockets++
	if s.slots >= s.maxClients {
		return true, false
	}
	s.slots++
	return true, true
}

func (s *Server) leave() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets--
	s.handlers.Done()
}

func (s *Server) freeSlot() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.slots--
}

// Poll implements [transport.Endpoint].
func (s *Server) Poll(now time.Duration) []transport.Event {
	s.mu.Lock()
	for _, conn := range s.arrivals {
		s.lastPeer++
		s.clients = append(s.clients, client{s.lastPeer, conn})
		s.byPeer[s.lastPeer] = conn
	}
	s.arrivals = slices.Delete(s.arrivals, 0, len(s.arrivals))
	s.mu.Unlock()

	s.batch.Start(now)
	s.clients = slices.DeleteFunc(s.clients, func(c client) bool { return s.byPeer[c.peer] == nil })
	for _, c := range s.clients {
		if c.conn.Drain(&s.batch, c.peer) {
			s.Disconnect(c.peer)
		}
	}
	return s.batch.Events
}

// Send implements [transport.Endpoint]. It panics if the payload's size is out of range.
func (s *Server) Send(peer transport.Peer, payload []byte) {
	stream.CheckPayload(payload)
	if conn := s.byPeer[peer]; conn != nil {
		conn.Send(payload)
	}
}

// Backlog implements [transport.Endpoint].
func (s *Server) Backlog(peer transport.Peer) int {
	if conn := s.byPeer[peer]; conn != nil {
		return conn.Backlog()
	}
	return 0
}

// Disconnect implements [transport.Endpoint].
func (s *Server) Disconnect(peer transport.Peer) {
	if conn := s.byPeer[peer]; conn != nil {
		delete(s.byPeer, peer)
		s.freeSlot()
		conn.Close()
	}
}

// Flush implements [transport.Endpoint].
func (s *Server) Flush(time.Duration) {
	for _, c := range s.clients {
		c.conn.Flush()
	}
}

// Close ends every connection after what was sent on it, and waits for their
// goroutines. A client that has stopped reading delays it by two seconds.
func (s *Server) Close() {
	s.mu.Lock()
	s.close()
	s.mu.Unlock()
	s.handlers.Wait()
}
