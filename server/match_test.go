//go:build !js

package server_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

// ending updates a session until it fails, and returns the error.
func ending(t *testing.T, s *session) (err error) {
	t.Helper()
	eventually(t, "the goodbye", func() bool {
		err = s.Update(time.Now(), arena.Input{})
		return err != nil
	})
	return err
}

// playsOn requires that a session gets new snapshots.
func playsOn(t *testing.T, s *session) {
	t.Helper()
	before := s.Stats().Updates
	eventually(t, "more snapshots", func() bool {
		update(t, s, arena.Input{})
		return s.Stats().Updates > before+10
	})
}

func TestMatchesShareAPortAndNothingElse(t *testing.T) {
	s := listen(t, server.Config{})
	var matches []*server.Match
	var players []*session
	for i := range 4 {
		m := host(t, s, &arena.Game, options{TickRate: 30 + 10*i})
		player := join(t, m.Invite(), client.Options{Name: m.Name()})
		if m.Name() != strconv.Itoa(i+1) || player.TickRate() != 30+10*i {
			t.Fatalf("match %q ticks at %d", m.Name(), player.TickRate())
		}
		if err := player.View().Chat.Send(arena.Say{Text: m.Name()}); err != nil {
			t.Fatal(err)
		}
		matches, players = append(matches, m), append(players, player)
	}
	heard := make([]string, len(players))
	eventually(t, "every line", func() bool {
		done := true
		for i, player := range players {
			update(t, player, arena.Input{})
			for line := range player.View().Lines.All() {
				heard[i] += line.Value.Text
			}
			done = done && heard[i] != "" && player.Stats().Updates > 20
		}
		return done
	})
	for i, m := range matches {
		if heard[i] != m.Name() || players[i].View().Pilots.Len() != 1 || m.Stats().Players != 1 {
			t.Errorf("match %s heard %q, and has %+v", m.Name(), heard[i], m.Stats())
		}
	}
	if n := metric(t, s.Addr(), `dropped_datagrams_total{cause="unauthentic"}`); n != 0 {
		t.Errorf("%v packets reached a match that has no key for them", n)
	}
}

func TestABlockedMatchHoldsUpNoOther(t *testing.T) {
	blocked, release := make(chan struct{}), make(chan struct{})
	defer close(release)
	s, _ := start(t, options{Hooks: hooks{AfterTick: func(_ *arena.State, tick uint64) {
		if tick == 2 {
			close(blocked)
			<-release
		}
	}}})
	<-blocked
	playsOn(t, join(t, host(t, s, &arena.Game, options{}).Invite(), client.Options{}))
}

func TestNoNameMeansTheOldestMatchInPlay(t *testing.T) {
	s := listen(t, server.Config{})
	refused := func(invite string) {
		t.Helper()
		if _, err := client.Join(t.Context(), &arena.Game, invite, client.Options{}); !errors.Is(err, client.ErrNoMatch) {
			t.Errorf("%s gave %v", invite, err)
		}
	}
	refused(s.Addr())
	first, _ := host(t, s, &arena.Game, options{Name: "z", TickRate: 30}), host(t, s, &arena.Game, options{Name: "a", TickRate: 40})
	refused(s.Addr() + "/b")
	player := join(t, s.Addr(), client.Options{})
	first.Stop()
	if err := ending(t, player); !errors.Is(err, client.ErrClosed) || first.Wait() != nil || player.TickRate() != 30 {
		t.Errorf("the first match, at %d Hz, ended with %v", player.TickRate(), err)
	}
	refused(first.Invite())
	if rate := join(t, s.Addr(), client.Options{}).TickRate(); rate != 40 {
		t.Errorf("joined a match at %d Hz", rate)
	}
}

