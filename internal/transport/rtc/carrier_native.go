//go:build !js

package rtc

import (
	"net"
	"time"

	"github.com/sametick/sametick/internal/transport/mailbox"
)

// beatInterval paces repeats of a handshake, and signs of life.
const beatInterval = 50 * time.Millisecond

// carrier secures packets on a path, and tells its link of what comes. One
// goroutine calls read, and another the rest.
type carrier interface {
	// start returns once the other methods may be called.
	start(path net.Conn) error
	// read returns why the connection ended.
	read() error
	// write may block.
	write(packet []byte)
	beat()
	// finish says goodbye, after all that was written.
	finish()
}

// carry runs the carrier until the link ends. Only this goroutine waits on a
// path that has backed up, so the tick never does.
func (a *agent) carry(path net.Conn) {
	if err := a.carrier.start(path); err != nil {
		a.link.end(err)
		return
	}
	a.working.Go(func() { a.link.end(a.carrier.read()) })
	beats := time.NewTicker(beatInterval)
	defer beats.Stop()
	var packet []byte
	drain := func(now func() time.Time) {
		for packet = a.queue.Pop(packet[:0], now()); len(packet) > 0; packet = a.queue.Pop(packet[:0], now()) {
			a.carrier.write(packet)
		}
	}
	for {
		select {
		case <-a.flushed:
			drain(time.Now)
		case <-beats.C:
			a.carrier.beat()
		case <-a.link.ctx.Done():
			// Nothing will replace the last packets, so they do not go stale.
			ended := time.Now()
			a.queue.Flush(ended)
			drain(func() time.Time { return ended })
			a.carrier.finish()
			return
		}
	}
}

// Send implements [mailbox.Wire].
func (a *agent) Send(payload []byte) { a.queue.Push(payload) }

// Flush implements [mailbox.Wire].
func (a *agent) Flush() {
	if a.queue.Flush(time.Now()) {
		mailbox.Wake(a.flushed)
	}
}

// Backlog implements [mailbox.Wire].
func (a *agent) Backlog() int { return a.queue.Bytes() }

// connected makes a packet conn of a conn with one remote address.
type connected struct {
	net.Conn
	remote net.Addr
}

func (c connected) ReadFrom(p []byte) (int, net.Addr, error) {
	n, err := c.Read(p)
	return n, c.remote, err
}

// WriteTo loses a datagram that cannot be sent, like any other.
func (c connected) WriteTo(p []byte, _ net.Addr) (int, error) {
	_, _ = c.Write(p)
	return len(p), nil
}
