//go:build !js

package server_test

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/pass"
	"github.com/sametick/sametick/server"
)

type closingBuffer struct {
	bytes.Buffer
	closed chan struct{}
}

func (b *closingBuffer) Close() error {
	close(b.closed)
	return nil
}

func TestAPlacedMatchIsPlayedRejoinedAndReported(t *testing.T) {
	for _, sync := range []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback} {
		t.Run(sync.String(), func(t *testing.T) {
			t.Parallel()
			l, record := newMockLobby(t), &closingBuffer{closed: make(chan struct{})}
			var teams atomic.Int64
			l.enlist(server.Fleet{}, func(server.Order) (contestOptions, error) {
				return contestOptions{Record: record, Hooks: sametick.Hooks[contest]{
					Admit: func(_ context.Context, who sametick.Identity, _ string) (func(*contest, sametick.Player), error) {
						teams.Add(int64(who.Team))
						return nil, nil
					},
				}}, nil
			})
			order := orderOf("m", 2)
			order.Sync = sync.String()
			m := l.place(order)
			steps := func(s *contestant) uint32 {
				_, r := s.View().Runners.OwnedBy(s.Player())
				return r.Steps
			}
			a, b := l.join(m, 1), l.join(m, 2)
			run := func(s *contestant, until uint32) {
				eventually(t, "running", func() bool {
					if err := errors.Join(s.Update(time.Now(), move{Run: true}), b.Update(time.Now(), move{})); err != nil {
						t.Fatal(err)
					}
					_, seen := b.View().Runners.OwnedBy(s.Player())
					return seen != nil && seen.Steps >= until
				})
			}
			run(a, 10)
			again := l.join(m, 1)
			if err := playOut(t, a, move{}); !errors.Is(err, client.ErrReplaced) || again.Player() != a.Player() || steps(again) < 10 {
				t.Fatalf("the old session got %v, and the new one player %d with %d steps", err, again.Player(), steps(again))
			}
			run(again, steps(again)+20)
			if err := errors.Join(playOut(t, again, move{Win: true}), playOut(t, b, move{})); !errors.Is(err, client.ErrEnded) {
				t.Fatal(err)
			}
			l.wantResult("false [{1 1} {2 2}] []")
			if log := b.View().Log; log != "account1 A 2;account2 B 3;" || teams.Load() != 5 || b.Model() != sync {
				t.Errorf("Step saw %q under %v, and Admit teams that add up to %d", log, b.Model(), teams.Load())
			}
			if desyncs := again.Stats().Desyncs + b.Stats().Desyncs; desyncs > 0 {
				t.Errorf("there were %d desyncs", desyncs)
			}
			<-record.closed
			replay, err := client.OpenReplay(&contestGame, bytes.NewReader(record.Bytes()), int64(record.Len()), client.ReplayOptions{})
			if err == nil {
				err = replay.Verify()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
}

func TestOnlyAGoodPassGetsIn(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	l.enlist(server.Fleet{}, nil)
	order := orderOf("m", 2)
	order.Sync, order.Places[1].Left = "lockstep", true
	m := l.place(order)
	long := placeOf(3)
	long.Name = strings.Repeat("n", sametick.MaxName+1)
	for _, c := range []struct {
		pass, want string
		opts       client.Options
	}{
		{pass: "", want: "join through the lobby"},
		{pass: pass.Sign([]byte("another match's"), placeOf(1)), want: "join through the lobby"},
		{pass: passOf(m, 2), want: "given up"},
		{pass: pass.Sign(order.Key, long), want: "out of range"},
		{pass: passOf(m, 1), want: "no companions", opts: client.Options{Companions: []string{"Friend"}}},
		{pass: passOf(m, 1), want: "no companions", opts: client.Options{Spectator: true}},
	} {
		if _, err := l.tryJoin(m, c.pass, c.opts); !errors.Is(err, client.ErrRefused) || !strings.Contains(err.Error(), c.want) {
			t.Errorf("the pass %q gave %v, and not %q", c.pass, err, c.want)
		}
	}
	if log := l.join(m, 3).View().Log; log != "account3 C 4;" {
		t.Errorf("a pass that came before its place gave %q", log)
	}
}

func TestLeaversAreReportedInOrderAndAnEmptyMatchEnds(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	l.enlist(server.Fleet{}, nil)
	m := l.place(orderOf("m", 3))
	a, b, c := l.join(m, 1), l.join(m, 2), l.join(m, 3)
	c.Close()
	l.await("the report of the quitter", func() bool { return slices.Equal(l.running("m").Left, []int{3}) })
	if _, err := l.tryJoin(m, passOf(m, 3), client.Options{}); !errors.Is(err, client.ErrRefused) {
		t.Errorf("a quitter came back with %v", err)
	}
	l.change(func() { l.orders[0].Places[0].Left = true })
	if err := playOut(t, a, move{}); !errors.Is(err, client.ErrKicked) {
		t.Errorf("one who left through the lobby got %v", err)
	}
	b.Close()
	l.wantResult("false [] [3 1 2]")
}

func TestThoseWhoNeverComeHaveLeft(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	l.enlist(server.Fleet{JoinTimeout: 2 * time.Second}, nil)
	m := l.place(orderOf("m", 1))
	a := l.join(m, 1)
	l.change(func() { l.orders[0].Places = append(l.orders[0].Places, placeOf(2)) })
	l.await("the report of the absentee", func() bool { return len(l.running("m").Left) > 0 })
	_ = playOut(t, a, move{Win: true})
	l.wantResult("false [{1 1}] [2]")
}

func TestAMatchThatNobodyReachesIsVoidAndStartsOnce(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	l.forgets = true
	var starts atomic.Int64
	l.enlist(server.Fleet{JoinTimeout: time.Millisecond}, func(o server.Order) (contestOptions, error) {
		if o.ID == "m" {
			starts.Add(1)
		}
		return contestOptions{}, nil
	})
	l.change(func() { l.orders = []api.Order{orderOf("m", 1)} })
	l.wantResult("true [] [1]")
	for i, id := range []string{"n", "o"} {
		l.change(func() { l.orders = append(l.orders, orderOf(id, 1)) })
		l.await("a later match", func() bool { return len(l.results) >= i+2 })
	}
	if starts.Load() != 1 {
		t.Errorf("it was started %d times", starts.Load())
	}
}

func TestPlayAndDrainOutlastTheLobby(t *testing.T) {
	t.Parallel()
	broken := httptest.NewServer(http.NotFoundHandler())
	defer broken.Close()
	l := newMockLobby(t)
	s, wait := l.enlist(server.Fleet{Lobby: []string{broken.URL}, Region: "north", Capacity: 3}, nil)
	m := l.place(orderOf("m", 2))
	drained := make(chan error, 1)
	go func() { drained <- s.Drain(t.Context()) }()
	l.await("the report of the drain", func() bool {
		r := l.report
		return r.Draining && r.Region == "north" && r.Capacity == 3 && r.Build.Version == "7" && r.Probe == "http://"+s.Addr()+"/healthz"
	})
	l.change(func() { l.orders = append(l.orders, orderOf("late", 1)) })
	l.await("a later report", func() bool { return l.report.Known == strconv.Itoa(l.revision) })
	l.await("the silence about the late order", func() bool { return l.running("late").ID == "" })
	l.change(func() { l.down = true })
	a, b := l.join(m, 1), l.join(m, 2)
	if err := errors.Join(playOut(t, b, move{Win: true}), playOut(t, a, move{})); !errors.Is(err, client.ErrEnded) {
		t.Fatal(err)
	}
	l.change(func() { l.failed = 0 })
	l.await("more tries", func() bool { return l.failed >= 2 })
	if len(drained) > 0 {
		t.Fatal("Drain did not wait for the result")
	}
	l.change(func() { l.down = false })
	if err := errors.Join(<-drained, wait()); err != nil {
		t.Error(err)
	}
	l.wantResult("false [{1 2} {2 1}] []")
}

func TestAMatchThatIsCutShortIsVoid(t *testing.T) {
	t.Parallel()
	var fail atomic.Bool
	for name, cut := range map[string]func(*mockLobby, *server.Server){
		"by Close":   func(_ *mockLobby, s *server.Server) { go s.Close() },
		"by a panic": func(*mockLobby, *server.Server) { fail.Store(true) },
	} {
		t.Run(name, func(t *testing.T) {
			l := newMockLobby(t)
			s, _ := l.enlist(server.Fleet{}, func(server.Order) (opts contestOptions, _ error) {
				opts.Hooks.AfterTick = func(*contest, uint64) {
					if fail.Swap(false) {
						panic("a bug")
					}
				}
				return opts, nil
			})
			a := l.join(l.place(orderOf("m", 2)), 1)
			cut(l, s)
			if err := playOut(t, a, move{}); !errors.Is(err, client.ErrClosed) {
				t.Error(err)
			}
			l.wantResult("true [] []")
		})
	}
}

func TestEnlistReportsAHookThatFailed(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	s, wait := l.enlist(server.Fleet{}, func(server.Order) (opts contestOptions, _ error) {
		opts.Hooks.Stop = func(*contest, []sametick.Result) error { return errors.New("the disk is full") }
		return opts, nil
	})
	l.place(orderOf("m", 1))
	go s.Close()
	if err := wait(); err == nil || !strings.Contains(err.Error(), "hook failed in 1 of") {
		t.Errorf("Enlist returned %v", err)
	}
}

func TestAMatchThatTheLobbyDropsStopsAndMayBePlacedAgain(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	l.enlist(server.Fleet{}, nil)
	a := l.join(l.place(orderOf("m", 1)), 1)
	l.change(func() { l.orders = nil })
	l.await("the end of its reports", func() bool { return len(l.report.Matches) == 0 })
	l.change(func() { l.orders = []api.Order{orderOf("m", 1)} })
	if err := playOut(t, a, move{}); !errors.Is(err, client.ErrClosed) {
		t.Error(err)
	}
	_ = playOut(t, l.join(l.started("m"), 1), move{Win: true})
	l.wantResult("false [{1 1}] []")
}

func TestOneWhoNeverCameOutlastsNobody(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	l.enlist(server.Fleet{}, nil)
	l.join(l.place(orderOf("m", 2)), 1).Close()
	l.await("the report of the quitter", func() bool { return len(l.running("m").Left) > 0 })
	l.change(func() { l.orders[0].Places[1].Left = true })
	l.wantResult("false [] [2 1]")
}

func TestCloseGivesUpOnALobbyThatStaysDown(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	s, wait := l.enlist(server.Fleet{}, nil)
	l.place(orderOf("m", 2))
	l.change(func() { l.down = true })
	s.Close()
	if err := wait(); err == nil || !strings.Contains(err.Error(), "results of 1") {
		t.Error(err)
	}
}

func TestBadOrdersAreRefusedWithTheReason(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	l.enlist(server.Fleet{RoomSettings: []string{"laps"}}, func(o server.Order) (contestOptions, error) {
		switch o.Mode {
		case "unknown":
			return contestOptions{}, errors.New("no such mode")
		case "buggy":
			panic("a detail that is not for players")
		}
		return contestOptions{MaxPlayers: 4, Settings: map[string]string{"laps": "1"}}, nil
	})
	for i, c := range []struct {
		want  string
		spoil func(*api.Order)
	}{
		{`setting "tracks"`, func(o *api.Order) { o.Settings = map[string]string{"tracks": "a file"} }},
		{"laps", func(o *api.Order) { o.Settings = map[string]string{"laps": "10"} }},
		{"telepathy", func(o *api.Order) { o.Sync = "telepathy" }},
		{"limit is 4", func(o *api.Order) { o.Teams = 5 }},
		{"lacks", func(o *api.Order) { o.Key = nil }},
		{"cannot name", func(o *api.Order) { o.ID = "../m" }},
		{"no such mode", func(o *api.Order) { o.Mode = "unknown" }},
		{"the server failed", func(o *api.Order) { o.Mode = "buggy" }},
	} {
		order := orderOf(string(rune('a'+i)), 1)
		order.Room = true
		c.spoil(&order)
		if m := l.place(order); !strings.Contains(m.Refusal, c.want) || m.Invite != "" {
			t.Errorf("wanted a refusal with %q, and got %+v", c.want, m)
		}
	}
	order := orderOf("good", 1)
	order.Room, order.Settings = true, map[string]string{"laps": "3"}
	if log := l.join(l.place(order), 1).View().Log; !strings.HasPrefix(log, "3 laps;") {
		t.Errorf("an allowed setting gave %q", log)
	}
}

func TestAnIdleServerTakesItsLeave(t *testing.T) {
	t.Parallel()
	l := newMockLobby(t)
	l.orders = []api.Order{orderOf("m", 1)}
	_, wait := l.enlist(server.Fleet{MaxIdle: time.Nanosecond, JoinTimeout: 100 * time.Millisecond}, nil)
	if err := wait(); err != nil {
		t.Fatal(err)
	}
	l.wantResult("true [] [1]") // an order that crossed its notice was still run
	l.await("the notice", func() bool { return l.report.Draining })
}

func TestEnlistExplainsABadFleet(t *testing.T) {
	t.Parallel()
	l, s := newMockLobby(t), listen(t, server.Config{})
	for want, fleet := range map[string]server.Fleet{
		"no lobby":     {Secret: "s"},
		"no secret":    {Lobby: []string{l.url}},
		"line break":   {Lobby: []string{l.url}, Secret: "s\n"},
		"http://":      {Lobby: []string{"127.0.0.1:7700"}, Secret: "s"},
		"negative":     {Lobby: []string{l.url}, Secret: "s", Capacity: -1},
		"wrong secret": {Lobby: []string{l.url + "/"}, Secret: "s"},
	} {
		if err := server.Enlist(t.Context(), s, &contestGame, fleet, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("wanted %q, and got %v", want, err)
		}
	}
}
