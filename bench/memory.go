//go:build linux

package main

import (
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// memoryEnd is an endpoint with no socket and no cipher. Send only copies, and
// carry does the rest, so that a timed sender is not charged for the network.
type memoryEnd struct {
	paths  []memoryPath // by Peer, less one
	sent   []transport.Event
	bytes  []byte // of sent
	coming []transport.Event
	polled []transport.Event
	spare  [][]byte
}

type memoryPath struct {
	to    *memoryEnd
	as    transport.Peer
	delay time.Duration
}

// dial returns a new client's end of a lossless link.
func (e *memoryEnd) dial(roundTrip time.Duration) *memoryEnd {
	peer := transport.Peer(len(e.paths) + 1)
	client := &memoryEnd{paths: []memoryPath{{e, peer, roundTrip / 2}}, coming: []transport.Event{{Kind: transport.Opened, Peer: 1}}}
	e.paths = append(e.paths, memoryPath{client, 1, roundTrip / 2})
	e.coming = append(e.coming, transport.Event{Kind: transport.Opened, Peer: peer})
	return client
}

func (e *memoryEnd) Send(peer transport.Peer, payload []byte) {
	e.bytes = append(e.bytes, payload...)
	e.sent = append(e.sent, transport.Event{Peer: peer, Data: e.bytes[len(e.bytes)-len(payload):]})
}

// carry puts what was sent on its way.
func (e *memoryEnd) carry(now time.Duration) {
	for _, packet := range e.sent {
		path := e.paths[packet.Peer-1]
		to := path.to
		var data []byte
		if last := len(to.spare) - 1; last >= 0 {
			data, to.spare = to.spare[last][:0], to.spare[:last]
		}
		to.coming = append(to.coming, transport.Event{Kind: transport.Packet, Peer: path.as, At: now + path.delay, Data: append(data, packet.Data...)})
	}
	e.sent, e.bytes = e.sent[:0], e.bytes[:0]
}

func (e *memoryEnd) Poll(now time.Duration) []transport.Event {
	for _, event := range e.polled {
		e.spare = append(e.spare, event.Data)
	}
	later := e.coming[:0]
	e.polled = e.polled[:0]
	for _, event := range e.coming {
		if event.At <= now {
			e.polled = append(e.polled, event)
		} else {
			later = append(later, event)
		}
	}
	e.coming = later
	return e.polled
}

func (*memoryEnd) Backlog(transport.Peer) int { return 0 }
func (*memoryEnd) Disconnect(transport.Peer)  {}
func (*memoryEnd) Flush(time.Duration)        {}
func (*memoryEnd) Close()                     {}
