//go:build !js

package rtc

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/rtc/rtctest"
)

// theatre is a page in Chromium that runs puppets.
type theatre struct {
	socket  *websocket.Conn
	puppets sync.Map // by account
}

func openTheatre(t *testing.T) *theatre {
	chromium, site, sockets := tooltest.Chromium(t), rtctest.Site(t), make(chan *websocket.Conn, 1)
	site.HandleFunc("/strings", func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			sockets <- socket
		}
	})
	server := httptest.NewServer(site)
	t.Cleanup(server.Close)
	rtctest.Open(t, chromium, server.URL)
	eventually(t, "the page", func() bool { return len(sockets) > 0 })
	th := &theatre{socket: <-sockets}
	go func() {
		for {
			_, report, err := th.socket.Read(t.Context())
			if err != nil {
				return
			}
			fields := strings.Split(string(report), "\t")
			p, _ := th.puppets.Load(fields[0])
			p.(*puppet).hear(fields[1], fields[2:])
		}
	}()
	return th
}

// puppet is a player in the page, and their one endpoint, whose peer is 1.
type puppet struct {
	transport.Endpoint
	theatre *theatre
	board   *switchboard
	account string
	events  chan transport.Event
	paths   chan string
}

func (th *theatre) join(board *switchboard, cfg Config, server Server) *puppet {
	p := &puppet{theatre: th, board: board, account: cfg.Account, events: make(chan transport.Event, 256), paths: make(chan string, 1)}
	th.puppets.Store(p.account, p)
	p.order(append([]string{"join", fmt.Sprint(cfg.RelayOnly), server.Username, server.Credential}, server.URLs...)...)
	board.plug(p.account, func(from, data string) { p.order("signal", from, data) })
	return p
}

func (p *puppet) order(fields ...string) {
	_ = p.theatre.socket.Write(context.Background(), websocket.MessageText, []byte(p.account+"\t"+strings.Join(fields, "\t")))
}

func (p *puppet) hear(word string, args []string) {
	switch word {
	case "signal":
		p.board.post(posted{p.account, args[0], args[1]})
	case "path":
		p.paths <- args[0]
	case "event":
		kind, _ := strconv.Atoi(args[0])
		data, _ := hex.DecodeString(args[1])
		p.events <- transport.Event{Kind: transport.Kind(kind), Peer: 1, Data: data, Err: errors.New(args[2])}
	}
}

func (p *puppet) Poll(time.Duration) (events []transport.Event) {
	for len(p.events) > 0 {
		events = append(events, <-p.events)
	}
	return events
}

func (p *puppet) Path(account string) string {
	p.order("path", account)
	select {
	case path := <-p.paths:
		return path
	case <-time.After(patience):
		return "unknown, as the page has stopped"
	}
}

func (p *puppet) Send(_ transport.Peer, payload []byte) { p.order("send", hex.EncodeToString(payload)) }
func (p *puppet) Flush(time.Duration)                   { p.order("flush") }
func (p *puppet) Close()                                { p.order("close") }

// seat makes a player in the page or out of it, who dials host, or listens if that is empty.
func (th *theatre) seat(t *testing.T, board *switchboard, browser bool, cfg Config, server Server, host string) seat {
	if !browser {
		return board.seat(t, cfg, server, host)
	}
	p := th.join(board, cfg, server)
	if host == "" {
		p.order("listen")
	} else {
		p.order("dial", host)
	}
	return seat{cfg.Account, p, p}
}

func TestBrowsers(t *testing.T) {
	t.Parallel()
	th := openTheatre(t)
	for roles, browser := range map[string]struct{ host, guest bool }{"host": {host: true}, "guest": {guest: true}, "both": {true, true}} {
		for _, path := range []string{Direct, Relay, RelayTCP} {
			t.Run(roles+"/"+path, func(t *testing.T) {
				var board switchboard
				turn := newRelay(t)
				server := map[string]Server{Direct: at(turn.udp), Relay: at(turn.udp), RelayTCP: at(turn.tcp)}[path]
				host := th.seat(t, &board, browser.host, Config{Account: t.Name() + "/host", RelayOnly: path != Direct}, server, "")
				guest := th.seat(t, &board, browser.guest, Config{Account: t.Name() + "/guest"}, server, host.account)
				playToTheLast(t, &board, host, guest, path)
			})
		}
	}

	t.Run("impostor", func(t *testing.T) {
		board := switchboard{meddle: func(p posted) []string {
			s, _ := parseSignal(p.data)
			if s.browser {
				s.fingerprint[0]++
			}
			return []string{s.String()}
		}}
		host := th.seat(t, &board, true, Config{Account: "impostor"}, Server{}, "")
		guest := end{Endpoint: board.seat(t, Config{Account: "guest"}, Server{}, host.account).Endpoint}
		if err := guest.expect(t, transport.Closed).Err; !errors.Is(err, errImpostor) {
			t.Errorf("closed with %v", err)
		}
	})
}

func TestWasmLinksNothingHeavy(t *testing.T) {
	t.Parallel()
	for dependency := range strings.FieldsSeq(rtctest.Go(t, "list", "-deps", ".")) {
		if dependency == "net/http" || dependency == "encoding/json" || strings.Contains(dependency, "pion") || strings.Contains(dependency, "crypto/tls") {
			t.Errorf("the wasm build imports %s", dependency)
		}
	}
}
