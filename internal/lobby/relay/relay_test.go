//go:build !js

package relay

import (
	"net"
	"net/netip"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/logging"
	"github.com/pion/turn/v5"
	"github.com/prometheus/client_golang/prometheus"
)

func TestGuardAdmitsOnlyTheInternet(t *testing.T) {
	g := guard{allowed: prefixes("10.9.0.0/16"), own: []netip.Addr{netip.MustParseAddr("203.0.113.7")}}
	for admitted, texts := range map[bool]string{
		true: "203.0.113.8 100.128.0.1 172.32.0.1 2001:db8::1 ::ffff:198.51.100.1 64:ff9b::c633:6401 2002:c633:6401::1 10.9.1.1 ::ffff:10.9.1.1",
		false: `0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.2 169.254.1.1 172.31.0.1 192.0.0.8 192.168.1.1 198.19.0.1 224.0.0.1 255.255.255.255
			:: ::1 ::10.0.0.1 fe80::1 fe80::1%eth0 fec0::1 fd00::1 ff02::1 2001::1 ::ffff:127.0.0.1 ::ffff:0:10.0.0.1 64:ff9b::a00:1 64:ff9b:1::1 2002:c0a8:101::1
			203.0.113.7 ::ffff:203.0.113.7 64:ff9b::cb00:7107`,
	} {
		for text := range strings.FieldsSeq(texts) {
			if g.admits(netip.MustParseAddr(text)) != admitted {
				t.Errorf("admitting %s should be %t", text, admitted)
			}
		}
	}
	if g.admits(netip.Addr{}) {
		t.Error("no address at all was admitted")
	}
}

// rig is a Server on loopback, whose clock stands still.
type rig struct {
	*testing.T
	*Server
	clock    atomic.Int64
	registry *prometheus.Registry
}

func start(t *testing.T, cfg Config) *rig {
	r := &rig{T: t, registry: prometheus.NewRegistry()}
	r.clock.Store(1_800_000_000)
	cfg.Addr, cfg.Metrics, cfg.Now = "127.0.0.1:0", r.registry, func() time.Time { return time.Unix(r.clock.Load(), 0) }
	var err error
	r.Server, err = Listen(cfg)
	r.must(err)
	t.Cleanup(r.Close)
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) socket() net.PacketConn {
	conn, err := net.ListenPacket("udp4", "127.0.0.1:0")
	r.must(err)
	r.Cleanup(func() { _ = conn.Close() })
	return conn
}

func (r *rig) client(network, secret, account string) *turn.Client {
	conn := r.socket()
	if network == "tcp" {
		stream, err := net.Dial("tcp", r.bound.String())
		r.must(err)
		r.Cleanup(func() { _ = stream.Close() })
		conn = turn.NewSTUNConn(stream)
	}
	username, password := Credentials(secret, account, time.Unix(1_800_000_060, 0))
	c, err := turn.NewClient(&turn.ClientConfig{
		STUNServerAddr: r.bound.String(), TURNServerAddr: r.bound.String(), Conn: conn, Username: username, Password: password,
		LoggerFactory: &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled},
	})
	r.must(err)
	r.must(c.Listen())
	r.Cleanup(c.Close)
	return c
}

func (r *rig) allocate(network, account string) net.PacketConn {
	r.Helper()
	relayed, err := r.client(network, r.secret, account).Allocate()
	r.must(err)
	r.Cleanup(func() { _ = relayed.Close() })
	return relayed
}

func (r *rig) send(from, to net.PacketConn, text string) {
	r.Helper()
	_, err := from.WriteTo([]byte(text), to.LocalAddr())
	r.must(err)
}

// expect skips the greetings that open a way back.
func (r *rig) expect(at, from net.PacketConn, text string) {
	r.Helper()
	r.must(at.SetReadDeadline(time.Now().Add(10 * time.Second)))
	got, buffer := "hello", make([]byte, largestPacket)
	for got == "hello" {
		n, addr, err := at.ReadFrom(buffer)
		r.must(err)
		if got = string(buffer[:n]); got != "hello" && (got != text || addr.String() != from.LocalAddr().String()) {
			r.Fatalf("%q came from %v, and not %q from %v", got, addr, text, from.LocalAddr())
		}
	}
}

func (r *rig) refusals(reason string) int {
	families, err := r.registry.Gather()
	r.must(err)
	for _, family := range families {
		for _, m := range family.GetMetric() {
			if labels := m.GetLabel(); len(labels) == 1 && labels[0].GetValue() == reason {
				return int(m.GetCounter().GetValue())
			}
		}
	}
	return 0
}

