//go:build !js

package web

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
)

const (
	defaultMaxClients = 64
	// Sockets that are closing or being refused hold no slot. There may be as
	// many of them as there are slots, and this many more.
	spareSockets = 256
)

// Room is the browsers of one match, whichever way they connected. Close may be
// called from any goroutine.
type Room struct {
	name       string
	maxClients int
	unlist     func()
	closing    context.Context
	close      context.CancelFunc
	handlers   sync.WaitGroup

	mu       sync.Mutex
	sockets  int
	slots    int // held from admission until Poll or Disconnect lets go
	arrivals []connection

	// The rest belongs to the goroutine that polls.
	clients  []client
	byPeer   map[transport.Peer]connection
	lastPeer transport.Peer
	batch    mailbox.Batch
}

// connection is a WebSocket or a WebTransport session.
type connection interface {
	mailbox.Wire
	Open()
	Drain(out *mailbox.Batch, peer transport.Peer) (closed bool)
}

type client struct {
	peer transport.Peer
	conn connection
}

var _ transport.Endpoint = (*Room)(nil)

// serve gives conn the slot that enter took, for as long as run lasts.
func (r *Room) serve(conn connection, run func()) {
	conn.Open()
	r.mu.Lock()
	r.arrivals = append(r.arrivals, conn)
	r.mu.Unlock()
	defer context.AfterFunc(r.closing, conn.Close)()
	run()
}

// enter counts a socket until leave, and takes a slot if it is admitted.
func (r *Room) enter() (entered, admitted bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.closing.Err() != nil || r.sockets >= 2*r.maxClients+spareSockets {
		return false, false
	}
	r.handlers.Add(1)
	r.sockets++
	if r.slots >= r.maxClients {
		return true, false
	}
	r.slots++
	return true, true
}

func (r *Room) leave() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.sockets--
	r.handlers.Done()
}

func (r *Room) freeSlot() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.slots--
}

// Poll implements [transport.Endpoint].
func (r *Room) Poll(now time.Duration) []transport.Event {
	r.mu.Lock()
	for _, conn := range r.arrivals {
		r.lastPeer++
		r.clients = append(r.clients, client{r.lastPeer, conn})
		r.byPeer[r.lastPeer] = conn
	}
	r.arrivals = slices.Delete(r.arrivals, 0, len(r.arrivals))
	r.mu.Unlock()

	r.batch.Start(now)
	r.clients = slices.DeleteFunc(r.clients, func(c client) bool { return r.byPeer[c.peer] == nil })
	for _, c := range r.clients {
		if c.conn.Drain(&r.batch, c.peer) {
			r.Disconnect(c.peer)
		}
	}
	return r.batch.Events
}

// Send implements [transport.Endpoint]. It panics if the payload's size is out of range.
func (r *Room) Send(peer transport.Peer, payload []byte) {
	transport.CheckPayload(payload)
	if conn := r.byPeer[peer]; conn != nil {
		conn.Send(payload)
	}
}

// Backlog implements [transport.Endpoint].
func (r *Room) Backlog(peer transport.Peer) int {
	if conn := r.byPeer[peer]; conn != nil {
		return conn.Backlog()
	}
	return 0
}

// Disconnect implements [transport.Endpoint].
func (r *Room) Disconnect(peer transport.Peer) {
	if conn := r.byPeer[peer]; conn != nil {
		delete(r.byPeer, peer)
		r.freeSlot()
		conn.Close()
	}
}

// Flush implements [transport.Endpoint].
func (r *Room) Flush(time.Duration) {
	for _, c := range r.clients {
		c.conn.Flush()
	}
}

// Close ends every connection after what was sent on it, and waits for their
// goroutines. A client that has stopped reading delays it by two seconds.
func (r *Room) Close() {
	r.unlist()
	r.mu.Lock()
	r.close()
	r.mu.Unlock()
	r.handlers.Wait()
}
