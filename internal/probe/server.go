//go:build !js

package probe

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mint"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/transport/udp"
)

const (
	// MaxLength is the longest that Server pings, which leaves time for the rest in a model.ProbeLife.
	MaxLength = time.Minute

	// sealing is what netcode adds: a prefix, a sequence number and a tag.
	sealing    = 1 + 2 + 16
	serverPeer = transport.Peer(1)
)

// Server measures the path to the match that an invite names: its bandwidth, and then
// its round trips for length. If it is cut short among those, it reports them with a note.
// progress, if not nil, is as in Options.
func Server(ctx context.Context, invite string, length time.Duration, progress func(share float64)) (Report, error) {
	to, err := transport.ParseInvite(invite)
	if err != nil {
		return Report{}, err
	}
	grant, err := mint.Fetch(ctx, to.Address, to.Match, to.Fingerprint)
	if err != nil {
		return Report{}, err
	}
	socket, err := udp.Open(grant.Server)
	if err != nil {
		return Report{}, err
	}
	defer socket.Close()
	client, err := netcode.NewClient(socket, grant.Token, 0)
	if err != nil {
		return Report{}, err
	}
	c := &connection{stopped: ctx.Err, client: client, epoch: time.Now()}
	defer c.close()
	p := &prober{path: c, overhead: headers + sealing, patience: 8 * time.Second, progress: progress}
	if grant.Server.Addr().Unmap().Is6() {
		p.overhead += 20
	}
	for !c.opened && err == nil {
		err = p.wait(time.Millisecond)
	}
	if err != nil {
		return Report{}, fmt.Errorf("cannot connect to %s: %w", to.Address, err)
	}
	r, err := p.measure(length)
	if errors.Is(err, transport.ErrClosed) {
		err = fmt.Errorf("%w; the match has ended, or has %d probers already, or the server is too old to answer probes", err, model.MaxProbers)
	}
	if err != nil {
		return Report{}, fmt.Errorf("cannot probe %s: %w", to.Address, err)
	}
	return r, nil
}

func (p *prober) measure(length time.Duration) (Report, error) {
	b, err := p.bandwidth(survey{trains: 6, length: 200 * time.Millisecond, ceiling: 200e6})
	if err != nil {
		return Report{}, err
	}
	var longest time.Duration // with the host's wait
	for _, x := range p.exchanges {
		if x.answered && !x.reply.Hold {
			longest = max(longest, x.returned-x.sent)
		}
	}
	gap := p.gap(b)
	pings, err := p.ping(max(1, int(length/gap)), gap, min(2*longest+250*time.Millisecond, p.patience))
	if len(pings) == 0 {
		return Report{}, err
	}
	r := summarise(pings, b)
	p.describe(&r)
	if err != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("the probe was cut short after %d pings: %v", len(pings), err))
	}
	return r, nil
}

// connection is a path over the encrypted transport.
type connection struct {
	stopped func() error
	client  *netcode.Client
	epoch   time.Time
	opened  bool
}

func (c *connection) now() time.Duration { return time.Since(c.epoch) }

// send leaves the flush to wait, so that a train goes out together.
func (c *connection) send(packet []byte) { c.client.Send(serverPeer, packet) }

func (c *connection) wait(until time.Duration, receive func([]byte, time.Duration)) error {
	for c.stopped() == nil {
		c.client.Flush(c.now())
		time.Sleep(min(time.Millisecond, until-c.now()))
		for _, e := range c.client.Poll(c.now()) {
			switch e.Kind {
			case transport.Opened:
				c.opened = true
			case transport.Packet:
				receive(e.Data, e.At)
			case transport.Closed:
				return e.Err
			}
		}
		if c.now() >= until {
			return nil
		}
	}
	return errors.New("it was interrupted")
}

func (c *connection) close() {
	c.client.Disconnect(serverPeer)
	c.client.Flush(c.now())
}
