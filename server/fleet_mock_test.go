//go:build !js

package server_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/lobby/api"
	"github.com/sametick/sametick/internal/lobby/pass"
	"github.com/sametick/sametick/server"
)

// contest is a game that writes down who comes and goes, and ends when a player says so.
type contest struct {
	Log     string `net:"max=1000"`
	Runners sametick.Table[runner]
}

type runner struct{ Steps uint32 }

type move struct{ Run, Win bool }

type (
	contestant     = client.Session[contest, move]
	contestOptions = server.Options[contest]
)

var contestGame = sametick.Game[contest, move]{
	Name: "contest", Version: "7",
	Setup: func(s *contest, setup *sametick.Setup) error {
		if laps := setup.Int("laps", 0, 0, 9); laps > 0 {
			s.Log = fmt.Sprintf("%d laps;", laps)
		}
		return nil
	},
	Step: func(s *contest, t *sametick.Tick[move]) {
		for _, p := range t.Joined() {
			who := t.Identity(p)
			s.Log += fmt.Sprintf("%s %s %d;", who.Account, who.Name, who.Team)
			s.Runners.Spawn(p, runner{})
		}
		for p, why := range t.Left() {
			s.Log += fmt.Sprintf("%s %v;", t.Identity(p).Name, why)
		}
		for id, r := range s.Runners.Simulated() {
			p := s.Runners.Owner(id)
			if t.Input(p).Run {
				r.Steps += uint32(t.Identity(p).Team) // a peer with the wrong team desyncs
			}
			if t.Input(p).Win {
				t.End(sametick.Result{Player: p, Rank: 1})
			}
		}
	},
}

const fleetSecret = "a secret of the fleet"

// mockLobby has the lobby's routes for servers.
type mockLobby struct {
	t   *testing.T
	url string

	mu       sync.Mutex
	changed  chan struct{}
	revision int
	orders   []api.Order
	report   api.Server
	results  []api.Result
	down     bool
	failed   int  // calls, while down
	forgets  bool // to drop an order once it has the result
}

func newMockLobby(t *testing.T) *mockLobby {
	l := &mockLobby{t: t, changed: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc(api.SyncServer, l.sync)
	mux.HandleFunc(api.PostResult, l.result)
	web := httptest.NewServer(mux)
	t.Cleanup(web.Close)
	l.url = web.URL
	return l
}

func (l *mockLobby) change(f func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	f()
	l.revision++
	close(l.changed)
	l.changed = make(chan struct{})
}

func (l *mockLobby) await(what string, done func() bool) {
	l.t.Helper()
	eventually(l.t, what, func() bool {
		l.mu.Lock()
		defer l.mu.Unlock()
		return done()
	})
}

func reply[T any](w http.ResponseWriter, status int, body T) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func take[T any](l *mockLobby, w http.ResponseWriter, r *http.Request) (body T, ok bool) {
	err := json.NewDecoder(r.Body).Decode(&body)
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.down:
		l.failed++
		reply(w, http.StatusServiceUnavailable, api.Error{Code: api.Unavailable})
	case r.Header.Get("Authorization") != "Bearer "+fleetSecret:
		reply(w, http.StatusUnauthorized, api.Error{Code: api.Unauthorized, Message: "wrong secret"})
	default:
		return body, err == nil
	}
	return body, false
}

func (l *mockLobby) sync(w http.ResponseWriter, r *http.Request) {
	report, ok := take[api.Server](l, w, r)
	if !ok {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if report.Sequence > l.report.Sequence {
		l.report = report
	}
	if changed := l.changed; report.Known == strconv.Itoa(l.revision) {
		l.mu.Unlock()
		select {
		case <-changed:
		case <-r.Context().Done():
		}
		l.mu.Lock()
	}
	reply(w, http.StatusOK, api.Orders{Revision: strconv.Itoa(l.revision), Matches: l.orders})
}

func (l *mockLobby) result(w http.ResponseWriter, r *http.Request) {
	if result, ok := take[api.Result](l, w, r); ok {
		l.change(func() {
			l.results = append(l.results, result)
			l.orders = slices.DeleteFunc(l.orders, func(o api.Order) bool { return o.ID == result.Match && !l.forgets })
		})
		reply(w, http.StatusOK, struct{}{})
	}
}

// enlist returns the server, and what waits for the error of Enlist.
func (l *mockLobby) enlist(fleet server.Fleet, options func(server.Order) (contestOptions, error)) (*server.Server, func() error) {
	s, done := listen(l.t, server.Config{WebTransportAddr: server.Off}), make(chan error, 1)
	fleet.Lobby, fleet.Secret = append(fleet.Lobby, l.url), fleetSecret
	go func() { done <- server.Enlist(context.Background(), s, &contestGame, fleet, options) }()
	return s, func() error { return <-done }
}

func placeOf(number int) api.Place {
	return api.Place{Number: number, Account: fmt.Sprint("account", number), Name: string(rune('A' + number - 1)), Team: number + 1}
}

func orderOf(id string, places int) api.Order {
	order := api.Order{ID: id, Key: []byte("the key of " + id), Mode: "race", Teams: 4, TeamSize: 1}
	for i := range places {
		order.Places = append(order.Places, placeOf(i+1))
	}
	return order
}

// place returns once the server has started or refused the order.
func (l *mockLobby) place(order api.Order) api.Running {
	l.t.Helper()
	l.change(func() { l.orders = append(l.orders, order) })
	return l.started(order.ID)
}

func (l *mockLobby) started(id string) (running api.Running) {
	l.t.Helper()
	l.await("the report of the match", func() bool {
		running = l.running(id)
		return running.ID != ""
	})
	return running
}

func (l *mockLobby) running(id string) api.Running {
	if i := slices.IndexFunc(l.report.Matches, func(r api.Running) bool { return r.ID == id }); i >= 0 {
		return l.report.Matches[i]
	}
	return api.Running{}
}

func (l *mockLobby) tryJoin(m api.Running, token string, opts client.Options) (*contestant, error) {
	opts.Name, opts.Pass = "Liar", token
	return client.Join(l.t.Context(), &contestGame, m.Invite, opts)
}

func passOf(m api.Running, number int) string {
	return pass.Sign(orderOf(m.ID, 0).Key, placeOf(number))
}

func (l *mockLobby) join(m api.Running, number int) *contestant {
	l.t.Helper()
	s, err := l.tryJoin(m, passOf(m, number), client.Options{})
	if err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(s.Close)
	return s
}

// wantResult waits for the first, and compares it with what is printed as void, ranks and left.
func (l *mockLobby) wantResult(want string) {
	l.t.Helper()
	var r api.Result
	l.await("the result", func() bool {
		if len(l.results) > 0 && l.results[0].Server == l.report.ID {
			r = l.results[0]
		}
		return r.Match != ""
	})
	if got := fmt.Sprint(r.Void, r.Ranks, r.Left); got != want {
		l.t.Errorf("the result is %s, and should be %s", got, want)
	}
}

// playOut gives one input until the session ends, and says why it did.
func playOut(t *testing.T, s *contestant, in move) (err error) {
	t.Helper()
	eventually(t, "the end of the session", func() bool {
		err = s.Update(time.Now(), in)
		return err != nil
	})
	return err
}
