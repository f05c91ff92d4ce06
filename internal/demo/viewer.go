//go:build !js

package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"regexp"
	"sync"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/sametick/sametick/internal/demo/web/panel"
	"github.com/sametick/sametick/internal/netsim"
	"github.com/sametick/sametick/internal/proxy"
)

const (
	scorePeriod = 250 * time.Millisecond
	// farewell is how long a proxy outlasts its page, whose goodbye may still be on the link.
	farewell = time.Second
	// maxPaths bounds the addresses that one browser tries.
	maxPaths = 32
)

// candidate matches an address in the gateway's answer, up to its port, and then the port.
var candidate = regexp.MustCompile(`(a=candidate:\S+ \d+ udp \d+ \S+ )(\d+)`)

// viewer is one page's stream. Its UDP passes through a proxy of its own, whose link the page's sliders set.
type viewer struct {
	id      string
	account string // its audience guards this

	mu      sync.Mutex
	proxy   *proxy.Proxy // nil until the gateway has answered
	stop    context.CancelFunc
	closed  bool
	serving sync.WaitGroup
}

// divert starts the proxy on host, and returns the gateway's answer with the proxy's port in place of its own.
func (v *viewer) divert(answer []byte, host string) (_ []byte, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	found := candidate.FindSubmatch(answer)
	switch {
	case v.closed || v.proxy != nil:
		return nil, errors.New("this viewer has had its stream; join again")
	case found == nil:
		return nil, errors.New("the gateway has no address to offer")
	}
	v.proxy, err = proxy.Listen(proxy.Config{
		Listen: net.JoinHostPort(host, "0"), To: net.JoinHostPort(host, string(found[2])), MaxClients: maxPaths, OnlyUDP: true,
	})
	if err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, v.stop = context.WithCancel(context.Background())
	v.serving.Go(func() { v.proxy.Serve(ctx) })
	return candidate.ReplaceAll(answer, fmt.Appendf(nil, "${1}%d", v.proxy.Addr().Port())), nil
}

// obey sets the link as the page says, until it leaves or says something else. The page
// sends numbers, since a spec may name files.
func (v *viewer) obey(ctx context.Context, conn *websocket.Conn) {
	for {
		var link panel.Link
		if wsjson.Read(ctx, conn, &link) != nil {
			return
		}
		spec, err := netsim.Parse(link.Spec())
		if err != nil {
			_ = conn.Close(websocket.StatusPolicyViolation, "that link is out of range")
			return
		}
		v.setLink(spec)
	}
}

// setLink reports whether there is a proxy to set it on.
func (v *viewer) setLink(spec netsim.Spec) bool {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.proxy != nil {
		v.proxy.SetLink(spec)
	}
	return v.proxy != nil
}

// inform sends the scoreboard until that fails, or ctx ends.
func (v *viewer) inform(ctx context.Context, conn *websocket.Conn, a *audience) {
	for err := error(nil); err == nil; {
		writing, cancel := context.WithTimeout(ctx, writeTimeout)
		err = wsjson.Write(writing, conn, a.scoreboard(v))
		cancel()
		select {
		case <-ctx.Done():
			return
		case <-time.After(scorePeriod):
		}
	}
}

// close stops the proxy after the farewell, or as soon as ctx ends.
func (v *viewer) close(ctx context.Context) {
	if v.setLink(netsim.Spec{}) {
		select {
		case <-ctx.Done():
		case <-time.After(farewell):
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.closed = true; v.proxy != nil {
		v.stop()
		v.serving.Wait()
	}
}
