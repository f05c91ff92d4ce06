package web

import (
	"errors"
	"fmt"
	"syscall/js"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/jsapi"
	"github.com/sametick/sametick/internal/transport/web/internal/stream"
)

const readyStateOpen = 1

// browserSocket is a mailbox.Wire over the page's WebSocket.
type browserSocket struct {
	url       string
	ws        js.Value
	listeners map[string]js.Func
	to        listener
	admitted  bool
	unflushed int

	bytes    js.Value // the Uint8Array constructor
	incoming [transport.MaxPayload]byte
	outgoing js.Value
	// views are outgoing's prefixes by length, kept because a new js.Value allocates.
	views [transport.MaxPayload + 1]js.Value
}

func openWebSocket(url string, to listener) (*browserSocket, error) {
	constructor := js.Global().Get("WebSocket")
	if constructor.Type() != js.TypeFunction {
		return nil, stream.Unreachable(url, errors.New("this environment has no WebSocket"))
	}
	s := &browserSocket{url: url, to: to, listeners: map[string]js.Func{}, bytes: js.Global().Get("Uint8Array")}
	protocols := js.Global().Get("Array").New()
	for _, protocol := range stream.Protocols() {
		protocols.Call("push", protocol)
	}
	// A malformed or insecure URL throws.
	if err := jsapi.Try(func() { s.ws = constructor.New(url, protocols) }); err != nil {
		return nil, stream.Unreachable(url, err)
	}
	s.ws.Set("binaryType", "arraybuffer")
	s.outgoing = s.bytes.New(transport.MaxPayload)
	s.listen("open", s.opened)
	s.listen("message", s.received)
	s.listen("error", s.failed)
	s.listen("close", s.failed)
	return s, nil
}

func (s *browserSocket) listen(name string, handle func(event js.Value)) {
	s.listeners[name] = jsapi.Callback(handle)
	s.ws.Call("addEventListener", name, s.listeners[name])
}

func (s *browserSocket) opened(js.Value) {
	if err := stream.Verdict(s.url, s.ws.Get("protocol").String()); err != nil {
		s.end(err)
		return
	}
	s.admitted = true
	s.to.opened()
}

func (s *browserSocket) received(event js.Value) {
	data := event.Get("data")
	if data.Type() != js.TypeObject || data.Get("byteLength").Int() > transport.MaxPayload {
		s.end(stream.ErrBadMessage)
		return
	}
	s.to.received(s.incoming[:js.CopyBytesToGo(s.incoming[:], s.bytes.New(data))])
}

func (s *browserSocket) failed(event js.Value) {
	switch {
	case !s.admitted:
		s.end(stream.Unreachable(s.url, errors.New("the browser's console has the cause")))
	case event.Get("wasClean").Truthy():
		s.end(transport.ErrClosed)
	default:
		s.end(fmt.Errorf("%w (the WebSocket broke off)", transport.ErrClosed))
	}
}

func (s *browserSocket) end(why error) {
	s.Close()
	s.to.ended(why)
}

// Send hands the packet straight to the browser, which copies and queues it.
func (s *browserSocket) Send(payload []byte) {
	if s.ws.Get("readyState").Int() != readyStateOpen || s.buffered()+len(payload) > stream.OutboxBytes {
		return
	}
	view := &s.views[len(payload)]
	if view.IsUndefined() {
		*view = s.outgoing.Call("subarray", 0, len(payload))
	}
	js.CopyBytesToJS(*view, payload)
	s.ws.Call("send", *view)
	s.unflushed += len(payload)
}

func (s *browserSocket) buffered() int { return s.ws.Get("bufferedAmount").Int() }

func (s *browserSocket) Flush() { s.unflushed = 0 }

func (s *browserSocket) Backlog() int { return max(0, s.buffered()-s.unflushed) }

func (s *browserSocket) Close() {
	if len(s.listeners) == 0 {
		return
	}
	for name, listener := range s.listeners {
		s.ws.Call("removeEventListener", name, listener)
		listener.Release()
	}
	clear(s.listeners)
	s.ws.Call("close", 1000)
}
