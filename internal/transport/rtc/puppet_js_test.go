package rtc

import (
	"encoding/hex"
	"fmt"
	"strings"
	"syscall/js"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/jsapi"
)

// TestPuppetsInABrowser runs players for the tests in chromium_test.go. Orders and
// reports are an account, a word and its arguments, with tabs between.
func TestPuppetsInABrowser(t *testing.T) {
	location := js.Global().Get("location")
	if !location.Truthy() {
		t.Skip("TestBrowsers runs this")
	}
	socket := js.Global().Get("WebSocket").New("ws://" + location.Get("host").String() + "/strings")
	report := func(fields ...string) { socket.Call("send", strings.Join(fields, "\t")) }
	orders, wake, started := make(chan string, 1024), make(chan struct{}, 1), time.Now()
	socket.Set("onmessage", jsapi.Callback(func(e js.Value) { orders <- e.Get("data").String() }))
	exchanges, endpoints := map[string]*Exchange{}, map[string]transport.Endpoint{}
	for {
		select {
		case <-wake:
			for account, endpoint := range endpoints {
				for _, e := range endpoint.Poll(time.Since(started)) {
					report(account, "event", fmt.Sprint(e.Kind), hex.EncodeToString(e.Data), fmt.Sprint(e.Err))
				}
			}
		case order := <-orders:
			fields := strings.Split(order, "\t")
			account, args := fields[0], fields[2:]
			switch x := exchanges[account]; fields[1] {
			case "join":
				exchanges[account] = New(Config{
					Account: account, RelayOnly: args[0] == "true", Loopback: true, Wake: wake,
					Servers: func() []Server { return []Server{{URLs: args[3:], Username: args[1], Credential: args[2]}} },
					Signal:  func(to, data string) { report(account, "signal", to, data) },
				})
			case "signal":
				x.Signalled(args[0], args[1])
			case "listen":
				endpoints[account] = x.Listen(1)
			case "dial":
				endpoints[account] = x.Dial(args[0], 1)
			case "path":
				report(account, "path", x.Path(args[0]))
			case "send":
				payload, _ := hex.DecodeString(args[0])
				endpoints[account].Send(1, payload)
			case "flush":
				endpoints[account].Flush(time.Since(started))
			case "close":
				x.Close()
			}
		}
	}
}
