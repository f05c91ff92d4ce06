package rtc

import (
	"errors"
	"net/netip"
	"syscall/js"
	"time"

	"github.com/sametick/sametick/internal/transport/jsapi"
	"github.com/sametick/sametick/internal/transport/mailbox"
)

const inBrowser = true

var errNoWebRTC = errors.New("this browser has no WebRTC, or has it turned off")

// agent is a link's RTCPeerConnection. WebAssembly switches goroutines only
// where one blocks, so nothing here needs a lock. The browser runs a
// connection's operations in the order of their calls.
type agent struct {
	link       *link
	connection js.Value
	unlisten   []func()
	routes     map[netip.AddrPort]route // of the candidates of either side
	dataChannel
}

func (a *agent) attach(l *link) { a.link, a.routes = l, map[netip.AddrPort]route{} }

// prepare starts to gather candidates, and describes this side. The offer is nil
// on the side that makes it.
func (a *agent) prepare(servers []Server, relayOnly bool, offer *description) error {
	constructor := js.Global().Get("RTCPeerConnection")
	if constructor.Type() != js.TypeFunction {
		return errNoWebRTC
	}
	return jsapi.Try(func() {
		a.connection = constructor.New(configuration(servers, relayOnly))
		a.openChannel()
		a.listen(a.connection, "icecandidate", a.gathered)
		a.listen(a.connection, "connectionstatechange", func(js.Value) {
			if a.link.open.Load() && a.connection.Get("connectionState").String() == "failed" {
				a.link.end(mailbox.ErrSilent)
			}
		})
		if offer != nil {
			a.setRemote("offer", offer)
		}
		jsapi.Await(a.connection.Call("setLocalDescription"), func(js.Value) {
			if mine, err := parseSDP(a.connection.Get("localDescription").Get("sdp").String()); err != nil {
				a.link.end(err)
			} else {
				a.link.described <- mine
			}
		}, a.link.end)
	})
}

func configuration(servers []Server, relayOnly bool) js.Value {
	list := js.Global().Get("Array").New()
	for _, server := range servers {
		for _, url := range server.URLs {
			entry := jsapi.Object()
			entry.Set("urls", url)
			entry.Set("username", server.Username)
			entry.Set("credential", server.Credential)
			list.Call("push", entry)
		}
	}
	options := jsapi.Object()
	options.Set("iceServers", list)
	if relayOnly {
		options.Set("iceTransportPolicy", "relay")
	}
	return options
}

func (a *agent) listen(target js.Value, event string, handle func(js.Value)) {
	callback := jsapi.Callback(handle)
	target.Call("addEventListener", event, callback)
	a.unlisten = append(a.unlisten, func() {
		target.Call("removeEventListener", event, callback)
		callback.Release()
	})
}

func (a *agent) setRemote(kind string, theirs *description) {
	session := jsapi.Object()
	session.Set("type", kind)
	session.Set("sdp", theirs.sdp(kind == "offer"))
	jsapi.Await(a.connection.Call("setRemoteDescription", session), func(js.Value) {}, a.link.end)
}

func (a *agent) gathered(event js.Value) {
	found := event.Get("candidate")
	if !found.Truthy() {
		return
	}
	if c, ok := parseAttribute(found.Get("candidate").String(), overTCP(found), a.link.x.cfg.Loopback); ok {
		a.routes[c.addr] = c.route
		a.link.find(c)
	}
}

func overTCP(candidate js.Value) bool {
	protocol := candidate.Get("relayProtocol").String()
	return protocol == "tcp" || protocol == "tls"
}

// try starts to check one of the other side's candidates.
func (a *agent) try(c candidate) {
	a.routes[c.addr] = c.route
	entry := jsapi.Object()
	entry.Set("candidate", c.attribute())
	entry.Set("sdpMLineIndex", 0)
	a.connection.Call("addIceCandidate", entry).Call("catch", jsapi.Ignore)
}

// connect starts the checks, and then the handshake.
func (a *agent) connect(theirs description) {
	if a.link.offers() {
		a.setRemote("answer", &theirs)
	}
}

// survey keeps the link's route true, from the browser's statistics, and then calls done.
func (a *agent) survey(done func()) {
	jsapi.Await(a.connection.Call("getStats"), func(report js.Value) {
		all := js.Global().Get("Array").Call("from", report.Call("values"))
		for i := range all.Length() {
			pair := all.Index(i)
			if id := pair.Get("selectedCandidatePairId"); id.Truthy() {
				pair = report.Call("get", id)
			} else if !pair.Get("selected").Truthy() { // Firefox's way
				continue
			}
			if pair.Truthy() {
				a.link.route.Store(uint32(max(a.routeOf(report, pair.Get("localCandidateId")), a.routeOf(report, pair.Get("remoteCandidateId")))))
			}
		}
		done()
	}, func(error) { done() })
}

func (a *agent) routeOf(report, id js.Value) route {
	c := report.Call("get", id)
	if !c.Truthy() {
		return viaHost
	}
	via := routeOf(c.Get("candidateType").String(), overTCP(c))
	if ip, err := netip.ParseAddr(c.Get("address").String()); err == nil && c.Get("port").Truthy() {
		via = max(via, a.routes[netip.AddrPortFrom(ip, uint16(c.Get("port").Int()))])
	}
	return via
}

// shut frees everything. Closing would discard the last packets, so that waits.
func (a *agent) shut() {
	if !a.connection.Truthy() {
		return
	}
	for _, unlisten := range a.unlisten {
		unlisten()
	}
	if a.link.open.Load() {
		for range goodbyes {
			a.send(js.ValueOf(goodbye))
		}
		time.Sleep(closeTimeout)
	}
	a.connection.Call("close")
}
