package web

import (
	"slices"
	"strings"
	"syscall/js"
	"time"

	arenascene "github.com/sametick/sametick/internal/display/arena/scene"
)

const ghostsRetry = 2 * time.Second

// ghosts reads the host's positions from a socket of their own, which the simulated link does not touch.
type ghosts struct {
	latest []arenascene.Ghost

	toggle, problem   js.Value
	socket            js.Value // undefined while closed
	onMessage, onDrop js.Func
	nextTry           time.Time
	message           []byte
}

func newGhosts() *ghosts {
	g := &ghosts{toggle: byID("ghosts"), problem: byID("ghosts-problem")}
	g.onMessage = callback(func(event js.Value) {
		data := window.Get("Uint8Array").New(event.Get("data"))
		g.message = slices.Grow(g.message[:0], data.Length())[:data.Length()]
		js.CopyBytesToGo(g.message, data)
		g.latest = arenascene.DecodeGhosts(g.latest[:0], g.message)
	})
	g.onDrop = callback(func(js.Value) {
		g.close()
		g.nextTry = time.Now().Add(ghostsRetry)
		setText(g.problem, "unavailable")
	})
	on(g.toggle, "change", func(js.Value) { g.close() })
	return g
}

// keepOpen connects if the switch is on and there is no socket.
func (g *ghosts) keepOpen(now time.Time) {
	if !g.socket.IsUndefined() || now.Before(g.nextTry) || !g.toggle.Get("checked").Bool() {
		return
	}
	setText(g.problem, "")
	origin := window.Get("location").Get("origin").String()
	g.socket = window.Get("WebSocket").New("ws" + strings.TrimPrefix(origin, "http") + arenascene.GhostsPath)
	g.socket.Set("binaryType", "arraybuffer")
	g.socket.Set("onmessage", g.onMessage)
	g.socket.Set("onclose", g.onDrop)
}

func (g *ghosts) close() {
	if !g.socket.IsUndefined() {
		g.socket.Set("onmessage", js.Null())
		g.socket.Set("onclose", js.Null())
		g.socket.Call("close")
	}
	g.socket, g.latest = js.Undefined(), nil
	setText(g.problem, "")
}
