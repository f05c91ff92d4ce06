package netsim

import (
	"fmt"
	"net/netip"
	"slices"
	"testing"
	"time"
)

func TestDatagramsFromSeveralLinksComeInArrivalOrder(t *testing.T) {
	n := NewNetwork(seed)
	host := n.Socket(hostAddr)
	for i, delay := range []time.Duration{30 * ms, 10 * ms, 20 * ms} {
		client := n.Socket(clientAddr(i))
		n.Connect(client, host, Spec{Delay: delay})
		client.Write(hostAddr, []byte{byte(i)})
		client.Flush(0)
	}
	var got []string
	for _, d := range host.Read(time.Second) {
		got = append(got, fmt.Sprint(d.From, d.At, d.Data[0]))
	}
	want := []string{"198.51.100.1:5000 10ms 1", "198.51.100.2:5000 20ms 2", "198.51.100.0:5000 30ms 0"}
	if !slices.Equal(got, want) {
		t.Errorf("read %q, want %q", got, want)
	}
}

func TestWriteCopiesAndWaitsForFlush(t *testing.T) {
	p := newPair(Spec{}, seed)
	data := numbered(5, 4)
	p.client.Write(hostAddr, data)
	clear(data)
	checkArrivals(t, readAll(p.host, ms))
	p.client.Flush(2 * ms)
	checkArrivals(t, readAll(p.host, 2*ms), arrival{5, 2 * ms})
}

func TestReadDataIsTheCallersUntilItsNextRead(t *testing.T) {
	p := newPair(Spec{Dup: 1}, seed)
	p.client.Write(hostAddr, []byte("first"))
	p.client.Flush(0)
	got := p.host.Read(0)
	copy(got[0].Data, "FIRST")
	p.host.Write(p.client.Addr(), []byte("other"))
	p.host.Flush(0)
	p.client.Read(0)
	if string(got[0].Data) != "FIRST" || string(got[1].Data) != "first" {
		t.Errorf("the datagram and its duplicate hold %q and %q", got[0].Data, got[1].Data)
	}
}

func TestReadIsBounded(t *testing.T) {
	p := newPair(Spec{}, seed)
	p.send(0, slices.Repeat([]int{32}, maxBatch+1)...)
	if got := len(p.host.Read(0)); got != maxBatch {
		t.Errorf("the first batch has %d datagrams, want %d", got, maxBatch)
	}
	p.send(ms, 32)
	checkArrivals(t, readAll(p.host, ms), arrival{maxBatch, 0}, arrival{maxBatch + 1, ms})
}

func TestSentAndRateCountHeaders(t *testing.T) {
	for _, c := range []struct {
		client, host string
		headers      int64
	}{
		{"198.51.100.1:1", "192.0.2.1:2", 28},
		{"[::ffff:198.51.100.1]:1", "[::ffff:192.0.2.1]:2", 28},
		{"[2001:db8::1]:1", "[2001:db8::2]:2", 48},
	} {
		n := NewNetwork(seed)
		to := netip.MustParseAddrPort(c.host)
		client, host := n.Socket(netip.MustParseAddrPort(c.client)), n.Socket(to)
		link := n.Connect(client, host, mustParse(t, "rate=8kbit"))
		client.Write(to, make([]byte, 10))
		client.Flush(0)
		got := host.Read(time.Second)[0]
		if got.At != time.Duration(10+c.headers)*ms || got.From.Addr().Is4In6() {
			t.Errorf("%s: arrived at %v from %v", c.client, got.At, got.From)
		}
		link.Set(time.Second, Spec{Loss: 1})
		host.Write(got.From, nil)
		host.Flush(time.Second)
		if up, down := link.Sent(); up != 10+c.headers || down != c.headers {
			t.Errorf("%s: sent %d up and %d down", c.client, up, down)
		}
	}
}

