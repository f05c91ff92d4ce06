//go:build !js

package proxy

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/netip"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sametick/sametick/internal/netsim"
)

// patience only keeps a broken proxy from hanging a test.
const patience = 20 * time.Second

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func start(t *testing.T, c Config) *Proxy {
	t.Helper()
	c.Listen = cmp.Or(c.Listen, "127.0.0.1:0")
	p, err := Listen(c)
	if err != nil {
		t.Fatal(err)
	}
	done := make(chan struct{})
	go func() {
		p.Serve(t.Context())
		close(done)
	}()
	t.Cleanup(func() { <-done })
	return p
}

type socket struct {
	*net.UDPConn
	t *testing.T
}

func bindAt(t *testing.T, addr string) socket {
	t.Helper()
	conn, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(addr)))
	if err != nil && strings.HasPrefix(addr, "[") {
		t.Skipf("there is no IPv6 loopback: %v", err)
	} else if err != nil {
		t.Fatal(err)
	}
	enlarge(conn)
	t.Cleanup(func() { _ = conn.Close() })
	return socket{conn, t}
}

func bind(t *testing.T) socket { return bindAt(t, "127.0.0.1:0") }

func (s socket) addr() string { return s.LocalAddr().String() }

func (s socket) send(to netip.AddrPort, data []byte) {
	s.t.Helper()
	if _, err := s.WriteToUDPAddrPort(data, to); err != nil {
		s.t.Fatal(err)
	}
}

func (s socket) receive() ([]byte, netip.AddrPort) {
	s.t.Helper()
	data := make([]byte, maxDatagram)
	_ = s.SetReadDeadline(time.Now().Add(patience))
	n, from, err := s.ReadFromUDPAddrPort(data)
	if err != nil {
		s.t.Fatal(err)
	}
	return data[:n], from
}

// echo sends data there and back, and returns where the server saw it come from.
func echo(client, server socket, via netip.AddrPort, data []byte) netip.AddrPort {
	client.t.Helper()
	client.send(via, data)
	there, upstream := server.receive()
	server.send(upstream, there)
	if back, from := client.receive(); !bytes.Equal(back, data) || from != via {
		client.t.Fatalf("%d bytes sent to %v came back as %d from %v", len(data), via, len(back), from)
	}
	return upstream
}

func await(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestDatagramsOfAnySizeCrossBetweenFamilies(t *testing.T) {
	for _, c := range []struct {
		near, far string
		headers   int
	}{{"127.0.0.1:0", "127.0.0.1:0", 28}, {"[::1]:0", "127.0.0.1:0", 48}, {"127.0.0.1:0", "[::1]:0", 28}} {
		t.Run(c.near+" to "+c.far, func(t *testing.T) {
			client, server := bindAt(t, c.near), bindAt(t, c.far)
			p := start(t, Config{Listen: c.near, To: server.addr(), Link: netsim.Spec{Delay: time.Millisecond, Rate: 1e9}})
			var total int64
			for _, size := range []int{0, 1, 1500, 9000, 65_507} {
				echo(client, server, p.Addr(), bytes.Repeat([]byte{byte(size)}, size))
				total += int64(size + c.headers)
			}
			if got, want := p.Stats(), (Stats{Clients: 1, UpBytes: total, DownBytes: total}); got != want {
				t.Errorf("counted %+v, not %+v", got, want)
			}
		})
	}
}

func TestSetLinkReachesOldClientsAndNew(t *testing.T) {
	old, server := bind(t), bind(t)
	p := start(t, Config{To: server.addr(), OnlyUDP: true})
	echo(old, server, p.Addr(), nil)
	const delay = 20 * time.Millisecond
	p.SetLink(netsim.Spec{Delay: delay})
	for _, client := range []socket{old, bind(t)} {
		began := time.Now()
		if echo(client, server, p.Addr(), nil); time.Since(began) < 2*delay {
			t.Errorf("there and back in %v, over %v each way", time.Since(began), delay)
		}
	}
	await(t, "TCP to be refused", func() bool {
		conn, err := net.Dial("tcp", p.Addr().String())
		if err == nil {
			_ = conn.Close()
		}
		return err != nil
	})
}

func TestEachClientKeepsItsOwnSocketUpToTheLimit(t *testing.T) {
	a, b, late, server := bind(t), bind(t), bind(t), bind(t)
	p := start(t, Config{To: strings.Replace(server.addr(), "127.0.0.1", "localhost", 1), MaxClients: 2})
	first, second := echo(a, server, p.Addr(), []byte("a")), echo(b, server, p.Addr(), []byte("b"))
	late.send(p.Addr(), []byte("late"))
	await(t, "the refusal", func() bool { return p.Stats().Refused == 1 })
	if again := echo(a, server, p.Addr(), []byte("again")); first == second || again != first {
		t.Errorf("the server saw a at %v and %v, and b at %v", first, again, second)
	}
}

func TestEachClientMeetsTheLinkThatItsSeedDecides(t *testing.T) {
	spec := netsim.Spec{Delay: 2 * time.Millisecond, Loss: 0.3, Dup: 0.2}
	server := bind(t)
	p, model := start(t, Config{To: server.addr(), Link: spec, Seed: 9}), netsim.NewRelay(spec, 9, maxMemory)
	cross := func(lane *netsim.Lane, from, to socket, via netip.AddrPort) (source netip.AddrPort) {
		var got, want []byte
		for i := range byte(60) {
			from.send(via, []byte{i})
			lane.Send(0, []byte{i})
		}
		lane.Deliver(time.Second, func(data []byte) { want = append(want, data...) })
		for range want {
			var data []byte
			data, source = to.receive()
			got = append(got, data...)
		}
		if !slices.Equal(got, want) || len(slices.Compact(got)) == 60 {
			t.Fatalf("got %v, want %v", got, want)
		}
		return source
	}
	for range 2 {
		client := bind(t)
		up, down := model.Link(0, false)
		cross(down, server, client, cross(up, client, server, p.Addr()))
	}
}

func TestAnIdleClientIsForgottenOnlyOnceItsLinkIsEmpty(t *testing.T) {
	server := bind(t)
	p := start(t, Config{To: server.addr(), MaxClients: 1, Idle: time.Millisecond, Link: netsim.Spec{Delay: 30 * time.Millisecond}})
	for _, text := range []string{"first", "second"} {
		bind(t).send(p.Addr(), []byte(text))
		if data, _ := server.receive(); string(data) != text {
			t.Fatalf("got %q, not %q", data, text)
		}
		await(t, "the client to expire", func() bool { return p.Stats().Clients == 0 })
	}
}

func TestAClientOutlastsARestartOfTheServer(t *testing.T) {
	client, server := bind(t), bind(t)
	p := start(t, Config{To: server.addr()})
	before := echo(client, server, p.Addr(), []byte("before"))
	_ = server.Close()
	client.send(p.Addr(), []byte("lost"))
	await(t, "the warning", func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return p.warnedAt >= 0 || runtime.GOOS == "windows" && p.stats.UpBytes > p.stats.DownBytes
	})
	if after := echo(client, bindAt(t, server.addr()), p.Addr(), []byte("after")); after != before {
		t.Errorf("the client moved from %v to %v", before, after)
	}
}

