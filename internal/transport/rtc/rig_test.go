//go:build !js

package rtc

import (
	"bytes"
	"net"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/pion/turn/v5"
	"go.uber.org/goleak"

	"github.com/sametick/sametick/internal/transport"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// patience is how long any one thing may take on a busy machine.
const patience = 30 * time.Second

var started = time.Now()

// switchboard stands for the lobby.
type switchboard struct {
	mu      sync.Mutex
	players map[string]func(from, data string)
	log     []posted
	// meddle returns what to deliver in place of a signal.
	meddle func(posted) []string
}

type posted struct{ from, to, data string }

func (b *switchboard) plug(account string, deliver func(from, data string)) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.players == nil {
		b.players = map[string]func(from, data string){}
	}
	b.players[account] = deliver
}

func (b *switchboard) post(p posted) {
	b.mu.Lock()
	b.log = append(b.log, p)
	deliver, copies := b.players[p.to], []string{p.data}
	if b.meddle != nil {
		copies = b.meddle(p)
	}
	b.mu.Unlock()
	for _, data := range copies {
		if deliver != nil {
			deliver(p.from, data)
		}
	}
}

// sent returns the signals that an account has sent.
func (b *switchboard) sent(t *testing.T, from string) (signals []signal) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, p := range b.log {
		s, ok := parseSignal(p.data)
		if !ok {
			t.Errorf("%s sent the malformed %q", p.from, p.data)
		}
		if p.from == from {
			signals = append(signals, s)
		}
	}
	return signals
}

func (b *switchboard) join(t testing.TB, cfg Config, servers ...Server) *Exchange {
	cfg.Loopback = true
	cfg.Servers = func() []Server { return servers }
	cfg.Signal = func(to, data string) { b.post(posted{cfg.Account, to, data}) }
	x := New(cfg)
	b.plug(cfg.Account, x.Signalled)
	t.Cleanup(x.Close)
	return x
}

// end is an endpoint, and the events that it has reported but no test has taken.
type end struct {
	transport.Endpoint
	events []transport.Event
}

func (e *end) next(t testing.TB) (event transport.Event) {
	t.Helper()
	eventually(t, "an event", func() bool {
		for _, event := range e.Poll(time.Since(started)) {
			event.Data = bytes.Clone(event.Data)
			e.events = append(e.events, event)
		}
		return len(e.events) > 0
	})
	event, e.events = e.events[0], e.events[1:]
	return event
}

func (e *end) expect(t testing.TB, kind transport.Kind) transport.Event {
	t.Helper()
	event := e.next(t)
	if event.Kind != kind {
		t.Fatalf("got %+v, want kind %d", event, kind)
	}
	return event
}

func (e *end) say(peer transport.Peer, payload []byte) {
	e.Send(peer, payload)
	e.Flush(time.Since(started))
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("timed out waiting for %s", what)
		}
	}
}

// converse waits for two ends to open, and passes the least and the greatest packet each way.
func converse(t testing.TB, one, other transport.Endpoint) (a, b *end) {
	t.Helper()
	a, b = &end{Endpoint: one}, &end{Endpoint: other}
	ends := []*end{a, b}
	peers := []transport.Peer{a.expect(t, transport.Opened).Peer, b.expect(t, transport.Opened).Peer}
	for _, size := range []int{1, transport.MaxPayload} {
		for i := range ends {
			payload := slices.Repeat([]byte{byte(i)}, size)
			ends[i].say(peers[i], payload)
			if got := ends[1-i].expect(t, transport.Packet); !bytes.Equal(got.Data, payload) || got.Peer != peers[1-i] {
				t.Fatalf("sent %d bytes, and got %+v", size, got)
			}
		}
	}
	return a, b
}

// relay is a TURN server on loopback.
type relay struct {
	*turn.Server
	udp, tcp string
}

func newRelay(t testing.TB) *relay {
	socket := listenUDP(t)
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	addresses := &turn.RelayAddressGeneratorStatic{RelayAddress: net.IPv4(127, 0, 0, 1), Address: "127.0.0.1"}
	server, err := turn.NewServer(turn.ServerConfig{
		Realm: "test", LoggerFactory: silent,
		AuthHandler: func(a *turn.RequestAttributes) (string, []byte, bool) {
			return a.Username, turn.GenerateAuthKey(a.Username, a.Realm, "secret"), true
		},
		PacketConnConfigs: []turn.PacketConnConfig{{PacketConn: socket, RelayAddressGenerator: addresses}},
		ListenerConfigs:   []turn.ListenerConfig{{Listener: listener, RelayAddressGenerator: addresses}},
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { server.Close() })
	return &relay{server, "turn:" + socket.LocalAddr().String(), "turn:" + listener.Addr().String() + "?transport=tcp"}
}

func at(urls ...string) Server { return Server{URLs: urls, Username: "player", Credential: "secret"} }

func listenUDP(t testing.TB) *net.UDPConn {
	socket, err := net.ListenUDP("udp4", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { socket.Close() })
	return socket
}
