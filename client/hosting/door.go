package hosting

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model/peer"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/transport"
)

// door puts the simulated link of a host's own player between it and each of its guests.
type door struct {
	peer.Listener
	spec   *netsim.Spec
	lanes  []*lane
	events []transport.Event
	now    time.Duration
}

// lane is one guest's share of a door, as an endpoint of its own.
type lane struct {
	transport.Endpoint // the Listener
	link               *netsim.Conditioner
	peer               transport.Peer
	account            string
	arrived            []transport.Event
	closed             bool
}

func (l *lane) Poll(time.Duration) []transport.Event {
	events := l.arrived
	l.arrived = l.arrived[:0]
	return events
}

func (l *lane) Flush(time.Duration) {}

func (d *door) lane(p transport.Peer) *lane {
	if i := slices.IndexFunc(d.lanes, func(l *lane) bool { return l.peer == p }); i >= 0 {
		return d.lanes[i]
	}
	return nil
}

func (d *door) Poll(now time.Duration) []transport.Event {
	d.now, d.events, d.lanes = now, d.events[:0], slices.DeleteFunc(d.lanes, func(l *lane) bool { return l.closed })
	for _, e := range d.Listener.Poll(now) {
		if e.Kind == transport.Opened {
			l := &lane{Endpoint: d.Listener, peer: e.Peer, account: d.Listener.Account(e.Peer)}
			l.link, d.lanes = netsim.NewConditioner(l, *d.spec, rand.Uint64()), append(d.lanes, l)
		}
		if l := d.lane(e.Peer); l != nil {
			l.arrived = append(l.arrived, e)
		}
	}
	for _, l := range d.lanes {
		events := l.link.Poll(now)
		d.events, l.closed = append(d.events, events...), len(events) > 0 && events[len(events)-1].Kind == transport.Closed
	}
	return d.events
}

// Account outlasts the Listener's own, as the link may report a close much later.
func (d *door) Account(p transport.Peer) string {
	if l := d.lane(p); l != nil {
		return l.account
	}
	return ""
}

func (d *door) Send(p transport.Peer, payload []byte) {
	if l := d.lane(p); l != nil && !l.closed {
		l.link.Send(p, payload)
	}
}

func (d *door) Disconnect(p transport.Peer) {
	if l := d.lane(p); l != nil && !l.closed {
		l.link.Disconnect(p)
		l.closed = true
	}
}

func (d *door) Flush(now time.Duration) {
	for _, l := range d.lanes {
		l.link.Flush(now)
	}
	d.Listener.Flush(now)
}

func (d *door) Close() {
	for _, l := range d.lanes {
		d.Disconnect(l.peer)
	}
	d.Flush(d.now)
	d.Listener.Close()
	d.lanes = nil
}

func (d *door) relink(now time.Duration) {
	for _, l := range d.lanes {
		l.link.Set(now, *d.spec)
	}
}
