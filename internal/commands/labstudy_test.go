//go:build !js

package commands

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
)

func labOutput(t *testing.T, args string, more ...string) []byte {
	t.Helper()
	var out bytes.Buffer
	if err := execute(t.Context(), &out, append(strings.Fields("lab --players 2 --for 1s --waive-secrets "+args), more...)...); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestASweepsRunIsTheSingleRun(t *testing.T) {
	const sweep = "--sweep delay=0ms,40ms --sync snapshots,rollback --window 100ms --link wifi,delay=1s"
	var summary struct {
		Models []struct {
			Runs []struct{ Report json.RawMessage }
		}
	}
	if err := json.Unmarshal(labOutput(t, sweep+" --json"), &summary); err != nil {
		t.Fatal(err)
	}
	page := filepath.Join(t.TempDir(), "page.html")
	single := labOutput(t, "--sync rollback --window 100ms --link wifi,delay=40ms --json --html", page)
	if got := summary.Models[1].Runs[1].Report; !bytes.Equal(bytes.Join(bytes.Fields(got), nil), bytes.Join(bytes.Fields(single), nil)) {
		t.Errorf("the sweep has %s, and the single run %s", got, single)
	}
	if html, _ := os.ReadFile(page); !bytes.Contains(html, []byte("on this link")) || !bytes.Contains(html, []byte("(IP and UDP)")) {
		t.Errorf("the page lacks a verdict or the bytes: %s", html)
	}
	dir := filepath.Join(t.TempDir(), "charts")
	if table := labOutput(t, sweep+" --svg", dir); !bytes.Contains(table, []byte("\nrollback   40 ms")) {
		t.Errorf("the table is\n%s", table)
	}
	if svg, _ := os.ReadFile(filepath.Join(dir, "input-delay.svg")); !bytes.Contains(svg, []byte(">rollback<")) {
		t.Errorf("the chart is %s", svg)
	}
}

func TestASweepOfNobodyIsRefused(t *testing.T) {
	for flags, want := range map[string]string{
		"--link-for 1=lan --link-for 2=lan":              "every player",
		"--link-for 1=lan --link-for 3=lan":              "no such player",
		"--link-at 0s=lan":                               "from the start",
		"--topology hosted --players 1":                  "lone player",
		"--migrate --players 3 --link-for 1=lan":         "player 1 hosts",
		"--topology hosted --link-for 2=lan":             "leave two",
		"--topology mesh --sync owners --link-for 1=lan": "leave two",
	} {
		err := execute(t.Context(), new(bytes.Buffer), strings.Fields("lab --players 2 --for 1s --sweep delay=0ms,9ms "+flags)...)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gives %v, which lacks %q", flags, err, want)
		}
	}
	text := labOutput(t, "--sweep delay=0ms,9ms --link-for 1=lan --link-at 0.5s=dsl")
	if !bytes.Contains(text, []byte("to delay=9ms, but lan for player 1 and dsl from 500ms on\n")) {
		t.Errorf("a sweep of some links does not say which: %s", text)
	}
	labOutput(t, "--sweep delay=0ms,9ms --link-for 1=lan --players 3 --topology mesh --sync rollback")
}

func TestManyRunsHaveTheirBytesSideBySide(t *testing.T) {
	const sweep = "--sweep loss=0%,1%,2%,3%,4%,5%,6%,7%,9%"
	for flags, want := range map[string]string{
		sweep:                       "B/s up under snapshots 0% 1% 2% 3% 4% 5% 6% 9% ",
		"--sync snapshots,lockstep": "B/s up snapshots lockstep ",
	} {
		text := strings.Join(strings.Fields(string(labOutput(t, flags+" --bytes"))), " ")
		if !strings.Contains(text, want) || strings.Count(text, "(encryption)") != 2 {
			t.Errorf("%s gives %s", flags, text)
		}
	}
	if text := labOutput(t, "--sync snapshots,lockstep --svg", t.TempDir()); bytes.Contains(text, []byte("(encryption)")) {
		t.Errorf("without --bytes: %s", text)
	}
}

func TestPacketsDroppedForTheirSizeAreExplained(t *testing.T) {
	const link, why = "--link mtu=100,oversize=drop", "for being over the link's mtu; the largest was 1106 bytes"
	for flags, wants := range map[string][]string{
		link:                            {why, "never played 2 of 2 players"},
		link + " --sweep delay=0ms,9ms": {why},
		link + " --json":                {`"largest_bytes": 1106`},
	} {
		text := strings.Join(strings.Fields(string(labOutput(t, flags))), " ")
		for _, want := range wants {
			if !strings.Contains(text, want) {
				t.Errorf("%s gives %s, which lacks %q", flags, text, want)
			}
		}
	}
	if text := labOutput(t, "--link mtu=100"); bytes.Contains(text, []byte("mtu")) || bytes.Contains(text, []byte("never")) {
		t.Errorf("with fragments: %s", text)
	}
}

func TestARunThatNeverStartsLeavesNoPageAndHarmsNone(t *testing.T) {
	dir := t.TempDir()
	old := filepath.Join(dir, "old.html")
	if err := os.WriteFile(old, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, page := range []string{old, filepath.Join(dir, "new.html")} {
		if execute(t.Context(), new(bytes.Buffer), "lab", "--set", "typo=1", "--html", page) == nil {
			t.Error("the run started")
		}
	}
	files, _ := os.ReadDir(dir)
	if data, _ := os.ReadFile(old); string(data) != "old" || len(files) != 1 {
		t.Errorf("the page holds %q, among %v", data, files)
	}
}

func TestOneFileCannotHoldTwoOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, flags := range []string{"--html a --pcap ./a", "--html a --record a", "--pcap a --record a"} {
		if err := execute(t.Context(), new(bytes.Buffer), strings.Fields("lab --for 1s "+flags)...); err == nil || !strings.Contains(err.Error(), "one file") {
			t.Errorf("%s gives %v", flags, err)
		}
	}
}

func TestOnlyLongWorkShowsProgress(t *testing.T) {
	var log bytes.Buffer
	p := newProgress(&log)
	for tenths := range 100 {
		p.show(float64(tenths)/100, time.Duration(tenths)*time.Second/10)
	}
	if p.clear(); log.String() != "20% played, about 8s to go\n70% played, about 3s to go\n" {
		t.Errorf("the log is %q", &log)
	}
}

func TestThePageGivesACommandThatMakesItAgain(t *testing.T) {
	page := filepath.Join(t.TempDir(), "page.html")
	labOutput(t, "--on-violation speed:2=kick --on-violation flood=log --html", page)
	if html, _ := os.ReadFile(page); !bytes.Contains(html, []byte(" --on-violation=speed:2=kick --on-violation=flood=log ")) {
		t.Errorf("the page ends with %s", html[max(len(html)-300, 0):])
	}
}

func TestAGameWithOnlyAViolationHookPlaysOneMatchAtATime(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	hooks := sametick.Hooks[int]{Violation: func(v sametick.Violation) sametick.Sanction { return v.Sanction }}
	if with, without := workers(hooks), workers(sametick.Hooks[int]{}); with != 1 || without != 2 {
		t.Errorf("%d at once with the hook, and %d without", with, without)
	}
}

func TestARunInWhichNobodyPlayedGivesNoDelays(t *testing.T) {
	if text := labOutput(t, "--link loss=100%"); bytes.Contains(text, []byte(" ms ")) || bytes.Count(text, []byte("not measured")) != 4 {
		t.Errorf("the table is\n%s", text)
	}
}
