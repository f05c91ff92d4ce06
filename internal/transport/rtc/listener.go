package rtc

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
)

// Listener is a host's door in one epoch. Its peers count up from 1.
type Listener struct {
	x       *Exchange
	epoch   uint64
	arrived []*link // opened since the last Poll; under x.mu

	guests []guest // in the order of their peers
	gone   []guest // closed in the last Poll
	last   transport.Peer
	batch  mailbox.Batch
}

type guest struct {
	peer transport.Peer
	*link
}

var _ transport.Endpoint = (*Listener)(nil)

// Listen answers every Dial of an epoch, in place of any earlier Listener.
func (x *Exchange) Listen(epoch uint64) *Listener {
	x.mu.Lock()
	defer x.mu.Unlock()
	d := &Listener{x: x, epoch: epoch}
	x.listeners[epoch] = d
	for account := range x.callers {
		x.takeOffers(account)
	}
	return d
}

func (d *Listener) admit(l *link) {
	d.x.mu.Lock()
	defer d.x.mu.Unlock()
	d.arrived = append(d.arrived, l)
}

// Poll implements [transport.Endpoint]. An attempt that fails is not reported.
func (d *Listener) Poll(now time.Duration) []transport.Event {
	d.x.mu.Lock()
	for _, l := range d.arrived {
		d.last++
		d.guests = append(d.guests, guest{d.last, l})
	}
	d.arrived = nil
	d.x.mu.Unlock()

	d.batch.Start(now)
	d.gone = nil
	d.guests = slices.DeleteFunc(d.guests, func(g guest) bool {
		closed := g.inbox.Drain(&d.batch, g.peer)
		if closed {
			g.Close()
			d.gone = append(d.gone, g)
		}
		return closed
	})
	return d.batch.Events
}

func find(guests []guest, peer transport.Peer) (int, bool) {
	return slices.BinarySearchFunc(guests, peer, func(g guest, peer transport.Peer) int { return int(g.peer - peer) })
}

// Account is who a peer is, up to and including the Poll that reports it Closed.
func (d *Listener) Account(peer transport.Peer) string {
	for _, guests := range [][]guest{d.guests, d.gone} {
		if i, ok := find(guests, peer); ok {
			return guests[i].account
		}
	}
	return ""
}

// Send implements [transport.Endpoint]. It panics if the payload's size is out of range.
func (d *Listener) Send(peer transport.Peer, payload []byte) {
	transport.CheckPayload(payload)
	if i, ok := find(d.guests, peer); ok {
		d.guests[i].Send(payload)
	}
}

// Backlog implements [transport.Endpoint].
func (d *Listener) Backlog(peer transport.Peer) int {
	if i, ok := find(d.guests, peer); ok {
		return d.guests[i].Backlog()
	}
	return 0
}

// Disconnect implements [transport.Endpoint].
func (d *Listener) Disconnect(peer transport.Peer) {
	if i, ok := find(d.guests, peer); ok {
		d.guests[i].Close()
		d.guests = slices.Delete(d.guests, i, i+1)
	}
}

// Flush implements [transport.Endpoint].
func (d *Listener) Flush(time.Duration) {
	for _, g := range d.guests {
		g.Flush()
	}
}

// Close disconnects every peer after what was sent to it, and answers no more.
func (d *Listener) Close() {
	d.x.mu.Lock()
	defer d.x.mu.Unlock()
	if d.x.listeners[d.epoch] == d {
		delete(d.x.listeners, d.epoch)
	}
	for _, l := range d.x.links {
		if l.door == d {
			l.Close()
		}
	}
	d.arrived, d.guests = nil, nil
}
