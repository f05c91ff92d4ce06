//go:build !js

// Package webtest stands in for a browser, so that native tests can join a
// web.Gateway. It shares its queues, timeouts and errors with the real client.
package webtest

import (
	"context"
	"net"
	"net/http"
	"net/http/httptrace"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/web/internal/stream"
)

// Client is a transport.Link.
type Client struct {
	*mailbox.Client
	done chan struct{}
}

// wire is a connection whose Close also abandons its dial.
type wire struct {
	*stream.Conn
	abandon context.CancelFunc
}

func (w wire) Close() {
	w.abandon()
	w.Conn.Close()
}

// Dial starts to connect to a ws or wss URL. Poll reports the outcome.
func Dial(url string) *Client {
	ctx, abandon := context.WithCancel(context.Background())
	conn := stream.NewConn()
	c := &Client{mailbox.NewClient(&conn.Inbox, wire{conn, abandon}), make(chan struct{})}
	go func() {
		defer close(c.done)
		run(ctx, url, conn)
	}()
	return c
}

func run(ctx context.Context, url string, conn *stream.Conn) {
	var socket net.Conn
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(got httptrace.GotConnInfo) { socket = got.Conn }})
	direct := &http.Transport{}
	defer direct.CloseIdleConnections()
	ws, _, err := websocket.Dial(ctx, url, &websocket.DialOptions{ //nolint:bodyclose // the library owns the body
		HTTPClient:   &http.Client{Transport: direct},
		Subprotocols: stream.Protocols(),
	})
	if err != nil {
		conn.End(stream.Unreachable(url, err))
		return
	}
	if err := stream.Verdict(url, ws.Subprotocol()); err != nil {
		conn.End(err)
		conn.Close()
	} else {
		conn.Open()
	}
	conn.Run(ws, socket, false)
}

// Close ends the connection after what was sent, and waits for its goroutines.
func (c *Client) Close() {
	c.Client.Close()
	<-c.done
}
