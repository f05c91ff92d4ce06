//go:build unix

package main

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
)

func TestReplaySurvivesKill9(t *testing.T) {
	name := filepath.Join(t.TempDir(), "killed.replay")
	cmd := program(t, "serve", "--game", "arena", "--addr", "127.0.0.1:0", "--record", name)
	stdout, _ := start(t, cmd)
	line, _ := stdout.ReadString('\n')
	player, err := client.Join(t.Context(), &arena.Game, regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(line), client.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer player.Close()
	var reached uint64 // a tick that the server is known to have run
	for ; reached < 150; time.Sleep(5 * time.Millisecond) {
		if err := player.Update(time.Now(), arena.Input{Hold: true}); err != nil {
			t.Fatal(err)
		}
		for shot := range player.View().Shots.All() {
			if shot.Status == sametick.Confirmed {
				reached = shot.Tick
			}
		}
	}
	if err := cmd.Process.Kill(); err != nil || cmd.Wait() == nil {
		t.Fatalf("the server was not killed: %v", err)
	}

	var report struct {
		Ticks               uint64
		Truncated, Verified bool
		Events              map[string]int
	}
	out, err := program(t, "replay", name, "--verify", "--json").Output()
	if err != nil || json.Unmarshal(out, &report) != nil || !report.Truncated || !report.Verified || report.Events["Shots"] == 0 ||
		report.Ticks+uint64(arena.Game.TickRate) < reached {
		t.Errorf("killed after tick %d: %v\n%s", reached, err, out)
	}
}
