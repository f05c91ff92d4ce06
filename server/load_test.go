//go:build !js

package server_test

import (
	"crypto/rand"
	"errors"
	random "math/rand/v2"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/transport/mint"
	"github.com/sametick/sametick/internal/transport/netcode"
	"github.com/sametick/sametick/internal/transport/udp"
	"github.com/sametick/sametick/server"
)

// repeat does job count times, on so many goroutines, which stop at their first error.
func repeat(count, workers int, job func() error) error {
	var started atomic.Int64
	var running sync.WaitGroup
	failures := make([]error, workers)
	for i := range workers {
		running.Go(func() {
			for failures[i] == nil && started.Add(1) <= int64(count) {
				failures[i] = job()
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // pools empty on the second
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// levelsOff repeats a round, which returns the live heap, until one grows it by
// no more than allowance. A pool's new high-water mark spoils one round, and a
// leak spoils them all.
func levelsOff(t *testing.T, heap, allowance int64, round func() int64) (rounds int) {
	t.Helper()
	for rounds = 1; rounds <= 6; rounds++ {
		before := heap
		heap = round()
		if t.Logf("round %d took the heap from %d bytes to %d", rounds, before, heap); heap-before <= allowance {
			return rounds
		}
	}
	t.Fatalf("every round grew the heap by more than %d bytes", allowance)
	return rounds
}

func TestJoinsAndLeavesLeakNothing(t *testing.T) {
	// The server remembers a token for 30 s, which only the soak waits out.
	joins, allowance, tokenLife := 400, int64(384<<10), time.Duration(0)
	if os.Getenv("SAMETICK_SOAK") != "" {
		joins, allowance, tokenLife = 10_000, 512<<10, 32*time.Second
	}
	const warmUp = 200
	s, m := start(t, options{})
	churn := func(count int) int64 {
		err := repeat(count, 24, func() error {
			player, err := client.Join(t.Context(), &arena.Game, m.Invite(), client.Options{})
			if err == nil {
				player.Close()
			}
			return err
		})
		if err != nil {
			m.Stop()
			t.Fatal(err, m.Wait())
		}
		eventually(t, "the last leave", func() bool { return m.Stats().Players == 0 })
		time.Sleep(tokenLife)
		return liveHeap()
	}
	goroutines := goleak.IgnoreCurrent()
	rounds := levelsOff(t, churn(warmUp), allowance, func() int64 { return churn(joins) })
	if joined, left := metric(t, s.Addr(), "joins_total"), metric(t, s.Addr(), "leaves_total"); joined != float64(warmUp+rounds*joins) || left != joined {
		t.Errorf("%v joins and %v leaves", joined, left)
	}
	goleak.VerifyNone(t, goroutines)
}

func TestFinishedMatchesLeakNothing(t *testing.T) {
	s := listen(t, server.Config{})
	churn := func(count int) int64 {
		err := repeat(count, 4, func() error {
			m, err := server.Host(s, &arena.Game, options{})
			if err != nil {
				return err
			}
			m.Stop()
			return m.Wait()
		})
		if err != nil {
			t.Fatal(err)
		}
		return liveHeap()
	}
	goroutines := goleak.IgnoreCurrent()
	levelsOff(t, churn(20), 256<<10, func() int64 { return churn(200) })
	goleak.VerifyNone(t, goroutines)
}

// endure has a player in each of two matches play through a load, and requires
// that both keep their seats.
func endure(t *testing.T, load func(*server.Server) error) *server.Server {
	t.Helper()
	s, first := start(t, options{MaxPlayers: 2})
	matches := []*server.Match{first, host(t, s, &arena.Game, options{})}
	players := []*session{join(t, matches[0].Invite(), client.Options{}), join(t, matches[1].Invite(), client.Options{})}
	done := make(chan error, 1)
	go func() { done <- load(s) }()
	for ; len(done) == 0; time.Sleep(time.Second / 60) {
		for _, player := range players {
			update(t, player, arena.Input{})
		}
	}
	if err := <-done; err != nil {
		t.Fatal(err)
	}
	for i, m := range matches {
		playsOn(t, players[i])
		if c := m.Stats().Connections; len(c) != 1 || !c[0].Connected || c[0].Player != players[i].Player() {
			t.Errorf("match %s has %+v", m.Name(), c)
		}
	}
	return s
}

func TestAFloodOfJunkDisconnectsNobody(t *testing.T) {
	s := endure(t, func(s *server.Server) error {
		return repeat(100, 2, func() error {
			conn, err := net.Dial("udp", s.Addr())
			if err != nil {
				return err
			}
			defer conn.Close()
			junk, request := make([]byte, 1400), make([]byte, 1078)
			_, _ = rand.Read(junk)
			copy(request, "\x00NETCODE 1.02\x00sametick\xff\xff\xff\xff") // for the first match, and unexpired
			for range 1000 {
				_, _ = conn.Write(junk[random.N(len(junk)):])
				_, _ = conn.Write(request)
			}
			return nil
		})
	})
	for _, cause := range []string{"malformed", "unknown_sender", "bad_token"} {
		if metric(t, s.Addr(), `dropped_datagrams_total{cause="`+cause) == 0 {
			t.Errorf("nothing was counted as %s", cause)
		}
	}
}

func TestJunkIsCountedWithNoMatchRunning(t *testing.T) {
	s := listen(t, server.Config{})
	conn, err := net.Dial("udp", s.Addr())
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close()
	if _, err := conn.Write([]byte("junk")); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the count", func() bool { return metric(t, s.Addr(), "dropped_datagrams_total") == 1 })
}

func TestAFloodOfTokenRequestsDisconnectsNobody(t *testing.T) {
	var busy atomic.Int64
	s := endure(t, func(s *server.Server) error {
		return repeat(3000, 16, func() error {
			_, err := mint.Fetch(t.Context(), s.Addr(), "", "")
			if errors.Is(err, mint.ErrBusy) {
				busy.Add(1)
				return nil
			}
			return err
		})
	})
	if limited := metric(t, s.Addr(), "limited_token_requests_total"); limited != float64(busy.Load()) {
		t.Errorf("%d requests were turned away, and %v counted", busy.Load(), limited)
	}
}

func TestConnectionsThatNeverSayHelloDisconnectNobody(t *testing.T) {
	const idlers = 48 // more than the first match has room for
	var opened, turnedAway atomic.Int64
	idle := func(s *server.Server) error {
		silent, err := net.Dial("tcp", s.Addr())
		if err != nil {
			return err
		}
		defer silent.Close()
		grant, err := mint.Fetch(t.Context(), s.Addr(), "", "")
		if err != nil {
			return err
		}
		socket, err := udp.Open(grant.Server)
		if err != nil {
			return err
		}
		defer socket.Close()
		c, err := netcode.NewClient(socket, grant.Token, 0)
		if err != nil {
			return err
		}
		for began := time.Now(); opened.Load()+turnedAway.Load() < idlers && time.Since(began) < time.Minute; time.Sleep(10 * time.Millisecond) {
			for _, e := range c.Poll(time.Since(began)) {
				if e.Kind == transport.Opened {
					opened.Add(1)
				} else if errors.Is(e.Err, transport.ErrFull) {
					turnedAway.Add(1)
				}
			}
			c.Flush(time.Since(began))
		}
		return nil
	}
	endure(t, func(s *server.Server) error { return repeat(idlers, idlers, func() error { return idle(s) }) })
	if opened.Load() == 0 || turnedAway.Load() == 0 {
		t.Errorf("%d connected and %d were turned away", opened.Load(), turnedAway.Load())
	}
}
