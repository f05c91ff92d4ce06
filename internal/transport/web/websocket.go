//go:build !js

package web

import (
	"cmp"
	"net/http"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/internal/transport/web/internal/stream"
)

func (g *Gateway) serveWebSocket(w http.ResponseWriter, r *http.Request) {
	if !g.origins.Allows(r) {
		g.failures.refusedOrigin(WebSocket, r)
		http.Error(w, "this origin is not allowed", http.StatusForbidden)
		return
	}
	room := cmp.Or(g.find(r), g.refusals)
	entered, admitted := room.enter()
	if !entered {
		http.Error(w, "the server is not taking connections", http.StatusServiceUnavailable)
		return
	}
	defer room.leave()
	verdict := stream.ProtocolFull
	if admitted {
		verdict = stream.ProtocolAdmitted
	} else if room == g.refusals {
		verdict = stream.ProtocolNoMatch
	}
	upgrade := &upgrade{ResponseWriter: w}
	// The library's own check of the origin would repeat the one above.
	ws, err := websocket.Accept(upgrade, r, &websocket.AcceptOptions{Subprotocols: []string{verdict}, InsecureSkipVerify: true})
	if err != nil { // Accept has answered the request
		g.failures.report(WebSocket, r.RemoteAddr, err.Error())
		if admitted {
			room.freeSlot()
		}
		return
	}

	conn := stream.NewConn()
	run := func() { conn.Run(ws, upgrade.socket, true) }
	if admitted {
		room.serve(conn, run)
	} else {
		conn.Close()
		run()
	}
}