func TestAWildcardProxyAnswersFromTheAddressDialled(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the system picks the source")
	}
	server := bind(t)
	p := start(t, Config{Listen: ":0", To: server.addr()})
	for _, size := range []int{0, 5} {
		echo(bind(t), server, netip.AddrPortFrom(netip.MustParseAddr("127.0.0.2"), p.Addr().Port()), make([]byte, size))
	}
}

func TestTCPPassesThroughALinkThatLosesEverything(t *testing.T) {
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	p := start(t, Config{To: server.Addr().String(), Link: netsim.Spec{Loss: 1}, MaxClients: 1})
	dial := func() *net.TCPConn {
		conn, err := net.DialTCP("tcp", nil, net.TCPAddrFromAddrPort(p.Addr()))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(patience))
		return conn
	}
	near := dial()
	far, err := server.Accept()
	if err != nil {
		t.Fatal(err)
	}
	if data, err := io.ReadAll(dial()); len(data) > 0 || err != nil {
		t.Errorf("a connection past the limit read %q, %v", data, err)
	}
	_, _ = io.WriteString(near, "question")
	_ = near.CloseWrite()
	question, _ := io.ReadAll(far)
	_, _ = fmt.Fprintf(far, "answer to %s", question)
	_ = far.Close()
	if answer, err := io.ReadAll(near); string(answer) != "answer to question" {
		t.Errorf("got %q, %v", answer, err)
	}
}

func TestItRefusesToForwardToItself(t *testing.T) {
	p, err := Listen(Config{Listen: "127.0.0.1:0", To: "127.0.0.1:1"})
	if err != nil {
		t.Fatal(err)
	}
	ended, end := context.WithCancel(t.Context())
	end()
	p.Serve(ended)
	port := fmt.Sprintf(":%d", p.Addr().Port())
	for _, hosts := range [][2]string{
		{"127.0.0.1", "127.0.0.1"}, {"127.0.0.1", "localhost"}, {"127.0.0.1", ""}, {"127.0.0.1", "0.0.0.0"},
		{"127.0.0.1", "[::ffff:127.0.0.1]"}, {"", "127.0.0.2"}, {"0.0.0.0", "[::1]"},
	} {
		if _, err := Listen(Config{Listen: hosts[0] + port, To: hosts[1] + port}); err == nil || !strings.Contains(err.Error(), "itself") {
			t.Errorf("%q to %q gave %v", hosts[0], hosts[1], err)
		}
	}
}
