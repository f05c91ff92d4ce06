package session

import (
	"testing"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
)

// probedHost is a host with no match, and the endpoint that plays its probers.
type probedHost struct {
	host    Host
	events  []transport.Event
	replies []model.Probe
	dropped []transport.Peer
}

func newProbedHost(peers transport.Peer) *probedHost {
	p := &probedHost{}
	p.host.Config.Endpoint = p
	for peer := range peers {
		p.events = append(p.events, transport.Event{Kind: transport.Opened, Peer: peer + 1})
	}
	return p
}

func (p *probedHost) Poll(time.Duration) []transport.Event {
	events := p.events
	p.events = nil
	return events
}

func (p *probedHost) Send(_ transport.Peer, packet []byte) {
	p.replies = append(p.replies, model.ReadProbe(packet))
}
func (p *probedHost) Disconnect(peer transport.Peer) { p.dropped = append(p.dropped, peer) }
func (*probedHost) Backlog(transport.Peer) int       { return 0 }
func (*probedHost) Flush(time.Duration)              {}

func (p *probedHost) arrive(peer transport.Peer, at time.Duration, packet []byte) {
	p.events = append(p.events, transport.Event{Kind: transport.Packet, Peer: peer, At: at, Data: packet})
}

func TestAReplyHasItsProbesSizeAndTellsItsWait(t *testing.T) {
	const ms = time.Millisecond
	p := newProbedHost(1)
	for id := range uint32(model.MaxTrain + 5) {
		p.arrive(1, 3*ms, model.Probe{ID: id, Size: 100 + int(id), Hold: true}.Write(nil))
	}
	p.arrive(1, 3*ms, []byte{model.ControlProbe}) // too short to answer
	if p.host.Receive(16 * ms); len(p.replies) != 0 {
		t.Fatalf("%d replies were not held", len(p.replies))
	}
	p.arrive(1, 20*ms, model.Probe{ID: 99}.Write(nil))
	if p.host.Receive(32 * ms); len(p.replies) != model.MaxTrain+1 || len(p.host.guests) != 0 {
		t.Fatalf("%d replies and %d guests", len(p.replies), len(p.host.guests))
	}
	for i, got := range p.replies {
		want := model.Probe{ID: uint32(i), Size: 100 + i, Hold: true, Count: uint32(i + 1), Arrived: 3 * ms, Waited: 29 * ms}
		if i == model.MaxTrain {
			want = model.Probe{ID: 99, Size: model.ProbeSize, Count: model.MaxTrain + 6, Arrived: 20 * ms, Waited: 12 * ms}
		}
		if got != want {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
}

func TestProbersAreBoundedInNumberRateAndTime(t *testing.T) {
	p, packet := newProbedHost(model.MaxProbers+1), model.Probe{}.Write(nil)
	for peer := range transport.Peer(model.MaxProbers + 1) {
		p.arrive(peer+1, 0, packet)
	}
	if p.host.Receive(0); len(p.replies) != model.MaxProbers || len(p.dropped) != 1 {
		t.Errorf("%d were answered and %d dropped", len(p.replies), len(p.dropped))
	}
	p.replies = nil
	for i := range time.Duration(10_000) {
		p.arrive(1, time.Second+i*time.Second/10_000, packet)
	}
	p.events = append(p.events, transport.Event{Kind: transport.Closed, Peer: 2})
	if p.host.Receive(2 * time.Second); len(p.replies) < 250 || len(p.replies) > 320 || len(p.host.probers) != model.MaxProbers-1 {
		t.Errorf("a second's flood got %d replies, and %d probers are left", len(p.replies), len(p.host.probers))
	}
	if p.host.Receive(model.ProbeLife + 1); len(p.host.probers) != 0 || len(p.dropped) != model.MaxProbers {
		t.Errorf("%d probers outlived their time, and %v were dropped", len(p.host.probers), p.dropped)
	}
}
