//go:build !js

package lab_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A breach takes one defence out of the source, wherever gone is true.
type breach struct {
	name, file, defence, without string
	args                         []string
	// held is the outcome while the defence stands.
	held string
}

var breaches = []breach{
	{"authentication", "internal/transport/netcode/packet.go", "body, err := c.aead.Open(p.sealed[:0]",
		"if n := len(p.sealed) - c.aead.Overhead(); gone { return c.aead.Seal(nil, c.nonce.of(p.sequence), p.sealed[:n], nil)[:n], true }\n" +
			"body, err := c.aead.Open(p.sealed[:0]", []string{"tamper"}, "prevented"},
	{"replay window", "internal/transport/netcode/port.go", "windowed := ", "windowed := !gone && ", []string{"replay"}, "prevented"},
	{"owner speed", "internal/model/snapshots/movement.go", "near := distance", "near := gone || distance", []string{"teleport"}, "prevented"},
	{"owner speed", "", "", "", []string{"speed", "owners move"}, "prevented"},
	{"relevance", "internal/model/snapshots/interest.go", "h.Live.Relevance; ask != nil", "h.Live.Relevance; !gone && ask != nil", []string{"wallhack"}, "prevented"},
	{"maximum rewind", "internal/model/snapshots/host.go", "if cfg.MaxRewind > longestRewind {",
		"if gone { cfg.MaxRewind = longestRewind }\nif cfg.MaxRewind > longestRewind {", []string{"fake-lag"}, "prevented"},
	{"bounds", "internal/state/accept.go", "l.clamp(dst)", "if !gone { l.clamp(dst) }", []string{"bad-command"}, "prevented"},
	{"validation", "internal/model/session/commands.go", "if err == nil {\n\t\terr = l.Validate", "if err == nil && !gone {\n\t\terr = l.Validate", []string{"bad-command"}, "prevented"},
	{"rates", "internal/model/session/commands.go", "return r.spent[field]", "return gone || r.spent[field]", []string{"flood"}, "prevented"},
	{"commit and reveal", "internal/model/inputs/host.go", "t := &cfg.Turns\n", "t := &cfg.Turns\nt.CommitReveal = t.CommitReveal && !gone\n", []string{"look-ahead"}, "prevented"},
	{"commit and reveal", "", "", "", []string{"equivocate"}, "detected"},
	{"message rates", "internal/model/session/relay.go", "	cost := time.Duration(max(len(data)", "if gone { g.received, g.chatter, g.passed = 0, 0, [2]time.Duration{} }\ncost := time.Duration(max(len(data)",
		[]string{"flood", "slow others"}, "prevented"},
	{"outliers", "internal/model/session/outliers.go", "if g == nil || g.Suspended()", "if gone || g == nil || g.Suspended()", []string{"aimbot"}, "detected"},
}

// buildBreached builds testdata/outcome from a source in which the variable WITHOUT names a defence to do without.
func buildBreached(t *testing.T) string {
	t.Helper()
	dir, sources := t.TempDir(), map[string]string{}
	for _, b := range breaches {
		if b.file == "" {
			continue
		}
		path, err := filepath.Abs(filepath.Join("..", b.file))
		if err != nil {
			t.Fatal(err)
		}
		if sources[path] == "" {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			sources[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		}
		if strings.Count(sources[path], b.defence) != 1 {
			t.Fatalf("%s no longer has the defence %q just once; update the breach %q", b.file, b.defence, b.name)
		}
		sources[path] = strings.Replace(sources[path], b.defence, strings.ReplaceAll(b.without, "gone", `(without == "`+b.name+`")`), 1)
		folder := filepath.Dir(path)
		sources[filepath.Join(folder, "without.go")] = "package " + filepath.Base(folder) + "\nimport \"os\"\nvar without = os.Getenv(\"WITHOUT\")\n"
	}
	write := func(text []byte) string {
		file, err := os.CreateTemp(dir, "")
		if err == nil {
			_, err = file.Write(text)
		}
		if err != nil || file.Close() != nil {
			t.Fatal(err)
		}
		return file.Name()
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for path, text := range sources {
		overlay.Replace[path] = write([]byte(text))
	}
	text, err := json.Marshal(overlay)
	if err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(dir, "outcome.exe")
	if out, err := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-overlay", write(text), "-o", program, "./testdata/outcome").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return program
}

func TestEachCheatSucceedsOnceItsDefenceIsTakenOutOfTheSource(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the library again")
	}
	t.Parallel()
	program := buildBreached(t)
	for _, b := range breaches {
		for without, want := range map[string]string{"": b.held, b.name: "succeeded"} {
			cmd := exec.CommandContext(t.Context(), program, b.args...)
			cmd.Env = append(os.Environ(), "WITHOUT="+without)
			if out, err := cmd.CombinedOutput(); err != nil || !strings.HasPrefix(string(out), want+": ") {
				t.Errorf("%v without %q should have %s (%v): %s", b.args, without, want, err, out)
			}
		}
	}
}
