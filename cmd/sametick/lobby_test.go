//go:build unix

package main

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/internal/lobby/lobbytest"
)

const fleetSecret = "a secret for the tests' fleet"

// process is a running sametick.
type process struct {
	*exec.Cmd
	ready string // what the pattern matched

	mu  sync.Mutex
	log bytes.Buffer
}

func (p *process) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(b)
}

func launch(t *testing.T, ready string, args ...string) *process {
	p := &process{Cmd: program(t, args...)}
	p.Env = append(p.Env, "SAMETICK_FLEET_SECRET="+fleetSecret)
	var err error
	if p.ready, err = lobbytest.Await(p.Cmd, ready, p); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if p.kill(); t.Failed() {
			p.mu.Lock()
			defer p.mu.Unlock()
			t.Logf("%v:\n%s", args, &p.log)
		}
	})
	return p
}

func (p *process) kill() { _, _ = p.Process.Kill(), p.Wait() }

// launchLobby's ready is its URL.
func launchLobby(t *testing.T, s lobbytest.SetUp, addr string) *process {
	return launch(t, `the lobby is at (\S+)`, "lobby", "--addr", addr, "--db", s.DB, "--bus", s.Bus, "--queue", "name=1v1,gap=100")
}

func TestGuestsQueuePlayOnAServerAndChangeTheLadder(t *testing.T) {
	lobbytest.Each(t, func(t *testing.T, s lobbytest.SetUp) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		lobby := launchLobby(t, s, "127.0.0.1:0")
		server := launch(t, `(serving duel)`, "serve", "--game", "duel", "--addr", "127.0.0.1:0", "--lobby", lobby.ready, "--region", "here")
		var lobbies [2]*client.Lobby[duel.State, duel.Input]
		var sessions [2]*client.Session[duel.State, duel.Input]
		var failures [2]error
		var queueing sync.WaitGroup
		for i, name := range []string{"Stayer", "Quitter"} {
			queueing.Go(func() {
				if lobbies[i], failures[i] = client.OpenLobby(ctx, &duel.Game, client.LobbyOptions{URLs: []string{lobby.ready}, Name: name}); failures[i] == nil {
					t.Cleanup(lobbies[i].Close)
					sessions[i], failures[i] = lobbies[i].QuickMatch(ctx, "1v1", client.Options{})
				}
			})
		}
		if queueing.Wait(); errors.Join(failures[:]...) != nil {
			t.Fatal(failures)
		}
		playUntil := func(playing []*client.Session[duel.State, duel.Input], done func(*duel.State) bool) {
			for !done(sessions[0].View()) {
				for _, session := range playing {
					if err := errors.Join(session.Update(time.Now(), duel.Input{X: 1}), ctx.Err()); err != nil {
						t.Fatal(err)
					}
				}
				time.Sleep(10 * time.Millisecond)
			}
		}
		playUntil(sessions[:], func(view *duel.State) bool {
			_, other := view.Entrants.OwnedBy(sessions[1].Player())
			return view.Bout.Phase == duel.Countdown && other != nil && other.Name == "Quitter"
		})

		// The match outlives its lobby, and the next hears the result.
		lobby.kill()
		sessions[1].Close()
		playUntil(sessions[:1], func(view *duel.State) bool { return view.Entrants.Len() == 1 })
		sessions[0].Close()
		lobby = launchLobby(t, s, lobby.ready[len("http://"):])
		var ladder []client.Standing
		for ; len(ladder) == 0; time.Sleep(50 * time.Millisecond) {
			var err error
			if ladder, err = lobbies[0].Ladder(ctx, "1v1", 0, 10); err != nil {
				t.Fatal(err)
			}
		}
		if len(ladder) != 2 || ladder[0].Name != "Stayer" || ladder[0].Won != 1 || ladder[1].Name != "Quitter" || ladder[1].Played != 1 {
			t.Errorf("the ladder is %+v", ladder)
		}
		for _, p := range []*process{server, lobby} {
			if err := errors.Join(p.Process.Signal(syscall.SIGTERM), p.Wait()); err != nil {
				t.Errorf("%v after SIGTERM: %v", p.Args[1], err)
			}
		}
	})
}

func TestTheLobbyRefusesBadFlags(t *testing.T) {
	for want, args := range map[string][]string{
		"unknown key":    {"--queue", "name=a,players=2"},
		"out of range":   {"--queue", "name=a,team-size=1000"},
		"unknown scheme": {"--db", "mysql://127.0.0.1"},
		"nats://":        {"--bus", "127.0.0.1:1"},
		"is empty":       {"--secret-file", os.DevNull},
		"can lie":        {"--queue", "name=a,hosted=true,rated=true"},
		"MIN-MAX":        {"--turn-addr", "127.0.0.1:0", "--turn-ports", "9-1"},
		"one family":     {"--turn-addr", "127.0.0.1:0", "--turn-public", "::1", "--db", filepath.Join(t.TempDir(), "lobby.db")},
		"CIDR":           {"--trust-proxy", "everyone"},
	} {
		if out, err := program(t, append([]string{"lobby", "--addr", "127.0.0.1:0"}, args...)...).CombinedOutput(); err == nil || !bytes.Contains(out, []byte(want)) {
			t.Errorf("%v: %v, %s", args, err, out)
		}
	}
}

func TestARoomPlaysAgainAtOnceAndHearsOfARefusal(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	url := launchLobby(t, lobbytest.SetUp{DB: "lobby.db"}, "127.0.0.1:0").ready
	launch(t, `(serving duel)`, "serve", "--game", "duel", "--addr", "127.0.0.1:0", "--lobby", url, "--matches", "4")
	lobby, err := client.OpenLobby(ctx, &duel.Game, client.LobbyOptions{URLs: []string{url}})
	if err != nil {
		t.Fatal(err)
	}
	defer lobby.Close()
	play := func() error {
		if err := lobby.SetReady(ctx, true); err != nil {
			return err
		}
		session, err := lobby.Join(ctx, client.Options{})
		if err == nil {
			session.Close()
		}
		return err
	}
	if err := errors.Join(lobby.CreateRoom(ctx, client.RoomRules{MaxPlayers: 1}), play(), play(), play(), lobby.LeaveRoom(ctx)); err != nil {
		t.Fatal(err)
	}
	err = errors.Join(lobby.CreateRoom(ctx, client.RoomRules{MaxPlayers: 1, Settings: map[string]string{"cheats": "on"}}), play())
	if !errors.Is(err, client.ErrNoMatch) || !strings.Contains(err.Error(), "cheats") {
		t.Errorf("a room with a setting that the server does not allow gave %v", err)
	}
}
