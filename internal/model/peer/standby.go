package peer

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

const (
	// standbyRetry is the wait before a link to the first heir is tried again.
	standbyRetry = 5 * time.Second
	// maxEarly bounds the events that are kept for a host or a client that has yet to begin.
	maxEarly = 1024
)

// standby has the next epoch's connections made beforehand, between the first
// heir and each other player. Crossing two NATs takes longer than all the rest of a migration.
type standby struct {
	heir    string
	epoch   uint64
	door    *idleListener // the heir's own
	link    *idleLink     // anyone else's
	retryAt time.Duration
}

// tend follows the Reign of a Node that does not host.
func (s *standby) tend(n *Node) {
	var heir string
	if len(n.reign.Heirs) > 0 && n.client.Err == nil {
		heir = n.reign.Heirs[0]
	}
	if heir != s.heir || s.epoch != n.reign.Epoch+1 {
		s.close()
		s.heir, s.epoch = heir, n.reign.Epoch+1
	}
	switch {
	case heir == "":
	case heir == n.cfg.Account:
		if s.door == nil {
			s.door = &idleListener{Listener: n.cfg.Network.Listen(s.epoch)}
		}
		s.door.keep(s.door.Listener, n.now)
	case s.link != nil:
		if closed := s.link.keep(s.link.Link, n.now); closed {
			s.link.Close()
			s.link, s.retryAt = nil, n.now+standbyRetry
		}
	case n.now >= s.retryAt:
		s.link = &idleLink{Link: n.cfg.Network.Dial(heir, s.epoch)}
	}
}

// suits reports that the connections are for a Reign.
func (s *standby) suits(r Reign) bool { return s.heir == r.Host && s.epoch == r.Epoch }

func (s *standby) close() {
	if s.door != nil {
		s.door.Close()
	}
	if s.link != nil {
		s.link.Close()
	}
	*s = standby{}
}

// early is what has happened on an endpoint before its owner's first Poll.
type early struct{ events []transport.Event }

// keep keeps the endpoint's connections alive, and reports whether one has closed.
func (k *early) keep(e transport.Endpoint, now time.Duration) (closed bool) {
	for _, event := range e.Poll(now) {
		switch {
		case event.Kind == transport.Closed:
			closed, k.events = true, slices.DeleteFunc(k.events, func(old transport.Event) bool { return old.Peer == event.Peer })
		case event.Kind == transport.Opened || len(k.events) < maxEarly:
			event.Data = slices.Clone(event.Data)
			k.events = append(k.events, event)
		}
	}
	e.Flush(now)
	return closed
}

func (k *early) before(events []transport.Event) []transport.Event {
	if k.events != nil {
		events, k.events = append(k.events, events...), nil
	}
	return events
}

type idleListener struct {
	Listener
	early
}

func (l *idleListener) Poll(now time.Duration) []transport.Event {
	return l.before(l.Listener.Poll(now))
}

type idleLink struct {
	transport.Link
	early
}

func (l *idleLink) Poll(now time.Duration) []transport.Event { return l.before(l.Link.Poll(now)) }
