//go:build !js

package udp

import (
	"bytes"
	"crypto/rand"
	"errors"
	"net/netip"
	"runtime"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/netcode"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var (
	loopback4 = netip.MustParseAddrPort("127.0.0.1:0")
	loopback6 = netip.MustParseAddrPort("[::1]:0")
	started   = time.Now()
)

func clock() time.Duration { return time.Since(started) }

// rig opens sockets with one driver and closes them after the test.
type rig struct {
	*testing.T
	opener opener
}

func eachDriver(t *testing.T, test func(rig)) {
	t.Run("native", func(t *testing.T) { test(rig{t, openNative}) })
	t.Run("portable", func(t *testing.T) { test(rig{t, openPortable}) })
}

func (r rig) keep(s *Socket, err error) *Socket {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() {
		if err := s.Close(); err != nil {
			r.Error(err)
		}
	})
	return s
}

func (r rig) pair(addr netip.AddrPort) (server, client *Socket) {
	server = r.keep(listen(r.opener, addr))
	return server, r.keep(open(r.opener, server.LocalAddr()))
}

func hasIPv6() bool {
	s, err := Listen(loopback6)
	return err == nil && s.Close() == nil
}

// until fails the test if done stays false for far longer than it could need.
func (r rig) until(what string, done func() bool) {
	r.Helper()
	for range 20_000 {
		if done() {
			return
		}
		time.Sleep(time.Millisecond)
	}
	r.Fatalf("gave up waiting for %s", what)
}

func (r rig) receive(s *Socket, n int) (got []transport.Datagram) {
	r.Helper()
	r.until("datagrams", func() bool {
		for _, d := range s.Read(clock()) {
			d.Data = bytes.Clone(d.Data)
			got = append(got, d)
		}
		return len(got) >= n
	})
	if len(got) != n {
		r.Fatalf("received %d datagrams, want %d", len(got), n)
	}
	return got
}

func send(s *Socket, to netip.AddrPort, data []byte) {
	s.Write(to, data)
	s.Flush(clock())
}

func TestDatagramsTravelBothWaysInBothFamilies(t *testing.T) {
	for _, addr := range []netip.AddrPort{loopback4, loopback6} {
		eachDriver(t, func(r rig) {
			if addr == loopback6 && !hasIPv6() {
				r.Skip("this machine has no IPv6 loopback")
			}
			server, client := r.pair(addr)
			if !client.LocalAddr().Addr().IsLoopback() {
				r.Errorf("a loopback client is bound to %v", client.LocalAddr())
			}
			const count = 45 // several of a client's batches
			content := func(i int) []byte { return bytes.Repeat([]byte{byte(i)}, i*MaxDatagram/(count-1)) }
			for _, way := range [][2]*Socket{{client, server}, {server, client}} {
				from, to := way[0], way[1]
				for i := range count {
					data := content(i)
					from.Write(to.LocalAddr(), data)
					clear(data)
				}
				from.Flush(clock())
				for i, d := range r.receive(to, count) {
					if d.From != from.LocalAddr() || !bytes.Equal(d.Data, content(i)) {
						r.Fatalf("datagram %d: %d bytes from %v", i, len(d.Data), d.From)
					}
				}
			}
		})
	}
}

func TestWildcardServerRepliesFromTheDialledAddress(t *testing.T) {
	hosts := []string{"127.0.0.1"}
	if runtime.GOOS != "darwin" { // where the rest of 127/8 is not configured
		hosts = append(hosts, "127.0.0.2", "127.9.8.7")
	}
	if hasIPv6() {
		hosts = append(hosts, "::1")
	}
	eachDriver(t, func(r rig) {
		server := r.keep(listen(r.opener, netip.AddrPort{}))
		for _, host := range hosts {
			dialled := netip.AddrPortFrom(netip.MustParseAddr(host), server.LocalAddr().Port())
			client := r.keep(open(r.opener, dialled))
			send(client, dialled, []byte("ping"))
			from := r.receive(server, 1)[0].From
			if from != client.LocalAddr() {
				r.Errorf("%v was seen as %v", client.LocalAddr(), from)
			}
			send(server, from, []byte("pong"))
			if got := r.receive(client, 1)[0].From; got != dialled {
				r.Errorf("dialled %v and was answered from %v", dialled, got)
			}
		}
	})
}

func TestUnusableSourceFallsBackToTheDefault(t *testing.T) {
	eachDriver(t, func(r rig) {
		server, client := r.pair(loopback4)
		server.driver.write(netip.MustParseAddr("224.0.0.1"), client.LocalAddr(), []byte("x"))
		server.Flush(clock())
		if got := r.receive(client, 1)[0].From; got != server.LocalAddr() {
			r.Errorf("answered from %v", got)
		}
	})
}

func TestFailedSendsSpareTheRestOfTheBatch(t *testing.T) {
	eachDriver(t, func(r rig) {
		server, client := r.pair(loopback4)
		gone := r.keep(listen(r.opener, loopback4))
		if err := gone.Close(); err != nil {
			r.Fatal(err)
		}
		bad := []netip.AddrPort{loopback4, {}, netip.AddrPortFrom(loopback6.Addr(), gone.LocalAddr().Port()), gone.LocalAddr()}
		for range 2 {
			for _, to := range bad {
				client.Write(to, []byte("lost"))
				client.Write(server.LocalAddr(), []byte("kept"))
			}
			send(client, server.LocalAddr(), make([]byte, MaxDatagram+1))
			r.receive(server, len(bad))
			send(server, client.LocalAddr(), []byte("still open"))
			r.receive(client, 1)
		}
	})
}

