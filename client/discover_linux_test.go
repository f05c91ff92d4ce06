package client_test

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/server"
)

// machine says which one this process is, of the two on a network of the test's own.
const machine = "SAMETICK_TEST_MACHINE"

// TestDiscoverAcrossANetwork runs itself again in two network namespaces, so
// that no broadcast leaves them: as the servers, and from there as a player.
func TestDiscoverAcrossANetwork(t *testing.T) {
	t.Parallel()
	switch os.Getenv(machine) {
	case "servers":
		serveOnTheNetwork(t)
	case "player":
		discoverAndJoin(t)
	default:
		if _, err := exec.LookPath("ip"); err != nil || testing.Short() {
			t.Skip("needs iproute2, and no -short")
		}
		runOnAMachine(t, "servers", func(int) {})
	}
}

// runOnAMachine closes the process's standard input once started has returned.
func runOnAMachine(t *testing.T, name string, started func(pid int)) {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestDiscoverAcrossANetwork$", "-test.timeout=1m", "-test.v")
	cmd.Env = append(os.Environ(), machine+"="+name)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET}
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	stdin := must(cmd.StdinPipe())
	err := cmd.Start()
	if errors.Is(err, os.ErrPermission) {
		t.Skip("needs root, to make network namespaces")
	}
	check(t, err)
	started(cmd.Process.Pid)
	check(t, stdin.Close())
	if err := cmd.Wait(); err != nil || !strings.Contains(out.String(), "--- PASS") {
		t.Fatalf("%s: %v\n%s", name, err, out.String())
	}
}

func ip(t *testing.T, commands ...string) {
	for _, command := range commands {
		if out, err := exec.CommandContext(t.Context(), "ip", strings.Fields(command)...).CombinedOutput(); err != nil {
			t.Fatalf("ip %s: %v\n%s", command, err, out)
		}
	}
}

func serveOnTheNetwork(t *testing.T) {
	must(io.ReadAll(os.Stdin))
	ip(t, "link set lo up", "link add lan type veth peer name far", "address add 10.9.0.1/22 dev lan", "address add 10.9.1.1/22 dev lan", "link set lan up")
	listen := func(cfg server.Config, names ...string) *server.Server {
		cfg.WebTransportAddr, cfg.Logger = server.Off, slog.New(slog.DiscardHandler)
		s := must(server.Listen(cfg))
		t.Cleanup(s.Close)
		for _, name := range names {
			must(server.Host(s, &arena.Game, server.Options[arena.State]{Name: name, MaxPlayers: 5}))
		}
		return s
	}
	everywhere := listen(server.Config{Addr: ":7001", PublicAddr: "192.0.2.1", Discoverable: true}, "one", "two")
	newer := arena.Game
	newer.Version += "+"
	must(server.Host(everywhere, &newer, server.Options[arena.State]{Name: "newer"}))
	listen(server.Config{Addr: "10.9.1.1:7002", Discoverable: true}, "bound")
	listen(server.Config{Addr: ":7003"}, "hidden")
	runOnAMachine(t, "player", func(pid int) { ip(t, fmt.Sprint("link set far netns ", pid)) })
}

func discoverAndJoin(t *testing.T) {
	if found, err := client.Discover(t.Context(), &arena.Game); found != nil || err != nil {
		t.Fatal("with no network:", found, err)
	}
	must(io.ReadAll(os.Stdin))
	ip(t, "address add 10.9.2.2/22 dev far", "link set far up")
	found := must(client.Discover(t.Context(), &arena.Game))
	var got []string
	for _, m := range found {
		place, _, _ := strings.Cut(m.Invite, "#")
		got = append(got, fmt.Sprintf("%s %s %d/%d", place, m.Name, m.Players, m.MaxPlayers))
	}
	if want := "[10.9.0.1:7001/one one 0/5 10.9.0.1:7001/two two 0/5 10.9.1.1:7002/bound bound 0/5]"; fmt.Sprint(got) != want {
		t.Fatalf("found %v, want %s", got, want)
	}
	join(t, found[0].Invite)
	join(t, found[2].Invite)
	found = must(client.Discover(t.Context(), &arena.Game))
	if len(found) != 3 || found[0].Players != 1 || found[1].Players != 0 || found[2].Players != 1 || found[0].Sync != sametick.Snapshots {
		t.Errorf("%+v", found)
	}
}
