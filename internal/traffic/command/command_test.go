//go:build !js

package command

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/lab"
)

const markup = `<img src=x onerror="alert(1)">`

// played is a capture of two players.
func played(t *testing.T) []byte {
	t.Helper()
	var capture bytes.Buffer
	if _, err := lab.Run(&arena.Game, lab.Options[arena.State]{Players: 2, For: 2 * time.Second, Capture: &capture}); err != nil {
		t.Fatal(err)
	}
	return capture.Bytes()
}

func saved(t *testing.T, name string, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

type outcome struct {
	out, log string
	lookups  int
	err      error
}

// run uses a resolver that gives every address a hostile name.
func run(t *testing.T, stdin []byte, args ...string) (o outcome) {
	t.Helper()
	cmd := newCommand(func(context.Context, string) ([]string, error) {
		o.lookups++
		return []string{"\x1b[2J" + markup}, nil
	})
	var out, log strings.Builder
	cmd.SilenceErrors, cmd.SilenceUsage = true, true
	cmd.SetIn(bytes.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetErr(&log)
	cmd.SetArgs(append([]string{}, args...))
	o.err = cmd.ExecuteContext(t.Context())
	o.out, o.log = out.String(), log.String()
	return o
}

func TestACutOffCaptureGivesJSONAndAWarning(t *testing.T) {
	capture := played(t)
	o := run(t, capture[:len(capture)-1], "-", "--json")
	var report struct{ Flows []map[string]json.RawMessage }
	if err := json.Unmarshal([]byte(o.out), &report); err != nil || o.err != nil || len(report.Flows) != 4 || !strings.Contains(o.log, "warning: standard input: the capture is cut off") {
		t.Fatalf("%v: %+v", err, o)
	}
	for key := range strings.FieldsSeq("protocol src dst packets payload_bytes duration_s median_interarrival_ms tick_rate_hz") {
		if report.Flows[0][key] == nil {
			t.Errorf("a flow has no %s", key)
		}
	}
}

func TestTheTableHasFlowsAndNoNamesUnlessAsked(t *testing.T) {
	o := run(t, played(t), "-")
	if o.err != nil || o.log != "" || o.lookups != 0 || !strings.Contains(o.out, ":7777") || !strings.Contains(o.out, "16.667") || !strings.Contains(o.out, "udp up") {
		t.Errorf("%+v", o)
	}
}

func TestNamesStayText(t *testing.T) {
	name := markup
	if runtime.GOOS == "windows" {
		name = "plain"
	}
	path := saved(t, name, played(t))
	o := run(t, nil, path, "--resolve", "--html", path+".html")
	page, err := os.ReadFile(path + ".html")
	if err != nil || o.lookups != 3 || strings.Contains(o.out, "\x1b") || !strings.Contains(o.out, "onerror") {
		t.Fatalf("%v: %+v", err, o)
	}
	if html := string(page); strings.Contains(html, "<img") || !strings.Contains(html, "&lt;img") || !strings.Contains(html, "<svg") {
		t.Error(html)
	}
}

func TestACaptureOfNoPacketsOrOneHasAPage(t *testing.T) {
	capture := played(t)
	for _, size := range []int{24, 24 + 16 + int(capture[32]) + int(capture[33])<<8} {
		page := filepath.Join(t.TempDir(), "page.html")
		o := run(t, capture[:size], "-", "--json", "--html", page)
		if _, err := os.Stat(page); err != nil || o.err != nil || o.log != "" || !strings.Contains(o.out, `"flows": [`) {
			t.Errorf("%v: %+v", err, o)
		}
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	capture := saved(t, "match.pcap", played(t))
	for want, args := range map[string][]string{
		"give one FILE":         nil,
		"absent.pcap":           {filepath.Join(t.TempDir(), "absent.pcap")},
		"is a folder":           {t.TempDir()},
		"notes.txt: not a pcap": {saved(t, "notes.txt", []byte("some notes"))},
		"would overwrite":       {capture, "--html", capture},
	} {
		if o := run(t, nil, args...); o.err == nil || !strings.Contains(o.err.Error(), want) || o.out != "" {
			t.Errorf("%q: %+v", args, o)
		}
	}
}
