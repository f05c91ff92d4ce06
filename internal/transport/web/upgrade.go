//go:build !js

package web

import (
	"bufio"
	"errors"
	"io"
	"net"
	"net/http"
	"time"

	"golang.org/x/time/rate"

	"github.com/sametick/sametick/internal/transport/web/internal/stream"
)

// upgrade takes hold of the socket as the WebSocket library hijacks it.
type upgrade struct {
	http.ResponseWriter
	socket net.Conn // beneath any TLS, whose Close can block
}

func (u *upgrade) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffered, err := http.NewResponseController(u.ResponseWriter).Hijack()
	if err != nil {
		return nil, nil, err
	}
	u.socket = innermost(conn)
	if tcp, ok := u.socket.(*net.TCPConn); ok {
		limitUnsent(tcp)
	}
	return &pacedConn{conn, rate.NewLimiter(stream.ReadRate, stream.ReadBurst)}, buffered, nil
}

func innermost(conn net.Conn) net.Conn {
	for {
		wrapper, ok := conn.(interface{ NetConn() net.Conn })
		if !ok {
			return conn
		}
		conn = wrapper.NetConn()
	}
}

// pacedConn limits reads beneath the WebSocket library, where pings and empty
// fragments count too. The rest waits in TCP.
type pacedConn struct {
	net.Conn
	limiter *rate.Limiter
}

func (c *pacedConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p[:min(len(p), stream.ReadBurst)])
	time.Sleep(c.limiter.ReserveN(time.Now(), n).Delay())
	if errors.Is(err, io.EOF) {
		// The library takes io.EOF between two fragments for the end of the
		// message, and would deliver half a packet.
		err = io.ErrUnexpectedEOF
	}
	return n, err
}
