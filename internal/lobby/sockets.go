//go:build !js

package lobby

import (
	"context"
	"net/http"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/internal/lobby/api"
)

// talk answers a WebSocket's only message, until ctx says that the client has hung up.
type talk func(ctx context.Context, conn *websocket.Conn, first []byte) error

// socket serves a route that is a WebSocket.
func (l *Lobby) socket(route string, serve talk) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Upgrade") == "" {
			l.answer(w, route, nil, refuse(api.Malformed, "this route is a WebSocket"))
			return
		}
		// The token comes in a message and never in a cookie, so another site's page gains nothing.
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{OriginPatterns: []string{"*"}})
		if err != nil {
			return
		}
		l.running.Go(func() { l.converse(route, conn, serve) }) // which frees the request's memory
	}
}

func (l *Lobby) converse(route string, conn *websocket.Conn, serve talk) {
	defer func() { _ = conn.CloseNow() }()
	l.metrics.watchers.Inc()
	defer l.metrics.watchers.Dec()
	conn.SetReadLimit(api.MaxBody)
	ctx, cancel := context.WithTimeout(l.closing, bodyTime)
	_, first, err := conn.Read(ctx)
	if cancel(); err != nil {
		return
	}
	err = serve(conn.CloseRead(l.closing), conn, first)
	if err != nil && push(l.closing, conn, api.Push{Error: l.public(route, err)}, false) {
		_ = conn.Close(websocket.StatusNormalClosure, "")
	}
}

// push sends a message. Without an answer to a ping, a client that has vanished would keep its ticket.
func push[T any](ctx context.Context, conn *websocket.Conn, message T, ping bool) bool {
	ctx, cancel := context.WithTimeout(ctx, bodyTime)
	defer cancel()
	return conn.Write(ctx, websocket.MessageText, []byte(toJSON(message))) == nil && (!ping || conn.Ping(ctx) == nil)
}
