package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/commands"
	"github.com/sametick/sametick/internal/lobby/command"
	"github.com/sametick/sametick/internal/tooltest"
	"github.com/sametick/sametick/internal/transport/rtc/rtctest"
)

// patience is how long any one thing may take on a busy machine.
const patience = 60 * time.Second

// TestMain lets the tests' binary also be the lobby and the native players.
func TestMain(m *testing.M) {
	switch os.Getenv("SAMETICK_ROLE") {
	case "lobby":
		commands.Main(command.New())
	case "player":
		runPlayer(os.Args[1])
	default:
		m.Run()
	}
}

// together runs subtests all at once. They mostly wait, and t.Parallel would
// allow only one for each core.
func together[T any](t *testing.T, cases map[string]T, run func(*testing.T, T)) {
	var all sync.WaitGroup
	defer all.Wait()
	for name, c := range cases {
		all.Go(func() { t.Run(name, func(t *testing.T) { run(t, c) }) })
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start runs a command until the test ends, and logs what it said if that failed.
func (ns *namespace) start(t *testing.T, cmd *exec.Cmd) {
	t.Helper()
	var log bytes.Buffer
	if cmd.Stderr = &log; cmd.Stdout == nil {
		cmd.Stdout = &log
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	ns.inside(t, func() { must(t, cmd.Start()) })
	t.Cleanup(func() {
		if _ = cmd.Wait(); t.Failed() {
			t.Logf("%v:\n%s", cmd.Args, &log)
		}
	})
}

func self(t *testing.T, role string, args ...string) *exec.Cmd {
	path, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), path, args...)
	cmd.Env = []string{"SAMETICK_ROLE=" + role, "SAMETICK_ICE_SECRET=" + turnSecret}
	return cmd
}

// startLobby returns its URL.
func (ns *namespace) startLobby(t *testing.T, host string, flags ...string) string {
	cmd := self(t, "lobby", append(flags, "--addr", host+":0", "--db", filepath.Join(t.TempDir(), "lobby.db"))...)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	ns.start(t, cmd)
	line, err := bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return strings.TrimSpace(line[strings.LastIndex(line, " "):])
}

// kit is what a player runs on. The zero value is a native process.
type kit struct {
	chromium string
	site     http.Handler
	env      []string
}

func browserKit(t *testing.T) kit { return kit{chromium: tooltest.Chromium(t), site: rtctest.Site(t)} }

// remote is a test's hold on a player, whom it talks to on the player's own loopback.
type remote struct {
	t *testing.T
	player
}

func (ns *namespace) startPlayer(t *testing.T, k kit, o orders) *remote {
	r := &remote{t: t, player: player{orders: o}}
	mux := http.NewServeMux()
	mux.HandleFunc("/report", func(w http.ResponseWriter, request *http.Request) {
		var latest report
		if json.NewDecoder(request.Body).Decode(&latest) == nil {
			_ = json.NewEncoder(w).Encode(r.update(func(r *report) { *r = latest }))
		}
	})
	ns.inside(t, func() {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		must(t, err)
		server, url := &http.Server{Handler: mux}, "http://"+listener.Addr().String()
		go server.Serve(listener) //nolint:errcheck // it ends with Close
		t.Cleanup(func() { server.Close() })
		if k.site != nil {
			mux.Handle("/", k.site)
			rtctest.Open(t, k.chromium, url)
			return
		}
		cmd := self(t, "player", url)
		cmd.Env = append(cmd.Env, k.env...)
		ns.start(t, cmd)
	})
	return r
}

func (r *remote) until(what string, done func(report) bool) (latest report) {
	r.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		r.update(func(r *report) { latest = *r })
		if latest.Err == "" && done(latest) {
			return latest
		}
		if latest.Err != "" || time.Now().After(deadline) {
			r.t.Fatalf("waiting for %s: %+v", what, latest)
		}
	}
}

func (r *remote) code() string {
	return r.until("a room", func(r report) bool { return r.Code != "" }).Code
}

func (r *remote) leave() {
	r.mu.Lock()
	r.orders.Leave = true
	r.mu.Unlock()
	r.until("the player to leave", func(r report) bool { return r.Left })
}

// room is hosted by whoever makes it.
func room(relayOnly bool) client.RoomRules {
	return client.RoomRules{Hosted: true, OwnerHosts: true, Sync: sametick.Rollback, MinPlayers: 2, RelayOnly: relayOnly}
}

// bout waits until two players have each hit the other, and checks that they
// agree on every hit since the guest came, and on who hosts by which path.
func bout(t *testing.T, host, guest *remote, path string) {
	t.Helper()
	landed := func(r report, own bool) bool {
		return slices.ContainsFunc(r.Hits, func(h hit) bool { return (h.By == r.Player) == own })
	}
	g := guest.until("hits both ways, and the path "+path, func(r report) bool {
		return landed(r, true) && landed(r, false) && r.Stats.Path == path
	})
	h := host.until("the guest's last hit", func(r report) bool { return slices.Contains(r.Hits, g.Hits[len(g.Hits)-1]) })
	if since := h.Hits[max(0, slices.Index(h.Hits, g.Hits[0])):]; !slices.Equal(since[:min(len(since), len(g.Hits))], g.Hits) {
		t.Errorf("the host saw the hits %v, and the guest %v", h.Hits, g.Hits)
	}
	if !h.Stats.Hosting || h.Stats.Path != "local" || g.Stats.Hosting || g.Stats.Host != h.Stats.Host ||
		g.Model != sametick.Rollback || g.Stats.Desyncs > 0 {
		t.Errorf("the host has %+v, and the guest %+v", h, g)
	}
}
