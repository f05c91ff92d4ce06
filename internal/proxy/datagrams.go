package proxy

import (
	"bytes"
	"container/heap"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"time"

	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/transport"
)

const (
	maxDatagram  = 1 << 16
	controlSpace = 128
)

// client is one address that has sent to the proxy. Proxy.mu guards it.
type client struct {
	addr     netip.AddrPort
	source   []byte // the control message that answers from the address it dialled, if needed
	upstream *net.UDPConn
	up, down *netsim.Lane
	activeAt time.Duration
	due      time.Duration
	index    int // in the schedule; negative once forgotten
}

func (p *Proxy) readClients() {
	data, control := make([]byte, maxDatagram), make([]byte, controlSpace)
	for {
		n, controlSize, _, from, err := p.udp.ReadMsgUDPAddrPort(data, control)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(errorPause)
			continue
		}
		now := p.now()
		p.mu.Lock()
		if c := p.clientAt(now, from, control[:controlSize]); c != nil {
			p.stats.UpBytes += int64(c.up.Send(now, data[:n]))
			p.heard(now, c)
		}
		p.mu.Unlock()
	}
}

// clientAt finds or admits a client, and returns nil if it cannot.
func (p *Proxy) clientAt(now time.Duration, addr netip.AddrPort, control []byte) *client {
	if c := p.clients[addr]; c != nil || p.stopped {
		return c
	}
	upstream, err := p.openUpstream()
	if err != nil {
		p.stats.Refused++
		p.warn("dropped a new client's datagram", err)
		return nil
	}
	c := &client{addr: addr, source: bytes.Clone(control), upstream: upstream}
	c.up, c.down = p.relay.Link(now, addr.Addr().Unmap().Is6())
	p.clients[addr] = c
	heap.Push(&p.schedule, c)
	p.running.Go(func() { p.readServer(c) })
	return c
}

func (p *Proxy) openUpstream() (*net.UDPConn, error) {
	if len(p.clients) >= p.config.MaxClients {
		return nil, fmt.Errorf("there are %d clients already", len(p.clients))
	}
	upstream, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(p.to))
	if err != nil {
		return nil, err
	}
	// The system may hand out the port of a server that is not running yet.
	if transport.Unmap(upstream.LocalAddr().(*net.UDPAddr).AddrPort()) == p.to {
		_ = upstream.Close()
		return nil, fmt.Errorf("nothing is listening on %v", p.to)
	}
	enlarge(upstream)
	return upstream, nil
}

func (p *Proxy) readServer(c *client) {
	data := make([]byte, maxDatagram)
	for {
		n, err := c.upstream.Read(data)
		if errors.Is(err, net.ErrClosed) {
			return
		}
		now := p.now()
		p.mu.Lock()
		switch {
		case err != nil: // the server may yet start, or come back
			p.warn("the server did not take a datagram", err)
		case c.index >= 0:
			p.stats.DownBytes += int64(c.down.Send(now, data[:n]))
			p.heard(now, c)
		}
		p.mu.Unlock()
		if err != nil {
			time.Sleep(errorPause)
		}
	}
}

func (p *Proxy) heard(now time.Duration, c *client) {
	c.activeAt = now
	p.advance(now, c)
	p.setAlarm()
}

// advance sends what has crossed the client's link, and schedules its next turn.
// A datagram that a socket refuses is lost like any other.
func (p *Proxy) advance(now time.Duration, c *client) {
	c.due = min(
		c.up.Deliver(now, func(data []byte) {
			c.activeAt = now
			_, _ = c.upstream.Write(data)
		}),
		c.down.Deliver(now, func(data []byte) {
			c.activeAt = now
			p.answer(c, data)
		}),
	)
	if c.due == netsim.Never {
		c.due = c.activeAt + p.config.Idle
	}
	if c.due <= now {
		p.forget(c)
		return
	}
	heap.Fix(&p.schedule, c.index)
}

func (p *Proxy) answer(c *client, data []byte) {
	if len(c.source) > 0 {
		if _, _, err := p.udp.WriteMsgUDPAddrPort(data, c.source, c.addr); err == nil {
			return
		}
		// The address that it dialled may be a broadcast address, or gone.
	}
	_, _ = p.udp.WriteToUDPAddrPort(data, c.addr)
}

func (p *Proxy) forget(c *client) {
	heap.Remove(&p.schedule, c.index)
	delete(p.clients, c.addr)
	_ = c.upstream.Close()
}
