//go:build !js

package hosting_test

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/client/hosting"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/lobby/relay"
)

var quiet = slog.New(slog.DiscardHandler)

// rig is a real lobby on loopback, and players who all have the same options.
type rig struct {
	*testing.T
	ctx  context.Context
	cfg  lobby.Config
	opts hosting.Options[state]
	// filter sees each request before the lobby does.
	filter func(*http.Request)

	addr string
	stop func()
}

type player struct {
	*client.Lobby[state, input]
	session *client.Session[state, input]
	input   input
	err     error // from Update
}

type scenarios map[string]func(r *rig)

// together runs tests all at once, as they spend their time waiting. A short run has only the first.
func together(t *testing.T, first, more scenarios) {
	tests := scenarios{}
	if maps.Copy(tests, first); !testing.Short() {
		maps.Copy(tests, more)
	}
	var running sync.WaitGroup
	for name, test := range tests {
		running.Go(func() {
			t.Run(name, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
				defer cancel()
				test(&rig{
					T: t, ctx: ctx, addr: "127.0.0.1:0", opts: hosting.Options[state]{Logger: quiet}, filter: func(*http.Request) {},
					cfg: lobby.Config{DB: filepath.Join(t.TempDir(), "lobby.db"), Log: quiet, Relay: relay.Config{Addr: "127.0.0.1:0"}},
				})
			})
		})
	}
	running.Wait()
}

func (r *rig) want(err, want error) {
	r.Helper()
	if !errors.Is(err, want) {
		r.Fatalf("got %v, want %v", err, want)
	}
}

// start opens the lobby, at its last address if it has had one.
func (r *rig) start() {
	listener, err := net.Listen("tcp", r.addr)
	r.want(err, nil)
	l, err := lobby.New(r.ctx, r.cfg)
	r.want(err, nil)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.filter(request)
		l.ServeHTTP(w, request)
	})}
	go func() { _ = server.Serve(listener) }()
	if r.stop == nil {
		r.Cleanup(func() { r.stop() })
	}
	r.addr, r.stop = listener.Addr().String(), sync.OnceFunc(func() {
		_ = server.Close()
		l.Close()
	})
}

func (r *rig) url() string { return "http://" + r.addr }

// open logs in, as a new guest if there is no token.
func (r *rig) open(token string) *player {
	if r.stop == nil {
		r.start()
	}
	l, err := hosting.OpenLobby(r.ctx, &game, client.LobbyOptions{URLs: []string{r.url()}, Token: token}, r.opts)
	r.want(err, nil)
	p := &player{Lobby: l, input: input{Push: true}}
	r.Cleanup(func() {
		if l.Close(); p.session != nil {
			p.session.Close()
		}
	})
	return p
}

// room has n players in it who are ready, of whom the first is to host.
func (r *rig) room(n int, rules client.RoomRules) (all []*player) {
	rules.Hosted, rules.OwnerHosts, rules.MinPlayers = true, true, n
	for i := range n {
		if all = append(all, r.open("")); i == 0 {
			r.want(all[0].CreateRoom(r.ctx, rules), nil)
		}
		r.enter(all[i], all[0])
	}
	return all
}

func (r *rig) enter(p, member *player) {
	r.want(p.JoinRoom(r.ctx, member.Status().Room.Code), nil)
	r.want(p.SetReady(r.ctx, true), nil)
}

// attempt has all join at once, and leaves each one's error in it.
func (r *rig) attempt(opts client.Options, all ...*player) {
	var joining sync.WaitGroup
	for _, p := range all {
		joining.Go(func() { p.session, p.err = p.Join(r.ctx, opts) })
	}
	joining.Wait()
}

func (r *rig) join(all ...*player) []*player {
	r.Helper()
	r.attempt(client.Options{}, all...)
	for _, p := range all {
		r.want(p.err, nil)
	}
	return all
}

// until plays frames for some players, until something has come about.
func (r *rig) until(what string, all []*player, done func() bool) {
	r.Helper()
	for ; !done(); time.Sleep(20 * time.Millisecond) {
		for _, p := range all {
			if p.err = p.session.Update(time.Now(), p.input); r.ctx.Err() != nil {
				r.Errorf("player %d has %v, %+v and %+v", p.session.Player(), p.err, p.session.Stats(), p.Status().Match)
			}
		}
		if r.ctx.Err() != nil {
			r.Fatalf("waited in vain for %s", what)
		}
	}
}

func every(all []*player, holds func(*player) bool) func() bool {
	return func() bool { return !slices.ContainsFunc(all, func(p *player) bool { return !holds(p) }) }
}

// play goes on until each has seen half a second more of every other's pushes, confirmed or not.
func (r *rig) play(all ...*player) {
	r.Helper()
	before := map[[2]*player]int{}
	for _, p := range all {
		for _, other := range all {
			before[[2]*player{p, other}] = pushes(p.session.View(), other.session.Player())
		}
	}
	r.until("all to play", all, every(all, func(p *player) bool {
		r.want(p.err, nil)
		return p.session.Stats().Connected && every(all, func(other *player) bool {
			return pushes(p.session.View(), other.session.Player()) > before[[2]*player{p, other}]+15
		})()
	}))
}

// end plays until every session is over, for that reason.
func (r *rig) end(want error, all ...*player) {
	r.Helper()
	r.until("the end", all, every(all, func(p *player) bool { return p.err != nil }))
	for _, p := range all {
		r.want(p.err, want)
	}
}

// status waits for the lobby to tell a player something.
func (r *rig) status(p *player, wanted func(client.LobbyStatus) bool) client.LobbyStatus {
	r.Helper()
	for {
		s := p.Status()
		if wanted(s) {
			return s
		}
		_, err := p.Wait(r.ctx, s.Revision)
		r.want(err, nil)
	}
}

func outOfMatch(s client.LobbyStatus) bool { return s.Match == nil }

// pushes are a player's, or -1 if they are not there.
func pushes(s *state, p sametick.Player) int {
	for id, row := range s.Pushers.All() {
		if s.Pushers.Owner(id) == p {
			return int(row.Pushes)
		}
	}
	return -1
}

// startLobby is for the example.
func startLobby() (url string, stop func()) {
	dir, err := os.MkdirTemp("", "lobby")
	check(err)
	l, err := lobby.New(context.Background(), lobby.Config{DB: filepath.Join(dir, "lobby.db"), Log: quiet, Relay: relay.Config{Addr: "127.0.0.1:0"}})
	check(err)
	server := httptest.NewServer(l)
	return server.URL, func() {
		l.Close()
		server.CloseClientConnections()
		server.Close()
		check(os.RemoveAll(dir))
	}
}
