package netcode

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/transport"
)

// session is one side of the conversation that one token's keys protect.
type session struct {
	remote    netip.AddrPort
	out, in   packetCipher
	next      uint64 // never reset, for it is the nonce
	window    replayWindow
	heardAt   time.Duration // the Poll that last read a packet, which a stall cannot make look old
	flushedAt time.Duration // the Flush that last carried a packet
	unflushed bool
}

func newSession(remote netip.AddrPort, outKey, inKey *[keySize]byte, protocol uint64) (*session, error) {
	out, err := newPacketCipher(outKey, protocol)
	if err != nil {
		return nil, err
	}
	in, err := newPacketCipher(inKey, protocol)
	if err != nil {
		return nil, err
	}
	return &session{remote: remote, out: out, in: in}, nil
}

// idle reports whether it is time for a keep-alive or a repeat.
func (s *session) idle(now time.Duration) bool {
	return !s.unflushed && now-s.flushedAt >= sendInterval
}

func (s *session) flushed(now time.Duration) {
	if s.unflushed {
		s.unflushed, s.flushedAt = false, now
	}
}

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

func checkPayload(payload []byte) {
	if len(payload) < 1 || len(payload) > transport.MaxPayload {
		panic(fmt.Sprintf("netcode: Send of %d bytes; a packet holds 1 to %d", len(payload), transport.MaxPayload))
	}
}
