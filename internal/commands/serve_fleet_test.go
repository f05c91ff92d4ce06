//go:build !js

package commands

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/internal/lobby/api"
)

func serveArena(t *testing.T, args ...string) error {
	root := Root("game", "", For(&arena.Game, sametick.Hooks[arena.State]{}))
	root.SetArgs(append([]string{"serve", "--addr", "127.0.0.1:0"}, args...))
	root.SetOut(io.Discard)
	root.SetErr(io.Discard)
	return root.ExecuteContext(t.Context())
}

// One mock is both the sidecar and the lobby, so that it sees the order of their calls.
func TestAnAllocatedServerWorksForTheLobbyAndShutsDownWhenIdle(t *testing.T) {
	order := api.Order{ID: "m", Key: []byte("key"), Teams: 2, TeamSize: 1, Places: []api.Place{{Number: 1, Account: "a", Team: 1}}}
	for want, orders := range map[string][]api.Order{
		"ready, allocated, sync eu 2, draining, shutdown":                                 nil, // as when the allocation's reply is lost
		"ready, allocated, sync eu 2, running 192.0.2.7:7003/m, void, draining, shutdown": {order},
	} {
		var mu sync.Mutex
		var seen []string
		see := func(what string) {
			if !slices.Contains(seen, what) {
				seen = append(seen, what)
			}
		}
		recorded, readyPolls := len(orders), 0
		mock := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			var body struct {
				api.Server
				Void bool `json:"void"`
			}
			_ = json.NewDecoder(r.Body).Decode(&body)
			switch route := r.Method + " " + r.URL.Path; {
			case route == "GET /gameserver":
				state := "Ready"
				if readyPolls += len(seen); readyPolls > 1 {
					state = "Allocated"
					see("allocated")
				}
				fmt.Fprintf(w, `{"status":{"state":%q,"address":"192.0.2.7","ports":[{"name":"default","port":7003}]}}`, state)
				return
			case route == "POST /ready" || route == "POST /shutdown":
				see(r.URL.Path[1:])
			case r.Header.Get("Authorization") != "Bearer hush":
			case route == api.PostResult && body.Void:
				orders = nil
				see("void")
			case body.Draining:
				see("draining")
			case len(body.Matches) > 0:
				see("running " + strings.Split(body.Matches[0].Invite, "#")[0])
			default:
				see(fmt.Sprint("sync ", body.Region, " ", body.Capacity))
			}
			_ = json.NewEncoder(w).Encode(api.Orders{Revision: "1", Matches: orders})
		}))
		dir := t.TempDir()
		if err := os.WriteFile(dir+"/secret", []byte("hush\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Setenv("AGONES_SDK_HTTP_PORT", mock.URL[strings.LastIndex(mock.URL, ":")+1:])
		err := serveArena(t, "--lobby", mock.URL, "--secret-file", dir+"/secret", "--region", "eu", "--matches", "2",
			"--agones", "--max-idle", "200ms", "--join-timeout", "1s", "--record", dir+"/a.replay")
		mock.Close()
		replays, _ := filepath.Glob(dir + "/a-m.replay")
		if got := strings.Join(seen, ", "); err != nil || got != want || len(replays) != recorded {
			t.Errorf("wanted %q, and got %q, %d replays and %v", want, got, len(replays), err)
		}
	}
}

func TestServeExplainsItsLobbyFlags(t *testing.T) {
	mock := httptest.NewServer(http.NotFoundHandler())
	defer mock.Close()
	t.Setenv("AGONES_SDK_HTTP_PORT", "")
	t.Setenv("SAMETICK_FLEET_SECRET", "hush")
	for want, args := range map[string][]string{
		"--region needs a lobby": {"--region", "eu"},
		"--agones needs a lobby": {"--agones"},
		"http://":                {"--lobby", "127.0.0.1:7700"},
		"is empty":               {"--lobby", mock.URL, "--secret-file", os.DevNull},
		"--join-timeout":         {"--lobby", mock.URL, "--join-timeout", "0s"},
		"--record":               {"--lobby", mock.URL, "--record", t.TempDir() + "/missing/a.replay"},
		"AGONES_SDK_HTTP_PORT":   {"--lobby", mock.URL, "--agones"},
	} {
		if err := serveArena(t, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", args, err)
		}
	}
}
