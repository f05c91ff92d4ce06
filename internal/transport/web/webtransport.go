//go:build !js

package web

import (
	"net/http"

	"github.com/sametick/sametick/internal/transport/web/internal/session"
)

// serveWebTransport returns when the session has ended. A browser hides the
// status of a refusal, so the page learns the verdict from its WebSocket.
func (g *Gateway) serveWebTransport(w http.ResponseWriter, r *http.Request) {
	v := r.Context().Value(visitKey{}).(*visit)
	if v.asked.Swap(true) {
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	if !g.origins.hasPass(r) && !g.origins.Allows(r) {
		g.failures.refusedOrigin(WebTransport, r)
		w.WriteHeader(http.StatusForbidden)
		return
	}
	room := g.find(r)
	if room == nil {
		w.WriteHeader(http.StatusNotFound)
		return
	}
	entered, admitted := room.enter()
	if entered {
		defer room.leave()
	}
	if !admitted {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	opened, err := v.port.server.Upgrade(w, r)
	if err != nil {
		room.freeSlot()
		g.failures.report(WebTransport, r.RemoteAddr, err.Error())
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	v.end()
	conn := session.NewConn(opened, v.conn.Load())
	room.serve(conn, conn.Run)
}
