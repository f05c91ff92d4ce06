// Package web carries packets to and from browsers, as WebTransport datagrams
// or else as WebSocket messages. docs/transport.md describes both.
//
// Native builds have the Gateway. Builds for js/wasm have the Dialer, and link
// neither net/http nor a QUIC or WebSocket library. Package webtest stands in
// for a browser in native tests.
package web

// The names of the two transports.
const (
	WebTransport = "webtransport"
	WebSocket    = "websocket"
)
