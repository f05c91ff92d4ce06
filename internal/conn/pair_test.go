package conn

import (
	"bytes"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/netsim/plain"
	"github.com/sametick/sametick/internal/transport"
)

const tick = time.Second / 60

var (
	testLimits    = Limits{Message: 2 << 20, Window: 256 << 10, Queue: 4 << 20}
	channelLimits = Limits{Message: 16 << 20, Window: 1 << 20, Queue: 32 << 20}
)

// end is a Conn and all that it has been handed.
type end struct {
	*Conn
	endpoint          *plain.Endpoint
	messages, updates [][]byte
	delivered         []uint64
	channels          [Channels][][]byte
	datagrams         [][]byte
}

func (e *end) Message(data []byte) error {
	e.messages = append(e.messages, bytes.Clone(data))
	return nil
}

func (e *end) Delivered(tag uint64) { e.delivered = append(e.delivered, tag) }

func (e *end) Reliable(channel int, data []byte) error {
	e.channels[channel] = append(e.channels[channel], bytes.Clone(data))
	return nil
}

func (e *end) Unreliable(data []byte) error {
	e.datagrams = append(e.datagrams, bytes.Clone(data))
	return nil
}

// handler keeps the end's Handler.Update apart from its Conn's.
type handler struct{ *end }

func (h handler) Update(data []byte, _ time.Duration) error {
	h.updates = append(h.updates, bytes.Clone(data))
	return nil
}

// pair is two ends and the link between them. The first one's packets go up.
type pair struct {
	t       testing.TB
	a, b    *end
	link    *netsim.Link
	now     time.Duration
	took    []time.Duration // by each packet that went up, less perByte for each of its bytes
	perByte time.Duration
	misdate time.Duration // how much too early the next packet that goes up seems to arrive
}

func spec(t testing.TB, text string) netsim.Spec {
	t.Helper()
	s, err := netsim.Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func newPair(t testing.TB, link string, seed uint64) *pair {
	network := netsim.NewNetwork(seed)
	p := &pair{t: t, a: &end{endpoint: plain.New(network, 1)}, b: &end{endpoint: plain.New(network, 2)}}
	p.link = plain.Connect(network, p.a.endpoint, p.b.endpoint, spec(t, link))
	for _, e := range []*end{p.a, p.b} {
		e.Conn = New(e.endpoint, 1, handler{e}, testLimits, testLimits, 0)
		e.OpenChannels(e, channelLimits, channelLimits)
	}
	return p
}

// run ticks both ends for a time, and calls each, if it is set, before they send.
func (p *pair) run(length time.Duration, each func()) {
	p.t.Helper()
	for until := p.now + length; p.now < until; p.now += tick {
		for _, e := range []*end{p.a, p.b} {
			for _, event := range e.endpoint.Poll(p.now) {
				if event.Kind != transport.Packet {
					continue
				}
				if e == p.b {
					event.At, p.misdate = event.At-p.misdate, 0
				}
				if err := e.Receive(event.Data, event.At); err != nil {
					p.t.Fatalf("at %v: %v", p.now, err)
				}
				if sent := p.a.sent.find(e.received.newest); e == p.b && sent != nil {
					p.took = append(p.took, event.At-sent.at-time.Duration(len(event.Data)+28)*p.perByte)
				}
			}
		}
		if each != nil {
			each()
		}
		for _, e := range []*end{p.a, p.b} {
			e.Flush(p.now)
			e.endpoint.Flush(p.now)
		}
	}
}

func (p *pair) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatalf("at %v: %v", p.now, err)
	}
}

func frame(message []byte) *Frame {
	f := new(Frame)
	f.Set(message)
	return f
}

func (e *end) sendOn(channel int, message []byte) error { return e.SendOn(channel, frame(message)) }