// logBuffer may be read while the server writes.
type logBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// faulty is the arena, which calls trip wherever the host runs its code.
func faulty(trip func(place string)) (*sametick.Game[arena.State, arena.Input], hooks) {
	game := arena.Game
	game.Step = func(s *arena.State, t *sametick.Tick[arena.Input]) {
		trip("Step")
		arena.Game.Step(s, t)
	}
	game.Relevance = func(*arena.State, sametick.Player, sametick.Entity) sametick.Relevance {
		trip("Relevance")
		return sametick.Relevance{Priority: 1}
	}
	return &game, hooks{
		AfterTick: func(*arena.State, uint64) { trip("AfterTick") },
		Stop:      func(*arena.State, []sametick.Result) error { trip("Stop"); return nil },
		Admit: func(context.Context, sametick.Identity, string) (func(*arena.State, sametick.Player), error) {
			trip("Admit")
			return func(*arena.State, sametick.Player) { trip("seated") }, nil
		},
		Leave: func(*arena.State, sametick.Player, sametick.Identity, sametick.LeaveReason) func(context.Context) error {
			trip("Leave")
			return func(context.Context) error { trip("save"); return nil }
		},
	}
}

func TestAPanicEndsOnlyItsMatch(t *testing.T) {
	for _, place := range []string{"Step", "Relevance", "AfterTick", "Admit", "seated", "Leave", "save", "Stop"} {
		t.Run(place, func(t *testing.T) {
			var log logBuffer
			var armed atomic.Bool
			s := listen(t, server.Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
			game, hooks := faulty(func(at string) {
				if at == place && armed.Load() {
					panic("secret " + place)
				}
			})
			doomed, healthy := host(t, s, game, options{Name: "doomed", Hooks: hooks}), host(t, s, &arena.Game, options{})
			victim, bystander := join(t, doomed.Invite(), client.Options{}), join(t, healthy.Invite(), client.Options{})
			armed.Store(true)
			switch place {
			case "Admit", "seated":
				if _, err := client.Join(t.Context(), &arena.Game, doomed.Invite(), client.Options{}); err == nil || strings.Contains(err.Error(), "secret") {
					t.Errorf("the join that panicked gave %v", err)
				}
			case "Leave", "save":
				join(t, doomed.Invite(), client.Options{}).Close()
			case "Stop":
				doomed.Stop()
			}
			if err := ending(t, victim); !errors.Is(err, client.ErrClosed) || strings.Contains(err.Error(), "secret") {
				t.Errorf("the player was told %v", err)
			}
			if err := doomed.Wait(); !errors.Is(err, server.ErrPanicked) || !strings.Contains(err.Error(), "secret "+place) {
				t.Errorf("Wait gave %v", err)
			}
			if text := log.String(); !strings.Contains(text, `"the game panicked" match=doomed`) || !strings.Contains(text, "server_test.faulty") {
				t.Errorf("the log lacks the match or the stack:\n%s", text)
			}
			playsOn(t, bystander)
			if panics, matches := metric(t, s.Addr(), "panics_total"), metric(t, s.Addr(), "matches"); panics != 1 || matches != 1 {
				t.Errorf("%v panics and %v matches", panics, matches)
			}
		})
	}
}

func TestDrainingLetsMatchesPlayUntilTheyAreEmpty(t *testing.T) {
	s, busy := start(t, options{})
	empty := host(t, s, &arena.Game, options{})
	player := join(t, busy.Invite(), client.Options{})
	drained := make(chan error, 1)
	go func() { drained <- s.Drain(t.Context()) }()
	if err := empty.Wait(); err != nil {
		t.Error(err)
	}
	playsOn(t, player)
	if status, body := get(t, s.Addr(), "/healthz"); status != http.StatusServiceUnavailable || metric(t, s.Addr(), "draining") != 1 {
		t.Errorf("/healthz gave %d, %q", status, body)
	}
	if _, err := client.Join(t.Context(), &arena.Game, busy.Invite(), client.Options{}); !errors.Is(err, client.ErrDraining) {
		t.Errorf("a new player got %v", err)
	}
	if _, err := server.Host(s, &arena.Game, options{}); !errors.Is(err, server.ErrClosed) {
		t.Errorf("Host gave %v", err)
	}
	playsOn(t, player)
	if len(drained) != 0 {
		t.Error("Drain returned with a player in a match")
	}
	player.Close()
	if err := <-drained; err != nil {
		t.Error(err)
	}
}

func TestDrainingStopsWhatIsLeftAtItsDeadline(t *testing.T) {
	s, m := start(t, options{})
	player := join(t, m.Invite(), client.Options{})
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if err := s.Drain(ctx); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("Drain gave %v", err)
	}
	if err := ending(t, player); !errors.Is(err, client.ErrClosed) || m.Wait() != nil {
		t.Errorf("the player was told %v, and Wait gave %v", err, m.Wait())
	}
}

