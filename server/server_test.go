//go:build !js

package server_test

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/server"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	options = server.Options[arena.State]
	hooks   = sametick.Hooks[arena.State]
	session = client.Session[arena.State, arena.Input]
)

// listen opens a server on loopback, unless cfg names an address.
func listen(t *testing.T, cfg server.Config) *server.Server {
	t.Helper()
	cfg.Addr, cfg.Logger = cmp.Or(cfg.Addr, "127.0.0.1:0"), cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	s, err := server.Listen(cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func host[S, I any](t *testing.T, s *server.Server, game *sametick.Game[S, I], opts server.Options[S]) *server.Match {
	t.Helper()
	m, err := server.Host(s, game, opts)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

// start hosts the arena on a server of its own.
func start(t *testing.T, opts options) (*server.Server, *server.Match) {
	t.Helper()
	s := listen(t, server.Config{})
	return s, host(t, s, &arena.Game, opts)
}

func get(t *testing.T, addr, path string) (status int, body string) {
	t.Helper()
	defer http.DefaultClient.CloseIdleConnections()
	response, err := http.Get("http://" + addr + path)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, string(text)
}

// metric sums the samples that start with sametick_ and then prefix.
func metric(t *testing.T, addr, prefix string) (sum float64) {
	t.Helper()
	_, body := get(t, addr, "/metrics")
	if !strings.Contains(body, "\nsametick_"+prefix) {
		t.Fatalf("there is no metric %s", prefix)
	}
	for line := range strings.Lines(body) {
		if strings.HasPrefix(line, "sametick_"+prefix) {
			value, err := strconv.ParseFloat(strings.Fields(line)[1], 64)
			if err != nil {
				t.Fatal(err)
			}
			sum += value
		}
	}
	return sum
}

func join(t *testing.T, invite string, opts client.Options) *session {
	t.Helper()
	s, err := client.Join(t.Context(), &arena.Game, invite, opts)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// eventually calls done once a frame until it is true.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(time.Second / 60) {
		if time.Now().After(deadline) {
			t.Fatalf("%s did not happen", what)
		}
	}
}

func update(t *testing.T, s *session, in arena.Input) {
	t.Helper()
	if err := s.Update(time.Now(), in); err != nil {
		t.Fatal(err)
	}
}

func TestTwoPlayersSeeEachOtherOverUDP(t *testing.T) {
	s, m := start(t, options{TickRate: 50})
	a, b := join(t, m.Invite(), client.Options{Name: "Ace"}), join(t, s.Addr(), client.Options{Link: "delay=30ms,loss=10%"})
	if err := a.View().Chat.Send(arena.Say{Text: "héllo <b>"}); err != nil || a.TickRate() != 50 {
		t.Fatal(err, a.TickRate())
	}
	heard := ""
	eventually(t, "the turn and the chat", func() bool {
		update(t, a, arena.Input{Aim: fixed.One})
		update(t, b, arena.Input{})
		for line := range b.View().Lines.All() {
			heard += line.Value.Text
		}
		_, ship := a.View().Ships.OwnedBy(a.Player())
		_, pilot := b.View().Pilots.OwnedBy(a.Player())
		return heard == "héllo <b>" && ship != nil && ship.Aim == fixed.One && pilot.Name == "Ace"
	})
	if rtt := b.Stats().RTT; rtt < 55*time.Millisecond {
		t.Errorf("the added link leaves a round trip of %v", rtt)
	}
	a.Close()
	if err := a.Update(time.Now(), arena.Input{}); !errors.Is(err, client.ErrClosed) {
		t.Errorf("a closed session gave %v", err)
	}
	eventually(t, "the leave", func() bool {
		update(t, b, arena.Input{})
		return b.View().Ships.Len() == 1
	})
	m.Stop()
	var err error
	eventually(t, "the goodbye", func() bool {
		err = b.Update(time.Now(), arena.Input{})
		return err != nil
	})
	if failure := m.Wait(); failure != nil || !errors.Is(err, client.ErrClosed) {
		t.Errorf("Wait gave %v and the client %v", failure, err)
	}
}

func TestJoinErrorsNameTheirCause(t *testing.T) {
	s, m := start(t, options{MaxPlayers: 1})
	other, newer := arena.Game, arena.Game
	other.Name, newer.Version = "duel", "2"
	type patched struct{ Extra int }
	reshaped := sametick.Game[patched, arena.Input]{Name: "arena", Version: "1", Step: func(*patched, *sametick.Tick[arena.Input]) {}}
	check := func(err, want error, text string) {
		t.Helper()
		if !errors.Is(err, want) || !strings.Contains(err.Error(), text) {
			t.Errorf("got %v, not %v with %q", err, want, text)
		}
	}
	_, err := client.Join(t.Context(), &other, m.Invite(), client.Options{})
	check(err, client.ErrWrongGame, `"duel"`)
	_, err = client.Join(t.Context(), &newer, m.Invite(), client.Options{})
	check(err, client.ErrWrongVersion, `"2"`)
	_, err = client.Join(t.Context(), &reshaped, m.Invite(), client.Options{})
	check(err, client.ErrWrongSchema, "fields or tags")
	_, err = client.Join(t.Context(), &arena.Game, s.Addr()+"#"+strings.Repeat("a", 26), client.Options{})
	check(err, client.ErrWrongServer, "fingerprint")
	join(t, m.Invite(), client.Options{})
	_, err = client.Join(t.Context(), &arena.Game, m.Invite(), client.Options{})
	check(err, client.ErrFull, "full")
}

func TestJoinGivesUpWithItsContextAndAdmitWithTheMatch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var released atomic.Bool
	_, m := start(t, options{Hooks: hooks{
		Admit: func(admitting context.Context, _ sametick.Identity, _ string) (func(*arena.State, sametick.Player), error) {
			cancel()
			<-admitting.Done()
			released.Store(errors.Is(admitting.Err(), context.Canceled))
			return nil, admitting.Err()
		},
	}})
	if _, err := client.Join(ctx, &arena.Game, m.Invite(), client.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Join gave %v", err)
	}
	m.Stop()
	if err := m.Wait(); err != nil || !released.Load() {
		t.Errorf("Wait gave %v, and Admit was cancelled: %t", err, released.Load())
	}
}

func TestGarbageIsCountedAndDrawsNoReply(t *testing.T) {
	s, m := start(t, options{})
	player := join(t, m.Invite(), client.Options{})
	junk, err := net.Dial("udp", s.Addr())
	if err != nil {
		t.Fatal(err)
	}
	defer junk.Close()
	sizes := []int{0, 1, 17, 18, 50, 326, 1077, 1078, 1079, 1400, 9000}
	for i, size := range sizes {
		datagram := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{byte(i)}).Read(datagram)
		if size > 1000 {
			copy(datagram, "\x00NETCODE 1.02\x00")
		}
		if _, err := junk.Write(datagram); err != nil {
			t.Fatal(err)
		}
	}
	eventually(t, "the count", func() bool {
		update(t, player, arena.Input{})
		return metric(t, s.Addr(), `dropped_datagrams_total{cause="malformed"}`)+metric(t, s.Addr(), `dropped_datagrams_total{cause="unknown_sender"}`) >= float64(len(sizes))
	})
	_ = junk.SetReadDeadline(time.Now().Add(100 * time.Millisecond))
	if n, err := junk.Read(make([]byte, 2000)); !errors.Is(err, os.ErrDeadlineExceeded) || m.Stats().Players != 1 {
		t.Errorf("a reply of %d bytes (%v), with %d players", n, err, m.Stats().Players)
	}
}

