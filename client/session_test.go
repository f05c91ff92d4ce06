//go:build !js

package client_test

import (
	"bytes"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

type session = client.Session[arena.State, arena.Input]

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func host(t *testing.T, opts server.Options[arena.State]) (*server.Server, *server.Match) {
	s := must(server.Listen(server.Config{Addr: "127.0.0.1:0", WebTransportAddr: server.Off, Logger: slog.New(slog.DiscardHandler)}))
	t.Cleanup(s.Close)
	return s, must(server.Host(s, &arena.Game, opts))
}

func join(t *testing.T, invite string) *session {
	s := must(client.Join(t.Context(), &arena.Game, invite, client.Options{}))
	t.Cleanup(s.Close)
	return s
}

// play updates the sessions once a frame until done.
func play(t *testing.T, what string, done func() bool, sessions ...*session) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(time.Second / 60) {
		for _, s := range sessions {
			check(t, s.Update(time.Now(), arena.Input{}))
		}
		if done() {
			return
		}
	}
	t.Fatalf("%s did not happen", what)
}

// tunnel is a NAT in front of a server, on a path whose MTU is 1,280 bytes over IPv6.
type tunnel struct {
	addr string
	// era is raised to lose every mapping, as a client does when it changes networks.
	era      atomic.Int64
	oversize atomic.Int64
}

func newTunnel(t *testing.T, to string) *tunnel {
	var front net.Listener
	var udp *net.UDPConn
	for udp == nil { // the port that TCP gets may be taken for UDP
		l := must(net.Listen("tcp", "127.0.0.1:0"))
		t.Cleanup(func() { _ = l.Close() })
		front = l
		udp, _ = net.ListenUDP("udp", net.UDPAddrFromAddrPort(netip.MustParseAddrPort(front.Addr().String())))
	}
	t.Cleanup(func() { _ = udp.Close() })
	n := &tunnel{addr: front.Addr().String()}
	go passTCP(front, to)
	go n.passUDP(udp, to)
	return n
}

func passTCP(front net.Listener, to string) {
	for {
		in, err := front.Accept()
		if err != nil {
			return
		}
		if out, err := net.Dial("tcp", to); err == nil {
			for _, ends := range [][2]net.Conn{{in, out}, {out, in}} {
				go func() {
					_, _ = io.Copy(ends[0], ends[1])
					_ = ends[0].Close()
				}()
			}
		}
	}
}

func (n *tunnel) fits(size int, era int64) bool {
	if size > 1280-48 {
		n.oversize.Add(1)
		return false
	}
	return era == n.era.Load()
}

func (n *tunnel) passUDP(front *net.UDPConn, to string) {
	type mapping struct {
		out net.Conn
		era int64
	}
	mappings, buf := map[netip.AddrPort]mapping{}, make([]byte, 2048)
	for {
		size, from, err := front.ReadFromUDPAddrPort(buf)
		if err != nil {
			return
		}
		m, ok := mappings[from]
		if !ok {
			m = mapping{must(net.Dial("udp", to)), n.era.Load()}
			mappings[from] = m
			defer m.out.Close()
			go func() {
				for back := make([]byte, 2048); ; {
					size, err := m.out.Read(back)
					if err != nil {
						return
					}
					if n.fits(size, m.era) {
						_, _ = front.WriteToUDPAddrPort(back[:size], from)
					}
				}
			}()
		}
		if n.fits(size, m.era) {
			_, _ = m.out.Write(buf[:size])
		}
	}
}

var passAll = sametick.Hooks[arena.State]{Message: func(*arena.State, sametick.Message, func(sametick.Message) error) bool { return true }}

func TestASessionKeepsItsSeatAndItsDataThroughATunnelThatForgetsIt(t *testing.T) {
	t.Parallel()
	s, match := host(t, server.Options[arena.State]{Hooks: passAll})
	nat := newTunnel(t, s.Addr())
	a, b := join(t, nat.addr), join(t, nat.addr)
	file := make([]byte, 300_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(file)
	check(t, a.Send(sametick.Message{To: b.Player(), Data: file}))
	var lines []string
	var files [][]byte
	listen := func() {
		for line := range b.View().Lines.All() {
			lines = append(lines, line.Value.Text)
		}
		for _, m := range b.Messages() {
			files = append(files, bytes.Clone(m.Data))
		}
	}
	for round := 1; round <= 2; round++ {
		nat.era.Add(1)
		check(t, a.View().Chat.Send(arena.Say{Text: strconv.Itoa(round)}))
		play(t, "the resumes", func() bool {
			listen()
			return a.Stats().Resumes >= round && b.Stats().Resumes >= round && len(lines) >= round
		}, a, b)
	}
	play(t, "the file", func() bool {
		listen()
		return len(files) > 0
	}, a, b)
	if !slices.Equal(lines, []string{"1", "2"}) || len(files) != 1 || !bytes.Equal(files[0], file) || nat.oversize.Load() != 0 {
		t.Errorf("the lines %q and %d files came, and %d datagrams were too large", lines, len(files), nat.oversize.Load())
	}
	if stats := match.Stats(); stats.Players != 2 || stats.Connections[1].Player != b.Player() || stats.Connections[1].Resumes < 2 {
		t.Errorf("the server has %+v", stats)
	}
}

func TestASessionOutlivesALoopThatBlocksPastTheResumeWindow(t *testing.T) {
	t.Parallel()
	_, match := host(t, server.Options[arena.State]{Hooks: passAll, ResumeWindow: 3 * time.Second})
	blocked, other := join(t, match.Invite()), join(t, match.Invite())
	check(t, blocked.View().Chat.Send(arena.Say{Text: "loading"}))
	check(t, match.Send(sametick.Message{To: sametick.Everyone, Data: []byte("news")}))
	until := match.Stats().Tick + 5*60
	play(t, "five seconds", func() bool { return match.Stats().Tick > until }, other)
	check(t, blocked.Update(time.Now(), arena.Input{}))
	heard := 0
	for range blocked.View().Lines.All() {
		heard++
	}
	if m := blocked.Messages(); len(m) != 1 || string(m[0].Data) != "news" || heard != 1 || match.Stats().Players != 2 {
		t.Errorf("%d messages and %d lines waited, with %d players", len(m), heard, match.Stats().Players)
	}
}

func TestASessionGivesUpAfterTheResumeWindow(t *testing.T) {
	t.Parallel()
	_, match := host(t, server.Options[arena.State]{ResumeWindow: 3 * time.Second})
	s := join(t, match.Invite())
	check(t, s.SetLink("loss=100%"))
	var err error
	play(t, "the end", func() bool {
		if err == nil {
			err = s.Update(time.Now(), arena.Input{})
		}
		return err != nil && match.Stats().Players == 0
	})
	if !errors.Is(err, client.ErrTimedOut) || s.Stats().Connected {
		t.Errorf("got %v", err)
	}
}
