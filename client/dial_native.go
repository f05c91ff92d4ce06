//go:build !js

package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mint"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/transport/udp"
)

// dialer makes a session's connections: a token over TLS, then UDP. All of them
// go to the server and the match that answered first.
type dialer struct {
	dscp uint8

	mu sync.Mutex
	to transport.Invite
}

func newDialer(to transport.Invite, opts Options, _ time.Time, _ chan<- struct{}) *dialer {
	return &dialer{to: to, dscp: opts.DSCP}
}

func (d *dialer) transport() string { return "udp" }

// dial starts an attempt with a token and a socket of its own. It does not block.
func (d *dialer) dial() transport.Link {
	ctx, cancel := context.WithCancel(context.Background())
	l := &nativeLink{dscp: d.dscp, cancel: cancel, fetched: make(chan struct{})}
	go func() {
		defer close(l.fetched)
		l.grant, l.err = d.fetch(ctx)
	}()
	return l
}

func (d *dialer) fetch(ctx context.Context) (mint.Grant, error) {
	if err := udp.CheckDSCP(d.dscp); err != nil {
		return mint.Grant{}, err
	}
	d.mu.Lock()
	to := d.to
	d.mu.Unlock()
	// Players behind one address share its rate limit, so a busy server is asked again.
	for wait := 250 * time.Millisecond; ; wait *= 2 {
		grant, err := mint.Fetch(ctx, to.Address, to.Match, to.Fingerprint)
		if err == nil {
			return grant, d.pin(grant)
		}
		if !errors.Is(err, mint.ErrBusy) || wait > 8*time.Second {
			return grant, err
		}
		select {
		case <-ctx.Done():
			return grant, err
		case <-time.After(wait):
		}
	}
}

// pin notes who answered, and refuses an attempt that raced the first one to somewhere else.
func (d *dialer) pin(grant mint.Grant) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.to.Fingerprint, d.to.Match = cmp.Or(d.to.Fingerprint, grant.Fingerprint), cmp.Or(d.to.Match, grant.Match)
	switch {
	case !strings.EqualFold(d.to.Fingerprint, grant.Fingerprint):
		return fmt.Errorf("%w: another server answered before", transport.ErrFingerprint)
	case d.to.Match != grant.Match:
		return fmt.Errorf("%w: %q has ended", transport.ErrNoMatch, d.to.Match)
	}
	return nil
}

// nativeLink waits for its token, and from then on is a netcode client.
type nativeLink struct {
	dscp    uint8
	cancel  context.CancelFunc
	fetched chan struct{} // closed once grant and err are set
	grant   mint.Grant
	err     error

	over   bool // it failed or was given up, and reports nothing more
	socket *udp.Socket
	client *netcode.Client
}

func (l *nativeLink) Poll(now time.Duration) []transport.Event {
	if l.over {
		return nil
	}
	if l.client == nil {
		select {
		case <-l.fetched:
		default:
			return nil
		}
		if err := l.connect(now); err != nil {
			l.over = true
			return []transport.Event{{Kind: transport.Closed, Peer: 1, At: now, Err: err}}
		}
	}
	return l.client.Poll(now)
}

func (l *nativeLink) connect(now time.Duration) (err error) {
	if l.err != nil {
		return l.err
	}
	if l.socket, err = udp.Open(l.grant.Server); err != nil {
		return err
	}
	if err = l.socket.SetDSCP(l.dscp); err != nil {
		return err
	}
	l.client, err = netcode.NewClient(l.socket, l.grant.Token, now)
	return err
}

func (l *nativeLink) Send(peer transport.Peer, payload []byte) {
	if l.client != nil {
		l.client.Send(peer, payload)
	}
}

func (l *nativeLink) Backlog(transport.Peer) int { return 0 }

func (l *nativeLink) Disconnect(peer transport.Peer) {
	if peer != 1 {
		return
	}
	l.over = true
	l.cancel()
	if l.client != nil {
		l.client.Disconnect(peer)
	}
}

func (l *nativeLink) Flush(now time.Duration) {
	if l.client != nil {
		l.client.Flush(now)
	}
}

func (l *nativeLink) Close() {
	l.over = true
	l.cancel()
	<-l.fetched
	if l.socket != nil {
		_ = l.socket.Close()
	}
}