func TestTapSeesDatagramsThatAreLost(t *testing.T) {
	p := newPair(Spec{Loss: 1}, seed)
	n := p.client.network
	unlinked := n.Socket(clientAddr(2))
	var seen []string
	n.Tap = func(at time.Duration, from, to netip.AddrPort, payload []byte) {
		seen = append(seen, fmt.Sprint(at, from, to, len(payload)))
	}
	p.client.Write(hostAddr, numbered(0, 4))
	p.client.Write(hostAddr, make([]byte, maxDatagram+1))
	p.client.Write(unlinked.Addr(), numbered(1, 5))
	p.client.Flush(ms)
	want := []string{"1ms 198.51.100.1:5000 192.0.2.1:7777 4", "1ms 198.51.100.1:5000 198.51.100.2:5000 5"}
	if !slices.Equal(seen, want) {
		t.Errorf("the tap saw %q, want %q", seen, want)
	}
	checkArrivals(t, append(readAll(p.host, later), readAll(unlinked, later)...))
}

func TestConnectingAgainKeepsPacketsInFlight(t *testing.T) {
	p := newPair(Spec{Delay: 50 * ms}, seed)
	p.send(0, 100)
	n := p.client.network
	n.Connect(n.Socket(p.client.Addr()), p.host, Spec{})
	p.send(ms, 100)
	checkArrivals(t, readAll(p.host, later), arrival{1, ms}, arrival{0, 50 * ms})
}

// star is a host and its clients, which all talk on every tick.
type star struct {
	host    *Socket
	clients []*Socket
	payload []byte
	now     time.Duration
}

func newStar(spec Spec, clients ...int) *star {
	n := NewNetwork(seed)
	s := &star{host: n.Socket(hostAddr), payload: make([]byte, 100)}
	for _, i := range clients {
		s.clients = append(s.clients, n.Socket(clientAddr(i)))
		n.Connect(n.Socket(clientAddr(i)), s.host, spec)
	}
	return s
}

func (s *star) tick(arrived func(from, to netip.AddrPort, at time.Duration)) {
	s.now += frame
	read := func(socket *Socket) {
		for _, d := range socket.Read(s.now) {
			arrived(d.From, socket.Addr(), d.At)
		}
	}
	for _, c := range s.clients {
		read(c)
		c.Write(hostAddr, s.payload)
		c.Flush(s.now)
		s.host.Write(c.Addr(), s.payload)
	}
	read(s.host)
	s.host.Flush(s.now)
}

func TestEachDirectionOfEachLinkHasItsOwnLuck(t *testing.T) {
	arrivals := func(from, to netip.AddrPort, clients ...int) (times []time.Duration) {
		s := newStar(mustParse(t, "delay=1ms,loss=30%"), clients...)
		for range 200 {
			s.tick(func(gotFrom, gotTo netip.AddrPort, at time.Duration) {
				if gotFrom == from && gotTo == to {
					times = append(times, at)
				}
			})
		}
		return times
	}
	alone := arrivals(clientAddr(1), hostAddr, 1)
	if !slices.Equal(alone, arrivals(clientAddr(1), hostAddr, 2, 1, 3)) {
		t.Error("adding players changed another's losses")
	}
	if slices.Equal(alone, arrivals(hostAddr, clientAddr(1), 1)) {
		t.Error("both directions lose the same packets")
	}
	if slices.Equal(alone, arrivals(clientAddr(2), hostAddr, 2)) {
		t.Error("two players lose the same packets")
	}
}

var sixteen = []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16}

func TestRunningNetworkDoesNotAllocate(t *testing.T) {
	checkNoAllocation(t, mustParse(t, "bungie,burst=2,dup=5%,reorder=5%,up="+writeFile(t, "5\n9\n")))
	spec := mustParse(t, "rate=1Mbit,queue=20,cross=1Mbit,aqm=codel,priority=game,mtu=68")
	spec.Ping, spec.Routers = uneven, detour
	checkNoAllocation(t, spec)
}

func checkNoAllocation(t *testing.T, spec Spec) {
	t.Helper()
	s := newStar(spec, sixteen...)
	count := 0
	second := func() {
		for range 60 {
			s.tick(func(_, _ netip.AddrPort, _ time.Duration) { count++ })
		}
	}
	for range 60 {
		second()
	}
	if allocs := testing.AllocsPerRun(30, second); allocs != 0 || count == 0 {
		t.Errorf("%v allocations a second, with %d packets delivered", allocs, count)
	}
}

func BenchmarkSecondOfSixteenClients(b *testing.B) {
	s := newStar(mustParse(b, "bungie"), sixteen...)
	b.ReportAllocs()
	for b.Loop() {
		for range 60 {
			s.tick(func(_, _ netip.AddrPort, _ time.Duration) {})
		}
	}
}
