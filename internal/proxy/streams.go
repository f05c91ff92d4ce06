package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"sync"
	"time"
)

const (
	dialTimeout = 10 * time.Second
	acceptPause = 50 * time.Millisecond
)

func (p *Proxy) acceptStreams(ctx context.Context) {
	seats := make(chan struct{}, p.config.MaxClients)
	for {
		near, err := p.tcp.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			p.warnOfStream(err)
			time.Sleep(acceptPause)
			continue
		}
		select {
		case seats <- struct{}{}:
			p.running.Go(func() {
				p.passStream(ctx, near)
				<-seats
			})
		default:
			p.warnOfStream(fmt.Errorf("there are %d already", cap(seats)))
			_ = near.Close()
		}
	}
}

func (p *Proxy) warnOfStream(cause error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.warn("dropped a TCP connection", cause)
}

func (p *Proxy) passStream(ctx context.Context, near *net.TCPConn) {
	defer near.Close()
	dialer := net.Dialer{Timeout: dialTimeout}
	far, err := dialer.DialTCP(ctx, "tcp", netip.AddrPort{}, p.to)
	if err != nil {
		if ctx.Err() == nil {
			p.warnOfStream(err)
		}
		return
	}
	defer far.Close()
	abort := func() {
		_ = near.Close()
		_ = far.Close()
	}
	defer context.AfterFunc(ctx, abort)()

	// One side may finish sending and still wait for the other's answer.
	pass := func(to, from *net.TCPConn) {
		if _, err := io.Copy(to, from); err != nil {
			abort()
		}
		_ = to.CloseWrite()
	}
	var both sync.WaitGroup
	both.Go(func() { pass(far, near) })
	pass(near, far)
	both.Wait()
}
