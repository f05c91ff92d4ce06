//go:build !js

// Package session moves packets over a WebTransport session in native code.
package session

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/quic-go/quic-go"
	"github.com/quic-go/quic-go/http3"
	"github.com/quic-go/webtransport-go"
	"golang.org/x/time/rate"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/web/internal/datagram"
	"github.com/sametick/sametick/internal/transport/web/internal/stream"
)

const (
	// maxHanded is how many unsent bytes QUIC is given. It never drops what it
	// holds, so the rest waits where it can expire.
	maxHanded = 2 * transport.MaxPayload
	// QUIC does not say when it has room, so the writer looks at intervals that
	// double from the first of these to the second.
	shortestLook = 100 * time.Microsecond
	longestLook  = 10 * time.Millisecond
	// greetingInterval paces signs of life until the other side has sent one.
	greetingInterval = 100 * time.Millisecond
	// lastWords is how long the other side gets to read the last datagrams,
	// which it would discard on hearing that the session has closed.
	lastWords = 100 * time.Millisecond
	// datagramCost counts against the read rate besides a datagram's bytes.
	datagramCost = 64
)

// Conn is a [mailbox.Wire] and its inbox. It is safe for concurrent use.
type Conn struct {
	mailbox.Inbox
	session *webtransport.Session
	quic    *quic.Conn
	queue   mailbox.Queue
	ready   chan struct{}
	heard   atomic.Bool
	closing context.Context
	close   context.CancelFunc

	mu sync.Mutex
	// handedUntil is the least count of bytes sent at which QUIC can have sent
	// all that it was handed.
	handedUntil uint64
}

// NewConn takes a session and the connection that carries only it.
func NewConn(session *webtransport.Session, conn *quic.Conn) *Conn {
	c := &Conn{session: session, quic: conn, ready: make(chan struct{}, 1)}
	c.closing, c.close = context.WithCancel(context.Background())
	return c
}

// Send queues a copy of payload.
func (c *Conn) Send(payload []byte) { c.queue.Push(payload) }

// Flush releases what was sent.
func (c *Conn) Flush() {
	if c.queue.Flush(time.Now()) {
		mailbox.Wake(c.ready)
	}
}

// Backlog is how many flushed bytes wait, here or in QUIC.
func (c *Conn) Backlog() int { return c.queue.Bytes() + c.handed(0) }

// handed notes more bytes for QUIC, and returns how many it holds at least.
func (c *Conn) handed(more int) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	sent := c.quic.ConnectionStats().BytesSent
	c.handedUntil = max(c.handedUntil, sent) + uint64(more)
	return int(c.handedUntil - sent)
}

// Close has Run send what is queued, say goodbye and return.
func (c *Conn) Close() {
	c.Flush()
	c.close()
}

// Run serves the session until either side closes it, and leaves no goroutine behind.
func (c *Conn) Run() {
	// Closing the QUIC connection is the one way to interrupt a send.
	hangUp := func() { _ = c.quic.CloseWithError(quic.ApplicationErrorCode(http3.ErrCodeNoError), "") }
	var tasks sync.WaitGroup
	tasks.Go(func() {
		c.End(c.read())
		c.close()
	})
	tasks.Go(func() {
		c.write()
		pause(c.session.Context(), lastWords)
		_ = c.session.CloseWithError(0, "")
		pause(c.quic.Context(), lastWords)
	})
	<-c.closing.Done()
	cutoff := time.AfterFunc(stream.Linger, hangUp)
	tasks.Wait()
	cutoff.Stop()
	hangUp()
}

// pause reports whether it lasted.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}

// read returns why it stopped.
func (c *Conn) read() error {
	var joiner datagram.Joiner
	limiter := rate.NewLimiter(stream.ReadRate, stream.ReadBurst)
	for {
		data, err := c.session.ReceiveDatagram(context.Background())
		if err != nil {
			if _, silent := errors.AsType[*quic.IdleTimeoutError](err); silent {
				return mailbox.ErrSilent
			}
			return fmt.Errorf("%w (%w)", transport.ErrClosed, err)
		}
		c.heard.Store(true)
		if limiter.AllowN(time.Now(), len(data)+datagramCost) {
			c.Push(joiner.Join(data))
		}
	}
}

// Drain is the inbox's, except that silence is for QUIC to judge: a browser
// acknowledges packets even while its page is frozen.
func (c *Conn) Drain(out *mailbox.Batch, peer transport.Peer) (closed bool) {
	c.Push(nil)
	return c.Inbox.Drain(out, peer)
}

func (c *Conn) write() {
	var splitter datagram.Splitter
	send := func(data []byte) {
		c.handed(len(data))
		_ = c.session.SendDatagram(data) // read reports a broken session
	}
	buffer := make([]byte, 0, transport.MaxPayload)
	drain := func() {
		for c.awaitRoom() {
			packet := c.queue.Pop(buffer, time.Now())
			if len(packet) == 0 {
				return
			}
			splitter.Split(packet, datagram.MaxSize, send)
		}
	}
	beat := time.NewTimer(0)
	defer beat.Stop()
	for idle := true; ; {
		select {
		case <-c.ready:
			drain()
			idle = false
		case <-beat.C:
			if idle {
				splitter.Split(nil, datagram.MaxSize, send)
			}
			if idle = true; c.heard.Load() {
				beat.Reset(stream.KeepAliveInterval)
			} else {
				beat.Reset(greetingInterval)
			}
		case <-c.closing.Done():
			drain()
			return
		}
	}
}

// awaitRoom is false if the session ends first.
func (c *Conn) awaitRoom() bool {
	for look := shortestLook; c.handed(0) > maxHanded; look = min(2*look, longestLook) {
		if !pause(c.session.Context(), look) {
			return false
		}
	}
	return true
}
