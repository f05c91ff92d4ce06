package web

import (
	"errors"
	"fmt"
	"net/url"
	"syscall/js"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/jsapi"
	"github.com/sametick/sametick/internal/transport/mailbox"
	"github.com/sametick/sametick/internal/transport/web/internal/offer"
)

const (
	// offerPatience is how long the WebSocket waits for the offer.
	offerPatience = 2 * time.Second
	// headStart is how long it then waits for WebTransport, besides twice what
	// the offer took, which stands for the handshake's round trips.
	headStart = time.Second
)

// Dialer connects a page to one match, as often as it takes. WebAssembly
// switches goroutines only where one blocks, so nothing here needs a lock.
type Dialer struct {
	// Address is the host and TCP port of a Gateway, and Path is where it is served.
	Address, Path string
	// Secure asks for https and wss, which an https page uses in any case.
	Secure bool
	// Match is replaced by the name that the server resolves it to.
	Match          string
	NoWebTransport bool
	// Wake gets a value, if it has room, whenever something arrives.
	Wake chan<- struct{}

	resolved  bool
	transport string
}

// Transport names what carries the newest link that opened.
func (d *Dialer) Transport() string { return d.transport }

// Dial starts to connect. Poll reports the outcome, and only makes progress if
// the caller yields to the browser's event loop.
func (d *Dialer) Dial() transport.Link {
	r := &race{dialer: d, started: time.Now(), whyNot: errors.New("the server's offer did not come in time")}
	r.timer = time.AfterFunc(offerPatience, r.startWebSocket)
	if d.resolved && d.NoWebTransport {
		r.startWebSocket()
	} else {
		r.fetchOffer()
	}
	return mailbox.NewClient(&r.inbox, r)
}

// url takes the scheme in its insecure form.
func (d *Dialer) url(scheme, suffix string) string {
	if page := js.Global().Get("location"); d.Secure || page.Truthy() && page.Get("protocol").String() == "https:" {
		scheme += "s"
	}
	return scheme + "://" + d.Address + d.Path + suffix + "?" + offer.MatchKey + "=" + url.QueryEscape(d.Match)
}

// listener hears from a connection until that ends or is closed.
type listener struct {
	opened   func()
	received func(packet []byte) // an empty one is a sign of life
	ended    func(why error)
}

// race is one dial. WebTransport starts first, and the first to open is kept.
// As a mailbox.Wire it is the winner.
type race struct {
	mailbox.Wire
	dialer  *Dialer
	inbox   mailbox.Inbox
	started time.Time
	timer   *time.Timer
	abort   js.Value // the offer's AbortController

	session *browserSession
	socket  *browserSocket
	whyNot  error // WebTransport has not opened
	closed  bool
}

func (r *race) fetchOffer() {
	failed := func(err error) { r.fallBack(fmt.Errorf("cannot fetch the server's offer: %w", err)) }
	err := jsapi.Try(func() {
		r.abort = js.Global().Get("AbortController").New()
		options := jsapi.Object()
		options.Set("method", "POST")
		options.Set("signal", r.abort.Get("signal"))
		jsapi.Await(js.Global().Call("fetch", r.dialer.url("http", offer.Path), options), func(response js.Value) {
			jsapi.Await(response.Call("text"), func(text js.Value) {
				if o, err := offer.Parse(text.String()); err != nil {
					failed(fmt.Errorf("HTTP %d: %w", response.Get("status").Int(), err))
				} else {
					r.takeOffer(o)
				}
			}, failed)
		}, failed)
	})
	if err != nil {
		failed(err)
	}
}

func (r *race) takeOffer(o offer.Offer) {
	d := r.dialer
	if o.Err() == nil && !d.resolved {
		d.Match, d.resolved = o.Match, true
	}
	switch {
	case r.closed || r.Wire != nil:
	case o.Err() != nil:
		r.end(o.Err())
	case d.NoWebTransport:
		r.startWebSocket()
	case o.Port == 0:
		r.fallBack(errors.New("the server does not offer it"))
	default:
		r.startWebTransport(o)
	}
}

func (r *race) startWebTransport(o offer.Offer) {
	host, _, _ := transport.SplitAddress(r.dialer.Address) // the offer came from there
	var err error
	r.session, err = openWebTransport(o.URL(host, r.dialer.Path), o, listener{
		opened:   func() { r.win(r.session, WebTransport) },
		received: r.received,
		ended: func(why error) {
			if r.Wire == nil {
				r.fallBack(why)
			} else {
				r.end(why)
			}
		},
	})
	if err != nil {
		r.fallBack(err)
		return
	}
	r.whyNot = fmt.Errorf("no answer from UDP port %d; a firewall may block it", o.Port)
	r.timer.Reset(headStart + 2*min(time.Since(r.started), offerPatience))
}

func (r *race) fallBack(why error) {
	r.whyNot = why
	r.startWebSocket()
}

func (r *race) startWebSocket() {
	if r.closed || r.Wire != nil || r.socket != nil {
		return
	}
	var err error
	r.socket, err = openWebSocket(r.dialer.url("ws", ""), listener{
		opened: func() { r.win(r.socket, WebSocket) }, received: r.received, ended: r.end,
	})
	if err != nil {
		r.end(err)
	}
}

func (r *race) win(winner mailbox.Wire, name string) {
	r.timer.Stop()
	r.Wire, r.dialer.transport = winner, name
	if name == WebTransport && r.socket != nil {
		r.socket.Close()
	}
	if name == WebSocket && r.session != nil {
		r.session.Close()
	}
	if name == WebSocket && !r.dialer.NoWebTransport {
		js.Global().Get("console").Call("warn", "sametick: using WebSocket instead of WebTransport: "+r.whyNot.Error())
	}
	r.inbox.Open()
	r.wake()
}

func (r *race) received(packet []byte) {
	r.inbox.Push(packet)
	r.wake()
}

func (r *race) end(why error) {
	if r.Wire == nil && r.session != nil && errors.Is(why, transport.ErrClosed) {
		why = fmt.Errorf("%w; WebTransport failed too: %w", why, r.whyNot)
	}
	r.inbox.End(why)
	r.Close()
	r.wake()
}

func (r *race) wake() { mailbox.Wake(r.dialer.Wake) }

func (r *race) Close() {
	r.closed = true
	r.timer.Stop()
	if r.abort.Truthy() {
		r.abort.Call("abort")
	}
	if r.session != nil {
		r.session.Close()
	}
	if r.socket != nil {
		r.socket.Close()
	}
}
