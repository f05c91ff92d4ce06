package netcode

import (
	"net/netip"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// What may wait for one Poll of one server, besides its limit on reads.
const (
	maxWaitingRequests   = 1024
	maxWaitingPerAddress = 256
)

// Reader is the receiving half of a [transport.Socket].
type Reader interface {
	Read(now time.Duration) []transport.Datagram
}

// Writer is the sending half of a [transport.Socket].
type Writer interface {
	Write(to netip.AddrPort, data []byte)
	Flush(now time.Duration)
}

// Mux lets servers on different goroutines share one socket. Whichever of them
// polls reads for all, so no goroutine waits on the socket. A connection request
// goes to the server whose protocol id it bears. Any other datagram goes to the
// server that first accepted a token from its source.
//
// It is safe for concurrent use. Every caller's time has the same epoch.
type Mux struct {
	mu        sync.Mutex
	reader    Reader
	lines     map[uint64]*line // by protocol id
	routes    transport.ByAddress[route]
	nextRealm uint32
	readAt    time.Duration
	drops     Drops
}

// route is an address that belongs to one server.
type route struct {
	line    *line
	holds   int    // one for a handshake, and one for a connection
	round   uint64 // of the line, when waiting was last counted
	waiting int
}

// NewMux returns a Mux that is reader's only user.
func NewMux(reader Reader) *Mux {
	return &Mux{reader: reader, lines: map[uint64]*line{}}
}

// NewServer adds a server, with a protocol id of its own, that sends through
// writer. Its Close removes it.
func (m *Mux) NewServer(writer Writer, cfg ServerConfig) (*Server, error) {
	l := &line{Writer: writer, mux: m}
	s, err := NewServer(l, cfg)
	if err != nil {
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for m.lines[realmProtocol(m.nextRealm)] != nil {
		m.nextRealm++
	}
	s.protocol, s.line, s.history.line = realmProtocol(m.nextRealm), l, l
	m.nextRealm++
	l.limit, m.lines[s.protocol] = s.maxReads(), l
	return s, nil
}

// Drops counts the datagrams that reached no server.
func (m *Mux) Drops() Drops {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.drops
}

// Sweep reads the socket if nothing has for idle, as when there is no server.
func (m *Mux) Sweep(now, idle time.Duration) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if now-m.readAt >= idle {
		m.read(now, minServerReads)
	}
}

// read sorts datagrams until the socket is empty, which it reports, or a batch
// takes their count past limit.
func (m *Mux) read(now time.Duration, limit int) bool {
	m.readAt = now
	for limit > 0 {
		batch := m.reader.Read(now)
		if len(batch) == 0 {
			return true
		}
		for _, d := range batch {
			if isRequest(d.Data) {
				m.sortRequest(d)
			} else {
				m.sortPacket(d)
			}
		}
		limit -= len(batch)
	}
	return false
}

func (m *Mux) sortRequest(d transport.Datagram) {
	protocol, ok := requestProtocol(d.Data)
	switch l := m.lines[protocol]; {
	case !ok || !isSametick(protocol):
		m.drops.Malformed++
	case l == nil:
		m.drops.BadToken++
	case l.requests >= maxWaitingRequests || len(l.waiting.list) >= l.limit:
		m.drops.Overflow++
	default:
		l.requests++
		l.waiting.add(d)
	}
}

func (m *Mux) sortPacket(d transport.Datagram) {
	r := m.routes.Get(d.From)
	if r == nil {
		switch p, ok := parsePacket(d.Data); {
		case !ok:
			m.drops.Malformed++
		case p.kind == kindDisconnect:
			m.drops.Untimely++ // the first copy removed its sender
		default:
			m.drops.UnknownSender++
		}
		return
	}
	l := r.line
	if r.round != l.round {
		r.round, r.waiting = l.round, 0
	}
	if r.waiting >= maxWaitingPerAddress || len(l.waiting.list) >= l.limit {
		m.drops.Overflow++
		return
	}
	r.waiting++
	l.waiting.add(d)
}
