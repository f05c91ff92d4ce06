package transport

import "time"

// Pipe joins clients to a host on the same goroutine, with no delay or loss.
// It is the host's Endpoint. The zero Pipe is ready.
type Pipe struct {
	inbox inbox
	last  Peer
	link  *pipeLink // the newest; a dial closes the one before
}

// inbox holds events for the next Poll, with their data.
type inbox struct {
	waiting, polled struct {
		events []Event
		data   []byte
	}
}

// maxPiped bounds the bytes that wait for an end which does not poll. More are lost.
const maxPiped = 4 << 20

func (b *inbox) add(e Event) {
	w := &b.waiting
	if e.Kind == Packet {
		if len(w.data) > maxPiped {
			return
		}
		w.data = append(w.data, e.Data...)
		e.Data = w.data[len(w.data)-len(e.Data):]
	}
	w.events = append(w.events, e)
}

// stamp gives the events that have no time yet the one at which they were flushed.
func (b *inbox) stamp(now time.Duration) {
	events := b.waiting.events
	for i := len(events) - 1; i >= 0 && events[i].At == 0; i-- {
		events[i].At = now
	}
}

func (b *inbox) poll(now time.Duration) []Event {
	b.stamp(now)
	b.polled, b.waiting = b.waiting, b.polled
	b.waiting.events, b.waiting.data = b.waiting.events[:0], b.waiting.data[:0]
	for i := range b.polled.events {
		b.polled.events[i].At = min(b.polled.events[i].At, now)
	}
	return b.polled.events
}

// Dial returns a client's end, which is open at once.
func (p *Pipe) Dial() Link {
	if p.link != nil {
		p.link.Close()
	}
	p.last++
	p.link = &pipeLink{pipe: p}
	p.inbox.add(Event{Kind: Opened, Peer: p.last})
	p.link.inbox.add(Event{Kind: Opened, Peer: OnlyPeer})
	return p.link
}

// Poll implements Endpoint.
func (p *Pipe) Poll(now time.Duration) []Event { return p.inbox.poll(now) }

// Send implements Endpoint.
func (p *Pipe) Send(peer Peer, payload []byte) {
	if peer == p.last && p.link != nil {
		p.link.inbox.add(Event{Kind: Packet, Peer: OnlyPeer, Data: payload})
	}
}

// Backlog implements Endpoint.
func (*Pipe) Backlog(Peer) int { return 0 }

// Disconnect implements Endpoint.
func (p *Pipe) Disconnect(peer Peer) {
	if peer == p.last && p.link != nil {
		p.link.inbox.add(Event{Kind: Closed, Peer: OnlyPeer, Err: ErrClosed})
		p.link = nil
	}
}

// Flush implements Endpoint.
func (p *Pipe) Flush(now time.Duration) {
	if p.link != nil {
		p.link.inbox.stamp(now)
	}
}

// IsPipe reports whether a Pipe made a link.
func IsPipe(l Link) bool {
	_, is := l.(*pipeLink)
	return is
}

type pipeLink struct {
	pipe  *Pipe
	inbox inbox
}

func (l *pipeLink) Poll(now time.Duration) []Event { return l.inbox.poll(now) }
func (*pipeLink) Backlog(Peer) int                 { return 0 }
func (l *pipeLink) Disconnect(Peer)                { l.Close() }
func (l *pipeLink) Flush(now time.Duration)        { l.pipe.inbox.stamp(now) }

func (l *pipeLink) Send(_ Peer, payload []byte) {
	if p := l.pipe; p.link == l {
		p.inbox.add(Event{Kind: Packet, Peer: p.last, Data: payload})
	}
}

func (l *pipeLink) Close() {
	if p := l.pipe; p.link == l {
		p.inbox.add(Event{Kind: Closed, Peer: p.last, Err: ErrClosed})
		p.link = nil
	}
}
