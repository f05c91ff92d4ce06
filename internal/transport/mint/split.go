package mint

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"sync"
	"time"
)

const (
	tlsHandshakeByte = 0x16
	firstByteTimeout = 10 * time.Second
	maxUnsorted      = 4096 // connections that are silent or not yet accepted
	acceptPause      = 50 * time.Millisecond
)

// Split shares one port between TLS and plain HTTP. A connection that starts
// with a TLS handshake is given to tls, on a goroutine of its own; the others
// come out of the returned listener.
//
// Closing that listener closes l and every connection that it has not handed to
// Accept's caller, and waits for the calls of tls to return.
func Split(l net.Listener, tls func(net.Conn)) net.Listener { return split(l, tls, maxUnsorted) }

type splitter struct {
	inner   net.Listener
	tls     func(net.Conn)
	plain   chan net.Conn
	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup

	mu       sync.Mutex
	limit    int
	unsorted []*newcomer // oldest first
}

// newcomer is a connection that the splitter still answers for.
type newcomer struct {
	conn  net.Conn
	ctx   context.Context
	evict context.CancelFunc
}

func split(l net.Listener, tls func(net.Conn), limit int) *splitter {
	s := &splitter{inner: l, tls: tls, plain: make(chan net.Conn), limit: limit}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.running.Go(s.listen)
	return s
}

func (s *splitter) listen() {
	defer s.stop()
	for s.ctx.Err() == nil {
		conn, err := s.inner.Accept()
		switch {
		case err == nil:
			n := s.enter(conn)
			s.running.Go(func() { s.sort(n) })
		case errors.Is(err, net.ErrClosed):
			return
		default: // such as running out of file descriptors, which passes
			time.Sleep(acceptPause)
		}
	}
}

// enter makes room by evicting the oldest, so silent clients cannot fill the list
// against those that speak.
func (s *splitter) enter(conn net.Conn) *newcomer {
	n := &newcomer{conn: conn}
	n.ctx, n.evict = context.WithCancel(s.ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.unsorted) >= s.limit {
		s.unsorted[0].evict()
		s.unsorted = slices.Delete(s.unsorted, 0, 1)
	}
	s.unsorted = append(s.unsorted, n)
	return n
}

func (s *splitter) leave(n *newcomer) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if i := slices.Index(s.unsorted, n); i >= 0 {
		s.unsorted = slices.Delete(s.unsorted, i, i+1)
	}
}

func (s *splitter) sort(n *newcomer) {
	defer n.evict()
	defer s.leave(n)
	release := context.AfterFunc(n.ctx, func() { _ = n.conn.Close() })
	first, err := firstByte(n.conn)
	if err != nil {
		release()
		_ = n.conn.Close()
		return
	}
	conn := &peekedConn{readerConn{n.conn, io.MultiReader(bytes.NewReader([]byte{first}), n.conn)}}
	if first == tlsHandshakeByte {
		s.leave(n)
		s.tls(conn)
		release()
		return
	}
	if release() {
		select {
		case s.plain <- conn:
		case <-n.ctx.Done():
			_ = conn.Close()
		}
	}
}

func firstByte(conn net.Conn) (byte, error) {
	if err := conn.SetReadDeadline(time.Now().Add(firstByteTimeout)); err != nil {
		return 0, err
	}
	var first [1]byte
	if _, err := io.ReadFull(conn, first[:]); err != nil {
		return 0, err
	}
	return first[0], conn.SetReadDeadline(time.Time{})
}

func (s *splitter) Accept() (net.Conn, error) {
	select {
	case conn := <-s.plain:
		return conn, nil
	case <-s.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (s *splitter) Addr() net.Addr { return s.inner.Addr() }

func (s *splitter) Close() error {
	s.stop()
	err := s.inner.Close()
	s.running.Wait()
	return err
}

// peekedConn gives back the byte that was read to sort it.
type peekedConn struct{ readerConn }

// NetConn exposes the socket for setting options, as a tls.Conn does.
func (c *peekedConn) NetConn() net.Conn { return c.Conn }

// CloseWrite lets net/http finish a response before it hangs up on unread input.
func (c *peekedConn) CloseWrite() error {
	if half, ok := c.Conn.(interface{ CloseWrite() error }); ok {
		return half.CloseWrite()
	}
	return errors.ErrUnsupported
}
