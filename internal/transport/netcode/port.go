package netcode

import (
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// port is what a client and a server do alike with their socket.
type port struct {
	sock     transport.Socket
	drops    Drops
	events   []transport.Event
	payloads []byte // backs the events' data
	scratch  [maxPacketSize]byte
}

// drain starts a new list of events and hands over datagrams until the socket
// is empty, which it reports, or a batch takes their count past limit.
func (p *port) drain(now time.Duration, limit int, receive func(time.Duration, transport.Datagram)) bool {
	p.events, p.payloads = p.events[:0], p.payloads[:0]
	for limit > 0 {
		batch := p.sock.Read(now)
		if len(batch) == 0 {
			return true
		}
		for _, d := range batch {
			d.At = min(d.At, now)
			receive(now, d)
		}
		limit -= len(batch)
	}
	return false
}

// open authenticates a packet and shuts out its replays, or counts the drop.
func (p *port) open(s *session, pk packet) (body []byte, ok bool) {
	windowed := pk.kind >= kindKeepAlive
	if windowed && !s.window.fresh(pk.sequence) {
		p.drops.Replayed++
		return nil, false
	}
	if body, ok = s.in.open(pk); !ok {
		p.drops.Unauthentic++
		return nil, false
	}
	if windowed {
		s.window.mark(pk.sequence)
	}
	return body, true
}

func (p *port) report(e transport.Event) { p.events = append(p.events, e) }

func (p *port) reportPayload(peer transport.Peer, at time.Duration, body []byte) {
	start := len(p.payloads)
	p.payloads = append(p.payloads, body...)
	end := len(p.payloads)
	p.report(transport.Event{Kind: transport.Packet, Peer: peer, At: at, Data: p.payloads[start:end:end]})
}

func (p *port) write(s *session, k kind, body []byte) {
	p.sock.Write(s.remote, s.out.seal(p.scratch[:0], k, s.next, body))
	s.next++
	s.unflushed = true
}

func (p *port) writeDisconnect(s *session) {
	for range disconnectCopies {
		p.write(s, kindDisconnect, nil)
	}
}
