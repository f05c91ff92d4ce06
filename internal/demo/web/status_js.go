package web

import (
	"syscall/js"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/display/draw"
)

var (
	transportNames = map[string]string{"webtransport": "WebTransport", "websocket": "WebSocket"}
	pathNames      = map[string]string{"direct": "direct", "relay": "by relay", "relay-tcp": "by relay over TCP", "": "no path yet"}
)

// status names the transport or the hosting player in a corner of the game, or says that the session is resuming.
type status struct {
	element js.Value
	text    string
	// host is the account of the player who hosts.
	host, hostName string
}

func (s *status) show(stats client.Stats) {
	text := transportNames[stats.Transport]
	if stats.Hosting {
		text = "No server: you host"
	} else if stats.Transport == "peer" {
		if stats.Host != s.host || s.hostName == "" {
			s.host, s.hostName = stats.Host, draw.Short(window.Call("nameOf", stats.Host).String())
		}
		text = "No server: " + s.hostName + " hosts, " + pathNames[stats.Path]
	}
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
