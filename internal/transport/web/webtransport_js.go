package web

import (
	"errors"
	"fmt"
	"syscall/js"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/jsapi"
	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/web/internal/datagram"
	"github.com/sametick/sametick/internal/transport/web/internal/offer"
)

const (
	// browserQueue is how many datagrams the browser takes before writes wait.
	browserQueue = 8
	// maxWrites is how many writes may wait. A datagram beyond that is lost.
	maxWrites = 32
	// closeDelay lets the last datagrams out, which closing would discard.
	closeDelay = 200 * time.Millisecond
	// partingDelay does the same for a page that is being left, whose session the browser closes at once.
	partingDelay = 50 * time.Millisecond
)

// browserSession is a mailbox.Wire over the page's WebTransport.
type browserSession struct {
	session, datagrams js.Value
	reader, writer     js.Value
	bytes              js.Value // the Uint8Array constructor
	onRead, onReadEnd  js.Func
	to                 listener
	open, closed       bool

	splitter datagram.Splitter
	joiner   datagram.Joiner
	incoming [datagram.MaxSize + 1]byte
	// sizes are those of the latest writes, by their number.
	sizes           [maxWrites]int
	writes, flushed int
}

func openWebTransport(url string, o offer.Offer, to listener) (*browserSession, error) {
	constructor := js.Global().Get("WebTransport")
	if secure := js.Global().Get("isSecureContext"); secure.Type() == js.TypeBoolean && !secure.Bool() {
		return nil, errors.New("the page is not a secure context; serve it over https or from localhost")
	}
	if constructor.Type() != js.TypeFunction {
		return nil, errors.New("this browser does not have it")
	}
	s := &browserSession{to: to, bytes: js.Global().Get("Uint8Array")}
	if err := jsapi.Try(func() { s.session = constructor.New(url, s.options(o)) }); err != nil {
		return nil, err
	}
	ended := func(err error) {
		if s.open {
			s.end(fmt.Errorf("%w (%w)", transport.ErrClosed, err))
		} else {
			s.end(handshakeFailed(o, err))
		}
	}
	jsapi.Await(s.session.Get("ready"), func(js.Value) {
		if err := jsapi.Try(s.start); err != nil {
			s.end(err)
		}
	}, ended)
	jsapi.Await(s.session.Get("closed"), func(js.Value) { s.end(transport.ErrClosed) }, ended)
	return s, nil
}

// handshakeFailed lists the suspects, since browsers keep the cause from a page.
func handshakeFailed(o offer.Offer, cause error) error {
	certificate := "the server's certificate is trusted and names this host"
	if len(o.Hashes) > 0 {
		certificate = "this browser supports serverCertificateHashes and its clock is right"
	}
	return fmt.Errorf("the handshake failed (%w); check that UDP port %d reaches the server, and that %s; "+
		"the server's log has the cause if it was reached", cause, o.Port, certificate)
}

func (s *browserSession) options(o offer.Offer) js.Value {
	options := jsapi.Object()
	options.Set("requireUnreliable", true)
	options.Set("congestionControl", "low-latency")
	if len(o.Hashes) > 0 {
		hashes := js.Global().Get("Array").New()
		for _, hash := range o.Hashes {
			entry := jsapi.Object()
			entry.Set("algorithm", "sha-256")
			entry.Set("value", s.array(hash[:]))
			hashes.Call("push", entry)
		}
		options.Set("serverCertificateHashes", hashes)
	}
	return options
}

func (s *browserSession) array(data []byte) js.Value {
	array := s.bytes.New(len(data))
	js.CopyBytesToJS(array, data)
	return array
}

// start uses both the older and the newer names in the standard.
func (s *browserSession) start() {
	if s.closed {
		return
	}
	d := s.session.Get("datagrams")
	d.Set("outgoingMaxAge", mailbox.MaxAge.Milliseconds())
	d.Set("outgoingHighWaterMark", browserQueue)
	d.Set("outgoingMaxBufferedDatagrams", browserQueue)
	d.Set("incomingHighWaterMark", mailbox.InboxPackets)
	d.Set("incomingMaxBufferedDatagrams", mailbox.InboxPackets)
	if d.Get("createWritable").Type() == js.TypeFunction {
		s.writer = d.Call("createWritable").Call("getWriter")
	} else {
		s.writer = d.Get("writable").Call("getWriter")
	}
	s.datagrams, s.reader = d, d.Get("readable").Call("getReader")
	s.onRead, s.onReadEnd = jsapi.Callback(s.received), jsapi.Callback(func(js.Value) { s.stopReading() })
	s.read()
}

func (s *browserSession) read() { s.reader.Call("read").Call("then", s.onRead, s.onReadEnd) }

func (s *browserSession) stopReading() {
	s.onRead.Release()
	s.onReadEnd.Release()
}

func (s *browserSession) received(result js.Value) {
	if s.closed || result.Get("done").Truthy() {
		s.stopReading()
		return
	}
	s.read()
	// Only a datagram proves that the path carries them.
	if !s.open {
		s.open = true
		s.Send(nil)
		s.Flush()
		s.to.opened()
	}
	s.to.received(s.joiner.Join(s.incoming[:js.CopyBytesToGo(s.incoming[:], result.Get("value"))]))
}

func (s *browserSession) end(why error) {
	if !s.closed {
		s.Close()
		s.to.ended(why)
	}
}

// Send hands the packet straight to the browser.
func (s *browserSession) Send(payload []byte) {
	if s.closed || s.waiting()+2 > maxWrites {
		return
	}
	limit := datagram.MinSize
	if len(payload) >= limit {
		if size := s.datagrams.Get("maxDatagramSize"); size.Type() == js.TypeNumber {
			limit = max(limit, size.Int())
		}
	}
	s.splitter.Split(payload, limit, s.write)
}

// write makes a new array each time, because a waiting write does not copy it.
func (s *browserSession) write(data []byte) {
	s.writer.Call("write", s.array(data)).Call("catch", jsapi.Ignore)
	s.sizes[s.writes%maxWrites] = len(data)
	s.writes++
}

// waiting counts the writes that the browser has not taken. A stream wants one
// chunk, less those that it holds.
func (s *browserSession) waiting() int {
	if wanted := s.writer.Get("desiredSize"); wanted.Type() == js.TypeNumber {
		return min(max(1-wanted.Int(), 0), maxWrites, s.writes)
	}
	return 0
}

func (s *browserSession) Flush() { s.flushed = s.writes }

func (s *browserSession) Backlog() (bytes int) {
	for i := s.writes - s.waiting(); i < s.flushed; i++ {
		bytes += s.sizes[i%maxWrites]
	}
	return bytes
}

func (s *browserSession) Close() {
	if s.closed {
		return
	}
	s.closed = true
	// Some browsers throw if the session has failed or is still connecting.
	closeNow := func() { _ = jsapi.Try(func() { s.session.Call("close") }) }
	if s.open {
		time.AfterFunc(closeDelay, closeNow)
		holdLeavingPage()
	} else {
		closeNow()
	}
}

// holdLeavingPage keeps a pagehide handler from returning for partingDelay. It spins, as no timer fires after that event.
func holdLeavingPage() {
	if event := js.Global().Get("event"); event.Type() != js.TypeObject || event.Get("type").String() != "pagehide" {
		return
	}
	for start := time.Now(); time.Since(start) < partingDelay; { //nolint:revive // sleeping would return to the browser
	}
}
