//go:build !js

package commands

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
)

const fairReplay = "../replay/testdata/fair.replay"

func mustExecute(t *testing.T, args ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := execute(t.Context(), &out, args...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestReplayHasTheLabsHashAndSaysWhenItIsCut(t *testing.T) {
	name := filepath.Join(t.TempDir(), "a match.replay")
	hash := object(t, mustExecute(t, "lab", "--for", "3s", "--link", "lte", "--json", "--record", name), "final_hash")["final_hash"]
	got := object(t, mustExecute(t, "replay", name, "--verify", "--json"), "ticks final_hash truncated verified")
	if !bytes.Equal(got["final_hash"], hash) || string(got["truncated"]) != "false" || string(got["verified"]) != "true" {
		t.Errorf("the lab's hash is %s, and the replay has %s", hash, got)
	}

	whole, _ := os.ReadFile(name)
	if execute(t.Context(), io.Discard, "lab", "--fault", "none such", "--record", name) == nil {
		t.Fatal("the lab took an unknown fault")
	}
	if after, _ := os.ReadFile(name); !bytes.Equal(after, whole) {
		t.Error("a run that never started changed the earlier recording")
	}

	if err := os.Truncate(name, int64(len(whole)/2)); err != nil {
		t.Fatal(err)
	}
	if got := object(t, mustExecute(t, "replay", name, "--verify", "--json"), ""); string(got["truncated"]) != "true" {
		t.Errorf("half a replay gives %s", got)
	}
	if table := mustExecute(t, "replay", name); !bytes.Contains(table, []byte("cut off after tick")) {
		t.Errorf("half a replay gives\n%s", table)
	}
}

func TestReplayDescribesAGameThatTheProgramLacks(t *testing.T) {
	table := string(mustExecute(t, "replay", fairReplay))
	for _, want := range []string{"fair", "200 ticks at 20 Hz", "sign=toffee", `"Zoë", from tick 41 to 120 (kicked)`, "rank 1"} {
		if !strings.Contains(table, want) {
			t.Errorf("the table lacks %q:\n%s", want, table)
		}
	}
	if got := harmless("a\x1b[2J\tb"); got != `"a\x1b[2J\tb"` || harmless("Zoë") != "Zoë" {
		t.Errorf("a control sequence is printed as %s", got)
	}
}

func TestFailedVerifyNamesTheFieldInItsJSON(t *testing.T) {
	name := filepath.Join(t.TempDir(), "old.replay")
	mustExecute(t, "lab", "--for", "1s", "--record", name)
	patched := arena.Game
	patched.Step = func(s *arena.State, t *sametick.Tick[arena.Input]) {
		if arena.Game.Step(s, t); t.Number() == 33 {
			_, pilot := s.Pilots.OwnedBy(1)
			pilot.Wins++
		}
	}
	var out bytes.Buffer
	root := Root("game", "", For(&patched, sametick.Hooks[arena.State]{}))
	root.SetArgs([]string{"replay", name, "--verify", "--json"})
	root.SetOut(&out)
	err := root.Execute()
	d := object(t, object(t, out.Bytes(), "first_difference")["first_difference"], "tick path")
	if err == nil || !strings.Contains(err.Error(), "tick 33: Pilots[0].Wins") || string(d["tick"]) != "33" || string(d["path"]) != `"Pilots[0].Wins"` {
		t.Errorf("%v, and %s", err, &out)
	}
}

func TestReplayRefusesWithTheFileAndTheCause(t *testing.T) {
	for want, args := range map[string][]string{
		"give one FILE":  {"replay"},
		"missing.replay": {"replay", "missing.replay"},
		"not a folder":   {"replay", t.TempDir()},
		"replay.go: this is not a Sametick replay":                                       {"replay", "replay.go"},
		`fair.replay: the replay cannot be verified: this program lacks the game "fair"`: {"replay", fairReplay, "--verify"},
		"no such folder": {"lab", "--for", "1s", "--record", filepath.Join(t.TempDir(), "no such folder", "a")},
	} {
		if err := execute(t.Context(), io.Discard, args...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", args, err, want)
		}
	}
}

func TestServeRecordsEachMatchAndOverwritesNone(t *testing.T) {
	dir := t.TempDir()
	serve := func(args ...string) error {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		return execute(ctx, io.Discard, append([]string{"serve", "--addr", "127.0.0.1:0", "--record", filepath.Join(dir, "cup.replay")}, args...)...)
	}
	files := func() (names string) {
		entries, _ := os.ReadDir(dir)
		for _, e := range entries {
			names += e.Name() + " "
		}
		return names
	}
	if err := serve("--matches", "2", "--set", "gravity=2"); err == nil || files() != "" {
		t.Errorf("a server that did not start (%v) left %s", err, files())
	}
	if err := serve("--matches", "2"); err != nil || files() != "cup-1.replay cup-2.replay " {
		t.Fatalf("%v, with the files %s", err, files())
	}
	second := filepath.Join(dir, "cup-2.replay")
	before := mustExecute(t, "replay", second, "--verify", "--json")
	if err := os.Truncate(filepath.Join(dir, "cup-1.replay"), 0); err != nil {
		t.Fatal(err)
	}
	if err := serve("--matches", "3"); err == nil || !strings.Contains(err.Error(), "cup-2.replay exists") {
		t.Errorf("got %v", err)
	}
	if after := mustExecute(t, "replay", second, "--verify", "--json"); !bytes.Equal(before, after) || !bytes.Contains(after, []byte(`"truncated": false`)) {
		t.Errorf("%s became %s", before, after)
	}
}