func TestHTTPServesHealthAndTheGamesHandler(t *testing.T) {
	page := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "page") })
	s := listen(t, server.Config{Handler: page})
	for path, want := range map[string]string{"/healthz": "ok\n", "/": "page"} {
		if status, body := get(t, s.Addr(), path); status != http.StatusOK || body != want {
			t.Errorf("%s gave %d, %q", path, status, body)
		}
	}
}

func TestListenErrorsNameTheirCauseAndFreeThePort(t *testing.T) {
	running, closed := listen(t, server.Config{}), listen(t, server.Config{})
	closed.Close()
	free := closed.Addr()
	for want, cfg := range map[string]server.Config{
		running.Addr():   {Addr: running.Addr()},
		"nonsense":       {Addr: "nonsense"},
		"origin":         {Addr: free, Origins: []string{"["}},
		"DSCP":           {Addr: free, DSCP: 64},
		"public address": {Addr: free, PublicAddr: "game.example:0"},
		"0.0.0.0":        {Addr: free, PublicAddr: "0.0.0.0"},
		"WebTransport":   {Addr: free, WebTransportAddr: "nonsense"},
		"metrics":        {Addr: free, MetricsAddr: running.Addr()},
	} {
		if _, err := server.Listen(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v does not mention %q", err, want)
		}
	}
	listen(t, server.Config{Addr: free})
}

