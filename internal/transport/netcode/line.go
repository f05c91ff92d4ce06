package netcode

import (
	"maps"
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// inbox keeps its datagrams' bytes end to end, so memory follows the traffic.
type inbox struct {
	list  []transport.Datagram
	bytes []byte
}

func (in *inbox) add(d transport.Datagram) {
	start := len(in.bytes)
	in.bytes = append(in.bytes, d.Data...)
	d.Data = in.bytes[start:len(in.bytes):len(in.bytes)]
	in.list = append(in.list, d)
}

// line is one server's socket on a Mux. A nil line is a server that has a socket to itself.
type line struct {
	Writer
	mux   *Mux
	limit int

	// The Mux's lock guards these.
	waiting  inbox
	requests int // among the waiting
	round    uint64

	taken   inbox
	takenAt time.Duration
	fresh   bool // the last Read filled taken
	behind  bool // and left datagrams in the socket
}

// Read gives everything at once, and nothing when it is asked again at the same
// time. So a Poll takes the lock once, and a flood cannot prolong it.
func (l *line) Read(now time.Duration) []transport.Datagram {
	if l.fresh && now == l.takenAt {
		l.fresh = false
		return nil
	}
	l.mux.mu.Lock()
	defer l.mux.mu.Unlock()
	l.behind = !l.mux.read(now, l.limit)
	l.taken, l.waiting = l.waiting, inbox{l.taken.list[:0], l.taken.bytes[:0]}
	l.requests, l.takenAt, l.fresh = 0, now, len(l.taken.list) > 0
	l.round++
	return l.taken.list
}

func (l *line) keptUp() bool { return l == nil || !l.behind }

// hold has an address's datagrams come here until a matching release. It fails
// if they go to another server.
func (l *line) hold(addr netip.AddrPort) bool {
	if l == nil {
		return true
	}
	l.mux.mu.Lock()
	defer l.mux.mu.Unlock()
	r := l.mux.routes.Get(addr)
	if r == nil {
		r = &route{line: l}
		l.mux.routes.Set(addr, r)
	}
	if r.line != l {
		return false
	}
	r.holds++
	return true
}

func (l *line) release(addr netip.AddrPort) {
	if l == nil {
		return
	}
	l.mux.mu.Lock()
	defer l.mux.mu.Unlock()
	if r := l.mux.routes.Get(addr); r != nil && r.line == l {
		if r.holds--; r.holds == 0 {
			l.mux.routes.Set(addr, nil)
		}
	}
}

func (l *line) close() {
	if l == nil {
		return
	}
	l.mux.mu.Lock()
	defer l.mux.mu.Unlock()
	maps.DeleteFunc(l.mux.lines, func(_ uint64, other *line) bool { return other == l })
	l.mux.routes.DeleteFunc(func(r *route) bool { return r.line == l })
}
