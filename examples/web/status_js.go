package web

import (
	"syscall/js"

	"github.com/sametick/sametick/client"
)

var transportNames = map[string]string{"webtransport": "WebTransport", "websocket": "WebSocket"}

// status names the transport in a corner of the game, or says that the session is resuming.
type status struct {
	element js.Value
	text    string
}

func (s *status) show(stats client.Stats) {
	text := transportNames[stats.Transport]
	resuming := text != "" && !stats.Connected
	if resuming {
		text = "Reconnecting…"
	}
	if text != s.text {
		s.text = text
		setText(s.element, text)
		s.element.Get("classList").Call("toggle", "resuming", resuming)
	}
}