func TestCloseSendsWhatWasWrittenAndFreesThePort(t *testing.T) {
	eachDriver(t, func(r rig) {
		server, client := r.pair(loopback4)
		if _, err := listen(r.opener, server.LocalAddr()); err == nil {
			r.Fatal("bound a port twice")
		}
		server.Write(client.LocalAddr(), []byte("bye"))
		if err := server.Close(); err != nil {
			r.Fatal(err)
		}
		r.receive(client, 1)
		successor := r.keep(listen(r.opener, server.LocalAddr()))
		send(client, successor.LocalAddr(), []byte("hello"))
		send(server, successor.LocalAddr(), []byte("ghost"))
		if got := server.Read(clock()); len(got) > 0 {
			r.Errorf("a closed socket read %v", got)
		}
		r.receive(successor, 1)
	})
}

func TestDatagramIsDatedByItsArrival(t *testing.T) {
	eachDriver(t, func(r rig) {
		server, client := r.pair(loopback4)
		// The kernel turns timestamps on a little after it is asked to.
		r.until("a datagram older than its Read", func() bool {
			send(client, server.LocalAddr(), []byte("x"))
			time.Sleep(20 * time.Millisecond)
			now := clock()
			got := server.Read(now)
			return len(got) > 0 && got[0].At < now-10*time.Millisecond
		})
	})
}

// agedDriver returns datagrams of the given ages.
type agedDriver struct {
	driver
	ages []time.Duration
}

func (d *agedDriver) read() (batch []arrival) {
	for _, age := range d.ages {
		batch = append(batch, arrival{age: age})
	}
	return batch
}

func TestClockStepsCannotMisplaceADatagram(t *testing.T) {
	d := &agedDriver{}
	s := &Socket{driver: d}
	s.Read(100)
	d.ages = []time.Duration{time.Hour, 30, 40, -time.Hour}
	got := s.Read(200)
	for i, want := range []time.Duration{100, 170, 170, 200} {
		if got[i].At != want {
			t.Errorf("age %v: dated %v, want %v", d.ages[i], got[i].At, want)
		}
	}
}

func TestNetcodeRunsOverLoopbackAndCountsOversizedDatagrams(t *testing.T) {
	eachDriver(t, func(r rig) {
		serverSock, clientSock := r.pair(loopback4)
		server, err := netcode.NewServer(serverSock, netcode.ServerConfig{Random: rand.Reader, Epoch: started})
		if err != nil {
			r.Fatal(err)
		}
		token, err := server.Mint(clock(), serverSock.LocalAddr())
		if err != nil {
			r.Fatal(err)
		}
		client, err := netcode.NewClient(clientSock, token, clock())
		if err != nil {
			r.Fatal(err)
		}
		big, _, err := openPortable(loopback4, clientProfile)
		if err != nil {
			r.Fatal(err)
		}
		big.write(netip.Addr{}, serverSock.LocalAddr(), bytes.Repeat([]byte{0x85}, 4000))
		big.flush()
		if err := big.close(); err != nil {
			r.Fatal(err)
		}

		payload := bytes.Repeat([]byte{7}, transport.MaxPayload)
		var closed error
		r.until("an echo and a close", func() bool {
			for _, e := range client.Poll(clock()) {
				if e.Kind == transport.Opened {
					client.Send(e.Peer, payload)
				} else if bytes.Equal(e.Data, payload) {
					client.Disconnect(e.Peer)
				}
			}
			client.Flush(clock())
			for _, e := range server.Poll(clock()) {
				if e.Kind == transport.Packet {
					server.Send(e.Peer, e.Data)
				}
				closed = e.Err
			}
			server.Flush(clock())
			return closed != nil
		})
		if !errors.Is(closed, transport.ErrClosed) || server.Drops().Malformed != 1 {
			r.Errorf("closed with %v after drops %+v", closed, server.Drops())
		}
	})
}

func TestRunningSocketsDoNotAllocate(t *testing.T) {
	eachDriver(t, func(r rig) {
		server := r.keep(listen(r.opener, netip.AddrPort{}))
		dialled := netip.AddrPortFrom(loopback4.Addr(), server.LocalAddr().Port())
		client := r.keep(open(r.opener, dialled))
		data := make([]byte, MaxDatagram)
		arrived := func(s *Socket) func() bool { return func() bool { return len(s.Read(clock())) > 0 } }
		atServer, atClient := arrived(server), arrived(client)
		allocs := testing.AllocsPerRun(200, func() {
			send(client, dialled, data)
			r.until("the request", atServer)
			send(server, client.LocalAddr(), data)
			r.until("the reply", atClient)
		})
		if allocs != 0 {
			r.Errorf("%v allocations per round trip", allocs)
		}
	})
}

func TestOpenRefusesWhatCannotBeDialled(t *testing.T) {
	for _, remote := range []netip.AddrPort{{}, netip.MustParseAddrPort("0.0.0.0:1"), netip.MustParseAddrPort("[::1%lo]:1")} {
		if _, err := Open(remote); err == nil {
			t.Errorf("opened a socket for %v", remote)
		}
	}
}