func TestHostErrorsNameTheirCauseAndFreeTheName(t *testing.T) {
	s, _ := start(t, options{Name: "first"})
	for want, opts := range map[string]options{
		"-1 players":  {MaxPlayers: -1},
		"cannot name": {Name: "a/b"},
		"is taken":    {Name: "first"},
		"no database": {Name: "second", Hooks: hooks{Start: func(*arena.State) error { return errors.New("no database") }}},
		"panicked":    {Name: "second", Hooks: hooks{Start: func(*arena.State) error { panic("no level") }}},
	} {
		if _, err := server.Host(s, &arena.Game, opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error %v does not mention %q", err, want)
		}
	}
	host(t, s, &arena.Game, options{Name: "second"})
}

// The count is the whole process's, so it covers the sockets, the cipher, the
// server's loop and the clients. Buffers grow until they have met their
// high-water marks, so this waits for a stretch of ticks with no allocation at
// all, which one made on every tick or packet would never allow.
func TestSixtyFourPlayersAllocateNothingOnceRunning(t *testing.T) {
	if testing.Short() {
		t.Skip("it needs most of a core for several seconds")
	}
	const players, rate, stretch = 64, 30, 20
	_, m := start(t, options{TickRate: rate, Settings: map[string]string{"harmless": "true"}})
	var joining sync.WaitGroup
	var sessions [players]*session
	var failures [players]error
	for i := range sessions {
		joining.Go(func() { sessions[i], failures[i] = client.Join(t.Context(), &arena.Game, m.Invite(), client.Options{}) })
	}
	joining.Wait()
	var bots []func(*arena.State, time.Duration) arena.Input
	for i, session := range sessions {
		if failures[i] != nil {
			t.Fatal(failures[i])
		}
		defer session.Close()
		bots = append(bots, arena.Game.Bot(session.Player(), 1))
	}
	ticker, began := time.NewTicker(time.Second/rate), time.Now()
	defer ticker.Stop()
	var before, after runtime.MemStats
	for range 150 {
		runtime.ReadMemStats(&before)
		for range stretch {
			<-ticker.C
			for i, session := range sessions {
				update(t, session, bots[i](session.View(), time.Since(began)))
			}
		}
		if runtime.ReadMemStats(&after); after.Mallocs == before.Mallocs {
			return
		}
	}
	t.Errorf("the last %d ticks still made %d allocations", stretch, after.Mallocs-before.Mallocs)
}

func TestACommandSentJustBeforeCloseRuns(t *testing.T) {
	var heard atomic.Bool
	_, m := start(t, options{Hooks: hooks{AfterTick: func(s *arena.State, _ uint64) {
		for range s.Lines.All() {
			heard.Store(true)
		}
	}}})
	player := join(t, m.Invite(), client.Options{})
	update(t, player, arena.Input{})
	if err := player.View().Chat.Send(arena.Say{Text: "gg"}); err != nil {
		t.Fatal(err)
	}
	player.Close()
	eventually(t, "the line and the leave", func() bool { return heard.Load() && m.Stats().Players == 0 })
}
