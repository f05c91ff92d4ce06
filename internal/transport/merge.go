package transport

import (
	"slices"
	"time"
)

// Merge returns one endpoint over several, which the caller must no longer poll
// or send on. Their peers are renumbered so that no two are alike, which needs
// each endpoint to count its own up from 1. A Poll lists the events endpoint by
// endpoint.
func Merge(endpoints ...Endpoint) Endpoint {
	return &merged{endpoints: slices.Clone(endpoints)}
}

// merged interleaves the numbering: among n endpoints, peer p of endpoint i is
// (p-1)*n + i + 1. So it keeps nothing per connection.
type merged struct {
	endpoints []Endpoint
	events    []Event
}

func (m *merged) Poll(now time.Duration) []Event {
	m.events = m.events[:0]
	for i, endpoint := range m.endpoints {
		for _, e := range endpoint.Poll(now) {
			e.Peer = (e.Peer-1)*Peer(len(m.endpoints)) + Peer(i) + 1
			m.events = append(m.events, e)
		}
	}
	return m.events
}

// owner returns nil for a peer that no endpoint can have.
func (m *merged) owner(peer Peer) (Endpoint, Peer) {
	n := Peer(len(m.endpoints))
	if peer == 0 || n == 0 {
		return nil, 0
	}
	return m.endpoints[(peer-1)%n], (peer-1)/n + 1
}

func (m *merged) Send(peer Peer, payload []byte) {
	if endpoint, inner := m.owner(peer); endpoint != nil {
		endpoint.Send(inner, payload)
	}
}

func (m *merged) Backlog(peer Peer) int {
	if endpoint, inner := m.owner(peer); endpoint != nil {
		return endpoint.Backlog(inner)
	}
	return 0
}

func (m *merged) Disconnect(peer Peer) {
	if endpoint, inner := m.owner(peer); endpoint != nil {
		endpoint.Disconnect(inner)
	}
}

func (m *merged) Flush(now time.Duration) {
	for _, endpoint := range m.endpoints {
		endpoint.Flush(now)
	}
}