func TestStatsDescribeEachConnection(t *testing.T) {
	_, m := start(t, options{})
	near, far := join(t, m.Invite(), client.Options{}), join(t, m.Invite(), client.Options{Link: "delay=40ms"})
	var stats server.Stats
	eventually(t, "the far player's round trip", func() bool {
		update(t, near, arena.Input{})
		update(t, far, arena.Input{})
		stats = m.Stats()
		return len(stats.Connections) == 2 && stats.Connections[1].RTT >= 70*time.Millisecond
	})
	for i, player := range []*session{near, far} {
		if c := stats.Connections[i]; c.Player != player.Player() || !c.Connected || min(c.BytesSent, c.BytesReceived, c.PacketsSent, int64(c.Rate)) <= 0 {
			t.Errorf("player %d has %+v", player.Player(), c)
		}
	}
}

func TestMetricsCountEveryMatchAndOutliveIt(t *testing.T) {
	s, m := start(t, options{})
	stays := join(t, m.Invite(), client.Options{})
	join(t, host(t, s, &arena.Game, options{}).Invite(), client.Options{}).Close()
	want := func(figures map[string]float64) {
		t.Helper()
		for name, value := range figures {
			eventually(t, fmt.Sprint(name, " = ", value), func() bool { return metric(t, s.Addr(), name) == value })
		}
	}
	want(map[string]float64{"matches": 2, "players": 1, "joins_total": 2, `leaves_total{reason="quit"}`: 1})
	m.Stop()
	if err := ending(t, stays); !errors.Is(err, client.ErrClosed) || m.Wait() != nil {
		t.Fatal(err, m.Wait())
	}
	want(map[string]float64{"matches": 1, "players": 0, "joins_total": 2, `leaves_total{reason="match_ended"}`: 1, "resumes_total": 0})
	for _, name := range []string{"sent_bytes_total", "received_bytes_total", "sent_packets_total", "tick_duration_seconds_count"} {
		if metric(t, s.Addr(), name) <= 0 {
			t.Errorf("%s is zero", name)
		}
	}
}

func TestMetricsCanBeMovedOrTurnedOff(t *testing.T) {
	var log logBuffer
	moved := listen(t, server.Config{MetricsAddr: "127.0.0.1:0", Logger: slog.New(slog.NewTextHandler(&log, nil))})
	for _, s := range []*server.Server{moved, listen(t, server.Config{MetricsAddr: server.Off})} {
		if status, _ := get(t, s.Addr(), "/metrics"); status != http.StatusNotFound {
			t.Errorf("the game's port gave %d", status)
		}
	}
	host(t, moved, &arena.Game, options{})
	_, rest, _ := strings.Cut(log.String(), `"serving metrics" addr=`)
	if addr, _, _ := strings.Cut(rest, "\n"); metric(t, addr, "matches") != 1 {
		t.Error("the metrics' own port does not count the match")
	}
}

func TestSendReachesPlayersUntilTheMatchIsOver(t *testing.T) {
	_, m := start(t, options{Hooks: hooks{Message: func(*arena.State, sametick.Message, func(sametick.Message) error) bool { return true }}})
	player := join(t, m.Invite(), client.Options{})
	notice := sametick.Message{To: sametick.Everyone, Data: []byte("restarting soon")}
	if err := m.Send(notice); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the message", func() bool {
		update(t, player, arena.Input{})
		got := player.Messages()
		return len(got) == 1 && got[0].From == sametick.Host && bytes.Equal(got[0].Data, notice.Data)
	})
	m.Stop()
	if failure, err := m.Wait(), m.Send(notice); failure != nil || !errors.Is(err, server.ErrEnded) {
		t.Errorf("Wait gave %v, and then Send %v", failure, err)
	}
}
