//go:build !js

package server_test

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

func TestPlayersJoinByEitherFamilyOrByName(t *testing.T) {
	for _, c := range []struct{ bound, public, invite string }{
		{"127.0.0.1:0", "", "127.0.0.1:"},
		{"[::1]:0", "", "[::1]:"},
		{"[::1]:0", "::1", "[::1]:"},
		{"localhost:0", "localhost", "localhost:"},
	} {
		t.Run(c.bound+" as "+c.public, func(t *testing.T) {
			probe, err := net.Listen("tcp", c.bound)
			if err != nil {
				t.Skip(err)
			}
			_ = probe.Close()
			m := host(t, listen(t, server.Config{Addr: c.bound, PublicAddr: c.public, DSCP: 46}), &arena.Game, options{})
			if !strings.HasPrefix(m.Invite(), c.invite) {
				t.Fatalf("the invite is %s", m.Invite())
			}
			playsOn(t, join(t, m.Invite(), client.Options{}))
		})
	}
}

// forward is a port forward on loopback, for TCP and UDP.
type forward struct {
	tcp       net.Listener
	udp       *net.UDPConn
	datagrams atomic.Int64
	expire    atomic.Bool // set to cut off for good the UDP ports seen so far
	running   sync.WaitGroup
}

func newForward(t *testing.T) *forward {
	t.Helper()
	for range 16 {
		tcp, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		udp, err := net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(tcp.Addr().String())))
		if err != nil {
			_ = tcp.Close()
			continue
		}
		f := &forward{tcp: tcp, udp: udp}
		t.Cleanup(func() {
			_ = errors.Join(tcp.Close(), udp.Close())
			f.running.Wait()
		})
		return f
	}
	t.Fatal("no port is free for both TCP and UDP")
	return nil
}

func (f *forward) start(to netip.AddrPort) {
	f.running.Go(func() {
		for outer, err := f.tcp.Accept(); err == nil; outer, err = f.tcp.Accept() {
			f.running.Go(func() { f.splice(outer, to) })
		}
	})
	f.running.Go(func() {
		mappings := map[netip.AddrPort]*net.UDPConn{}
		closeAll := func() {
			for _, inner := range mappings {
				_ = inner.Close()
			}
		}
		defer closeAll()
		data := make([]byte, 2048)
		for n, from, err := f.udp.ReadFromUDPAddrPort(data); err == nil; n, from, err = f.udp.ReadFromUDPAddrPort(data) {
			if f.expire.Swap(false) {
				closeAll()
			}
			if mappings[from] == nil {
				inner, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(to))
				if err != nil {
					continue
				}
				mappings[from] = inner
				f.running.Go(func() { f.answer(inner, from) })
			}
			_, _ = mappings[from].Write(data[:n])
		}
	})
}

func (f *forward) answer(inner *net.UDPConn, player netip.AddrPort) {
	data := make([]byte, 2048)
	for n, err := inner.Read(data); err == nil; n, err = inner.Read(data) {
		f.datagrams.Add(1)
		_, _ = f.udp.WriteToUDPAddrPort(data[:n], player)
	}
}

func (f *forward) splice(outer net.Conn, to netip.AddrPort) {
	defer outer.Close()
	inner, err := net.Dial("tcp", to.String())
	if err != nil {
		return
	}
	defer inner.Close()
	f.running.Go(func() { _, _ = io.Copy(inner, outer) })
	_, _ = io.Copy(outer, inner)
}

func TestPublicAddressMayBeAPortForward(t *testing.T) {
	f := newForward(t)
	s := listen(t, server.Config{PublicAddr: f.tcp.Addr().String()})
	f.start(netip.MustParseAddrPort(s.Addr()))
	m := host(t, s, &arena.Game, options{})
	if !strings.HasPrefix(m.Invite(), f.tcp.Addr().String()+"/1#") {
		t.Fatalf("the invite is %s", m.Invite())
	}
	playsOn(t, join(t, m.Invite(), client.Options{}))
	if n := f.datagrams.Load(); n < 10 {
		t.Errorf("only %d datagrams went through the forward", n)
	}
}

func TestAPlayerResumesWhileTheServerDrains(t *testing.T) {
	f := newForward(t)
	s := listen(t, server.Config{PublicAddr: f.tcp.Addr().String()})
	f.start(netip.MustParseAddrPort(s.Addr()))
	m, empty := host(t, s, &arena.Game, options{}), host(t, s, &arena.Game, options{})
	player := join(t, m.Invite(), client.Options{})
	drained := make(chan error, 1)
	go func() { drained <- s.Drain(t.Context()) }()
	if err := empty.Wait(); err != nil {
		t.Error(err)
	}
	f.expire.Store(true)
	eventually(t, "the resume", func() bool {
		update(t, player, arena.Input{})
		c := m.Stats().Connections
		return len(c) == 1 && c[0].Resumes > 0 && c[0].Connected
	})
	playsOn(t, player)
	if joins, resumes := metric(t, s.Addr(), "joins_total"), metric(t, s.Addr(), "resumes_total"); joins != 1 || resumes == 0 {
		t.Errorf("%v joins and %v resumes", joins, resumes)
	}
	player.Close()
	if err := <-drained; err != nil {
		t.Error(err)
	}
}
