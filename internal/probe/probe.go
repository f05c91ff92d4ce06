// Package probe measures the path to a server, or a simulated link, and finds a
// spec that behaves like it. docs/network-tools.md defines the figures.
package probe

import (
	"errors"
	"time"

	"github.com/sametick/sametick/internal/model"
)

// leastGap is the time between pings, unless the link needs longer.
const leastGap = 20 * time.Millisecond

var errSilent = errors.New("no probe was answered")

// path carries probes to a model.Echo and back, in real or virtual time.
type path interface {
	now() time.Duration
	send(packet []byte)
	// wait lets time pass, and gives receive what arrives meanwhile.
	wait(until time.Duration, receive func(packet []byte, at time.Duration)) error
}

// exchange is one probe, and its first reply.
type exchange struct {
	sent, returned time.Duration
	answered       bool
	reply          model.Probe
}

func (x exchange) trip() time.Duration { return max(0, x.returned-x.sent-x.reply.Waited) }

// prober runs experiments on a path.
type prober struct {
	path     path
	overhead int                 // bytes that the wire adds to a packet
	patience time.Duration       // the longest that a reply may take
	progress func(share float64) // of a run of pings; may be nil

	exchanges []exchange // by ID
	newest    int        // how many of them reach to the last that was answered
	buffer    []byte
}

func (p *prober) send(size int, hold bool) {
	p.buffer = model.Probe{ID: uint32(len(p.exchanges)), Size: size, Hold: hold}.Write(p.buffer)
	p.exchanges = append(p.exchanges, exchange{sent: p.path.now()})
	p.path.send(p.buffer)
}

func (p *prober) receive(packet []byte, at time.Duration) {
	if !model.IsProbe(packet) {
		return
	}
	reply := model.ReadProbe(packet)
	if int64(reply.ID) >= int64(len(p.exchanges)) {
		return
	}
	if x := &p.exchanges[reply.ID]; !x.answered {
		x.answered, x.returned, x.reply = true, at, reply
		p.newest = max(p.newest, int(reply.ID)+1)
	}
}

func (p *prober) wait(d time.Duration) error { return p.path.wait(p.path.now()+d, p.receive) }

// drain probes until one is answered, by when all that went before has left the queues.
func (p *prober) drain() error {
	first, deadline := len(p.exchanges), p.path.now()+p.patience
	for gap := 50 * time.Millisecond; p.newest <= first; gap += gap / 8 {
		if p.path.now() > deadline {
			return errSilent
		}
		p.send(model.ProbeSize, false)
		if err := p.wait(gap); err != nil {
			return err
		}
	}
	return nil
}

// ping sends count small probes, gap apart, and waits for the stragglers. It
// returns the exchanges so far even with an error.
func (p *prober) ping(count int, gap, linger time.Duration) ([]exchange, error) {
	first, due := len(p.exchanges), p.path.now()
	for i := range count {
		if p.progress != nil && i%16 == 0 {
			p.progress(float64(i) / float64(count))
		}
		p.send(model.ProbeSize, false)
		due = max(due, p.path.now()-gap) + gap // a stall is not made up for in a burst
		if err := p.path.wait(due, p.receive); err != nil {
			return p.exchanges[first:max(first, p.newest)], err
		}
	}
	err := p.wait(linger)
	return p.exchanges[first:], err
}

// serialisation is how long a small probe takes to leave at a rate, of which 0 is unlimited.
func (p *prober) serialisation(rate int64) time.Duration {
	if rate == 0 {
		return 0
	}
	return time.Duration(int64(model.ProbeSize+p.overhead) * 8 * int64(time.Second) / rate)
}

// gap keeps pings to a third of the link, so that they do not queue.
func (p *prober) gap(b bandwidth) time.Duration {
	return max(leastGap, 3*p.serialisation(b.slower()))
}
