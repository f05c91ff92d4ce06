package rtc

import (
	"syscall/js"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/jsapi"
)

// maxBuffered is how many bytes wait in the browser, which never drops the stale
// ones. A packet beyond that is lost.
const maxBuffered = 32 << 10

// dataChannel is the half of an agent that moves packets.
type dataChannel struct {
	channel   js.Value
	bytes     js.Value // the Uint8Array constructor
	incoming  [transport.MaxPayload + 1]byte
	unflushed int
	spoke     bool // since the last beat
}

func (a *agent) openChannel() {
	options := jsapi.Object()
	options.Set("negotiated", true)
	options.Set("id", 0)
	options.Set("ordered", false)
	options.Set("maxRetransmits", 0)
	a.channel, a.bytes = a.connection.Call("createDataChannel", "sametick", options), js.Global().Get("Uint8Array")
	a.channel.Set("binaryType", "arraybuffer")
	a.listen(a.channel, "open", func(js.Value) { a.survey(a.start) })
	a.listen(a.channel, "message", a.received)
	a.listen(a.channel, "close", func(js.Value) { a.link.end(transport.ErrClosed) })
}

func (a *agent) start() {
	if !a.link.open.Load() {
		a.link.opened()
		go a.beat()
	}
}

// beat runs on a timer, as a hidden tab draws no frames.
func (a *agent) beat() {
	ticker := time.NewTicker(keepAlive)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-a.link.ctx.Done():
			return
		}
		if !a.spoke {
			a.send(js.ValueOf(stillHere))
		}
		a.spoke = false
		a.survey(func() {})
	}
}

func (a *agent) received(event js.Value) {
	a.start()
	data := event.Get("data")
	if data.Type() == js.TypeString {
		if a.link.inbox.Push(nil); data.String() == goodbye {
			a.link.end(transport.ErrClosed)
		}
	} else if n := js.CopyBytesToGo(a.incoming[:], a.bytes.New(data)); n > transport.MaxPayload {
		a.link.end(errBadMessage)
	} else {
		a.link.received(a.incoming[:n])
	}
}

// send loses a message if the channel has closed, or is full.
func (a *agent) send(message js.Value) {
	_ = jsapi.Try(func() { a.channel.Call("send", message) })
}

func (a *agent) buffered() int { return a.channel.Get("bufferedAmount").Int() }

// Send hands the packet straight to the browser.
func (a *agent) Send(payload []byte) {
	if a.buffered()+len(payload) <= maxBuffered {
		array := a.bytes.New(len(payload))
		js.CopyBytesToJS(array, payload)
		a.send(array)
		a.unflushed, a.spoke = a.unflushed+len(payload), true
	}
}

// Flush implements [mailbox.Wire].
func (a *agent) Flush() { a.unflushed = 0 }

// Backlog implements [mailbox.Wire].
func (a *agent) Backlog() int { return max(0, a.buffered()-a.unflushed) }
