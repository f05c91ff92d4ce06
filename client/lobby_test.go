//go:build !js

package client_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/lobby"
	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/server"
)

const secret = "a secret of the fleet and the backend"

// startLobby returns the URLs of a replica that hangs up and of one that works,
// and a count of the requests that polled for want of a WebSocket.
func startLobby(t *testing.T, sockets bool) ([]string, *atomic.Int64) {
	quiet, polls := slog.New(slog.DiscardHandler), new(atomic.Int64)
	l := must(lobby.New(t.Context(), lobby.Config{DB: filepath.Join(t.TempDir(), "lobby.db"), Secret: secret, BackendKey: []byte(secret), Log: quiet}))
	up := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("after") {
			polls.Add(1)
		}
		if !sockets {
			r.Header.Del("Upgrade")
		}
		l.ServeHTTP(w, r)
	}))
	down := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	s := must(server.Listen(server.Config{Addr: "127.0.0.1:0", WebTransportAddr: server.Off, Logger: quiet}))
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.Context()))
	done := make(chan error)
	go func() {
		done <- server.Enlist(ctx, s, &arena.Game, server.Fleet{Lobby: []string{up.URL}, Secret: secret, Capacity: 2}, nil)
	}()
	t.Cleanup(func() {
		cancel()
		if err := <-done; err != nil {
			t.Log("the server:", err)
		}
		s.Close()
		l.Close()
		up.Close()
		down.Close()
	})
	return []string{down.URL, up.URL}, polls
}

func TestLobbyWithAndWithoutWebSockets(t *testing.T) {
	t.Parallel()
	for name, sockets := range map[string]bool{"with": true, "without": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			urls, polls := startLobby(t, sockets)
			if takeTour(t, urls); (polls.Load() == 0) != sockets {
				t.Errorf("%d polls", polls.Load())
			}
		})
	}
}

func TestABackendsTokenLogsIn(t *testing.T) {
	urls, _ := startLobby(t, true)
	claims := jwt.MapClaims{"aud": "sametick", "sub": "7", "name": "Ace", "exp": time.Now().Add(time.Hour).Unix()}
	token := must(jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString([]byte(secret)))
	r := tour{t, t.Context(), urls}
	r.open(client.LobbyOptions{Backend: token + "x"}, client.ErrUnauthorized)
	if s := r.open(client.LobbyOptions{Backend: token}, nil).Status(); s.Name != "Ace" {
		t.Errorf("%+v", s)
	}
}

func TestLobbyUnderNode(t *testing.T) {
	const websockets = "--experimental-websocket"
	if testing.Short() {
		t.Skip("builds for WebAssembly")
	}
	if err := exec.CommandContext(t.Context(), "node", websockets, "-e", "WebSocket").Run(); err != nil {
		tooltest.Lack(t, "Node 20.10 or later")
	}
	t.Parallel()
	run := func(env []string, command ...string) string {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Env = env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %v\n%s", command, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	wasm, binary := append(os.Environ(), "GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0"), filepath.Join(t.TempDir(), "client.wasm")
	run(wasm, "go", "test", "-c", "-vet=off", "-o", binary, ".")
	runner := filepath.Join(run(wasm, "go", "env", "GOROOT"), "lib", "wasm", "wasm_exec_node.js")
	urls, polls := startLobby(t, true)
	small := []string{lobbyURLs + "=" + strings.Join(urls, " "), "SYSTEMROOT=" + os.Getenv("SYSTEMROOT")}
	out := run(small, "node", websockets, runner, binary, "-test.v", "-test.run=TestTourFromElsewhere")
	if !strings.Contains(out, "--- PASS") || polls.Load() != 0 {
		t.Errorf("%d polls\n%s", polls.Load(), out)
	}
}
