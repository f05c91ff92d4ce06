package rtc

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
)

// link is one attempt, and the connection that results. Its goroutine does the
// signalling, and its agent, which differs by platform, does the rest.
type link struct {
	agent
	x       *Exchange
	account string
	epoch   uint64
	verb    verb      // of this side's signals
	door    *Listener // nil unless it answers a Dial
	attempt uint64    // zero until the offer is heard; written under x.mu

	ctx    context.Context // ends with the link
	cancel context.CancelFunc
	inbox  mailbox.Inbox
	open   atomic.Bool
	route  atomic.Uint32

	heard     chan signal
	described chan description // from the agent, once
	found     chan candidate   // from the agent
}

func newLink(x *Exchange, account string, epoch uint64, v verb, door *Listener) *link {
	l := &link{
		x: x, account: account, epoch: epoch, verb: v, door: door,
		heard: make(chan signal, 16), described: make(chan description, 1), found: make(chan candidate, 64),
	}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.attach(l)
	return l
}

// offers reports whether this side controls ICE, and is the client of netcode
// and the server of DTLS.
func (l *link) offers() bool { return l.verb != verbAnswer }

func (l *link) hear(s signal) {
	select {
	case l.heard <- s:
	default:
	}
}

func (l *link) find(c candidate) {
	select {
	case l.found <- c:
	default:
	}
}

func (l *link) run() {
	n := negotiation{link: l}
	n.run()
	<-l.ctx.Done()
	l.shut()
}

func (l *link) opened() {
	if l.ctx.Err() != nil || l.open.Swap(true) {
		return
	}
	l.inbox.Open()
	if l.door != nil {
		l.door.admit(l)
	}
	l.x.wake()
}

func (l *link) received(packet []byte) {
	l.inbox.Push(packet)
	l.x.wake()
}

// end closes the link. The first reason stands.
func (l *link) end(why error) {
	if !errors.Is(why, transport.ErrClosed) && !errors.Is(why, transport.ErrTimedOut) && !errors.Is(why, transport.ErrFull) {
		why = fmt.Errorf("%w: %w", transport.ErrClosed, why)
	}
	l.inbox.End(why)
	l.cancel()
	l.x.wake()
}

// Close implements [mailbox.Wire], as the agent does the rest of it.
func (l *link) Close() { l.end(transport.ErrClosed) }
