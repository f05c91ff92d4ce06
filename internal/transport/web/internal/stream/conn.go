//go:build !js

package stream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mailbox"
)

const (
	// KeepAliveInterval paces a server's signs of life, and its requests for them.
	KeepAliveInterval = time.Second
	// Linger is how long a closing connection has to deliver its last packets.
	Linger = 2 * time.Second
)

// Conn moves packets between a WebSocket and its two queues. It is a [mailbox.Wire], and
// is safe for concurrent use.
type Conn struct {
	mailbox.Inbox
	*Outbox
	closing context.Context
	close   context.CancelFunc
}

// NewConn returns a connection that is not running yet.
func NewConn() *Conn {
	c := &Conn{Outbox: newOutbox()}
	c.closing, c.close = context.WithCancel(context.Background())
	return c
}

// Close has Run write what was sent, say goodbye and return.
func (c *Conn) Close() {
	c.Flush()
	c.close()
}

// Run serves ws until either side closes it, and leaves no goroutine behind.
// socket is the connection beneath ws: closing it is the one way to interrupt
// every wait.
//
// A server sends keep-alives. Browsers answer pings even while a page is hidden
// or busy, but never show them to it, so the page gets an empty message too.
func (c *Conn) Run(ws *websocket.Conn, socket net.Conn, keepAlive bool) {
	var tasks, pinger sync.WaitGroup
	tasks.Go(func() {
		c.End(c.read(ws))
		c.close()
	})
	if keepAlive {
		pinger.Go(func() { c.ping(ws) })
	}
	tasks.Go(func() {
		if c.write(ws, keepAlive) == nil {
			_ = ws.Close(websocket.StatusNormalClosure, "")
		}
	})

	<-c.closing.Done()
	cutoff := time.AfterFunc(Linger, func() { _ = socket.Close() })
	tasks.Wait()
	cutoff.Stop()
	_ = socket.Close()
	_ = ws.CloseNow()
	pinger.Wait()
}

// read returns why it stopped.
func (c *Conn) read(ws *websocket.Conn) error {
	buffer := make([]byte, transport.MaxPayload+1)
	for {
		kind, message, err := ws.Reader(context.Background())
		if err != nil {
			return closedBy(err)
		}
		if kind != websocket.MessageBinary {
			return ErrBadMessage
		}
		n := 0
		for err == nil && n < len(buffer) {
			var more int
			more, err = message.Read(buffer[n:])
			n += more
		}
		if n == len(buffer) {
			return ErrBadMessage
		}
		if !errors.Is(err, io.EOF) {
			return closedBy(err)
		}
		c.Push(buffer[:n])
	}
}

func closedBy(cause error) error {
	if _, orderly := errors.AsType[websocket.CloseError](cause); orderly {
		return transport.ErrClosed
	}
	return fmt.Errorf("%w (%w)", transport.ErrClosed, cause)
}

// write leaves it to read to report a broken connection, after the packets that
// came before the break.
func (c *Conn) write(ws *websocket.Conn, keepAlive bool) error {
	send := func(message []byte) error { return ws.Write(context.Background(), websocket.MessageBinary, message) }
	var beats <-chan time.Time
	if keepAlive {
		beats = time.Tick(KeepAliveInterval)
	}
	var err error
	for idle := true; err == nil; {
		select {
		case <-c.ready:
			err, idle = c.drain(send), false
		case <-beats:
			if idle {
				err = send(nil)
			}
			idle = true
		case <-c.closing.Done():
			return c.drain(send)
		}
	}
	return err
}

// ping counts each pong as a sign of life. The wait for one ends only when ws
// closes, because cancelling a write would cut off the last packets.
func (c *Conn) ping(ws *websocket.Conn) {
	beats := time.Tick(KeepAliveInterval)
	for {
		select {
		case <-c.closing.Done():
			return
		case <-beats:
			if c.Backlog() == 0 && ws.Ping(context.Background()) == nil {
				c.Push(nil)
			}
		}
	}
}