func TestAllocationsReachEachOtherAndNoOtherPort(t *testing.T) {
	// The second stands for a router's address, to which nothing is ever sent.
	for _, public := range []string{"127.0.0.1", "127.0.0.9"} {
		r := start(t, Config{Public: netip.MustParseAddr(public)})
		a, b, service := r.allocate("udp", "a"), r.allocate("tcp", "b"), r.socket()
		r.send(b, a, "hello")
		port := addrOf(service.LocalAddr()).Port()
		_, err := a.WriteTo([]byte("let me in"), net.UDPAddrFromAddrPort(netip.AddrPortFrom(r.cfg.Public, port)))
		r.must(err)
		_, err = service.WriteTo([]byte("let me out"), net.UDPAddrFromAddrPort(netip.AddrPortFrom(r.inner, addrOf(a.LocalAddr()).Port())))
		r.must(err)
		r.send(a, b, "a question")
		r.expect(b, a, "a question")
		r.send(b, a, "an answer")
		r.expect(a, b, "an answer")

		marker := r.socket()
		r.send(marker, service, "first")
		if r.expect(service, marker, "first"); r.refusals(forbiddenAddress) != 1 {
			t.Fatalf("%d packets were refused", r.refusals(forbiddenAddress))
		}
		if public != "127.0.0.1" {
			if _, err := a.WriteTo([]byte("let me in"), service.LocalAddr()); err == nil {
				t.Fatal("loopback was permitted")
			}
		}
	}
}

func TestAnAllocationsLastPacketOutlastsIt(t *testing.T) {
	r := start(t, Config{})
	var ends [2]net.PacketConn
	for i := range ends {
		var err error
		ends[i], _, err = allocator{r.Server}.AllocatePacketConn(turn.AllocateListenerConfig{Network: "udp4", UserID: "a"})
		r.must(err)
	}
	r.notePermission(ends[1].LocalAddr(), r.cfg.Public.AsSlice(), true)
	r.send(ends[0], ends[1], "goodbye")
	r.must(ends[0].Close())
	r.expect(ends[1], ends[0], "goodbye")
}

func TestAnAccountSendsNoMoreThanItsRate(t *testing.T) {
	r := start(t, Config{Allow: prefixes("127.0.0.0/8"), AccountRate: 2100})
	a, peer, kilobyte := r.allocate("udp", "a"), r.socket(), strings.Repeat("x", 1000)
	for _, text := range []string{kilobyte, kilobyte, kilobyte, "small"} {
		r.send(a, peer, text)
	}
	for _, text := range []string{kilobyte, kilobyte, "small"} {
		r.expect(peer, a, text)
	}
	r.send(r.allocate("udp", "b"), r.socket(), kilobyte)
	r.clock.Add(1)
	r.send(peer, a, kilobyte)
	if r.expect(a, peer, kilobyte); r.refusals(tooManyBytes) != 1 {
		t.Fatalf("%d packets were refused", r.refusals(tooManyBytes))
	}
}

func TestAllocationsNeedCredentialsAndRoom(t *testing.T) {
	r := start(t, Config{Allocations: 3, AccountAllocations: 2})
	refused := func(c *turn.Client, code string) {
		t.Helper()
		if _, err := c.Allocate(); err == nil || !strings.Contains(err.Error(), code) {
			t.Fatalf("got %v, want %s", err, code)
		}
	}
	stranger := r.client("udp", "a guess", "a")
	_, err := stranger.SendBindingRequest()
	r.must(err)
	refused(stranger, "401")
	if _, err := r.client("tcp", r.secret, "a").AllocateTCP(); err == nil {
		t.Fatal("TCP was relayed")
	}
	a := r.allocate("udp", "a")
	r.allocate("tcp", "a")
	refused(r.client("udp", r.secret, "a"), "486")
	b := r.allocate("udp", "b")
	refused(r.client("udp", r.secret, "c"), "486")

	// Credentials that have expired make no allocation, and still serve the one that they made.
	r.clock.Add(3600)
	refused(r.client("udp", r.secret, "b"), "401")
	r.send(b, a, "hello")
	r.send(a, b, "still here")
	r.expect(b, a, "still here")

	for _, left := range []int{3, 1} {
		if r.evict(func(account string) bool { return account == "b" }); len(r.allocations()) != left {
			t.Fatalf("%d allocations are left, and not %d", len(r.allocations()), left)
		}
	}
	if id := r.allocations()[0].of.id; id != "b" {
		t.Fatalf("the allocation of %q is left", id)
	}
}

func TestOneAddressHasOnlySoManyAccountsAllocations(t *testing.T) {
	r := start(t, Config{AccountAllocations: 1})
	for i := range accountsPerOrigin {
		r.allocate([]string{"udp", "tcp"}[i%2], strconv.Itoa(i))
	}
	if _, err := r.client("udp", r.secret, "another").Allocate(); err == nil || !strings.Contains(err.Error(), "486") {
		t.Fatalf("got %v", err)
	}
}

func TestAllocationsKeepToTheirPorts(t *testing.T) {
	probe, err := net.ListenPacket("udp4", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := addrOf(probe.LocalAddr()).Port()
	r := start(t, Config{MinPort: port, MaxPort: port})
	c := r.client("udp", r.secret, "a")
	if _, err := c.Allocate(); err == nil {
		t.Fatal("a port that is taken was given out")
	}
	r.must(probe.Close())
	relayed, err := c.Allocate()
	r.must(err)
	defer relayed.Close()
	if addrOf(relayed.LocalAddr()).Port() != port {
		t.Fatalf("got %v, want port %d", relayed.LocalAddr(), port)
	}
}
