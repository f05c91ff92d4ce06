//go:build !js

package commands

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
)

func execute(ctx context.Context, stdout io.Writer, args ...string) error {
	root := Root("sametick", "", For(&arena.Game, sametick.Hooks[arena.State]{}))
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(io.Discard)
	return root.ExecuteContext(ctx)
}

// object decodes output that must be one JSON object with these keys at least.
func object(t *testing.T, output []byte, keys string) map[string]json.RawMessage {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(output, &fields); err != nil {
		t.Fatalf("%v in %s", err, output)
	}
	for key := range strings.FieldsSeq(keys) {
		if fields[key] == nil {
			t.Errorf("the key %s is missing", key)
		}
	}
	return fields
}

func TestLabPrintsItsKeysOrATable(t *testing.T) {
	pcap := filepath.Join(t.TempDir(), "run.pcap")
	args := strings.Fields("lab --game arena --sync snapshots --topology dedicated --players 2 --for 5s --seed 3 --tick-rate 30 " +
		"--link wifi,loss=1% --link-for 2=lte,loss=2% --link-at 2s=dsl --set harmless=true --off smooth,rewind --off spawn")
	var out bytes.Buffer
	if err := execute(t.Context(), &out, append(args, "--json", "--pcap", pcap)...); err != nil {
		t.Fatal(err)
	}
	report := object(t, out.Bytes(), "input_delay_ms view_age_ms corrections events up_bytes_per_s down_bytes_per_s "+
		"bytes_per_entity_tick stalled desyncs disconnects migrations converged final_hash")
	object(t, report["view_age_ms"], "p50 p99")
	object(t, object(t, report["events"], "Hits")["Hits"], "predicted confirmed cancelled")
	if info, err := os.Stat(pcap); err != nil || info.Size() < 10_000 {
		t.Errorf("the capture: %v, %v", info, err)
	}
	hash := strings.Trim(string(report["final_hash"]), `"`)
	if out.Reset(); execute(t.Context(), &out, args...) != nil || !strings.Contains(out.String(), hash) {
		t.Errorf("the table lacks the hash %s:\n%s", hash, &out)
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	for args, want := range map[string]string{
		"lab --game chess":                             `"chess"`,
		"lab --sync telepathy":                         `"telepathy"`,
		"lab --topology ring":                          `"ring"`,
		"lab --players 0":                              "--players",
		"lab --for 0s":                                 "--for",
		"lab --tick-rate 0":                            "--tick-rate",
		"lab --link delay=5":                           "delay",
		"lab --link up=missing.trace":                  "missing.trace",
		"lab --link-for lte":                           "PLAYER=SPEC",
		"lab --link-at 10=lte":                         "TIME=SPEC",
		"lab --set harmless":                           "KEY=VALUE",
		"lab --set harmless=maybe":                     "true or false",
		"lab --set a=1 --set a=2":                      "twice",
		"lab --off predikt":                            `"predikt"`,
		"lab --for 1s --pcap no/such/x":                "x",
		"lab --sync rollback,rollback":                 "twice",
		"lab --sync rollback,":                         "missing",
		"lab --sync snapshots,lockstep --window 1s":    "--window",
		"lab --sweep delay=5,10":                       "delay",
		"lab --sweep loss=0%,1% --sweep delay=0ms,1ms": "one setting",
		"lab --sweep loss=0%,1% --pcap x":              "one run",
		"lab --for 24h --html no/such/x":               "--html",
		"serve --max-players 0":                        "--max-players",
		"serve --addr 127.0.0.1":                       "port",
		"bots":                                         "ADDRESS",
		"bots nowhere":                                 "host:port",
		"bots 127.0.0.1:1 --count 0":                   "--count",
		"bots 127.0.0.1:1 --link loss=500%":            "loss",
	} {
		var out bytes.Buffer
		if err := execute(t.Context(), &out, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%s: the error %v does not mention %s, or there is output: %s", args, err, want, &out)
		}
	}
}

func TestARunThatNeverStartsLeavesAnOldCaptureAlone(t *testing.T) {
	pcap := filepath.Join(t.TempDir(), "run.pcap")
	if err := os.WriteFile(pcap, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := execute(t.Context(), io.Discard, "lab", "--set", "typo=1", "--pcap", pcap)
	if data, _ := os.ReadFile(pcap); err == nil || string(data) != "old" {
		t.Errorf("got %v, and the file holds %q", err, data)
	}
}

func TestBotsPlayOnServe(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	lines, stdout := io.Pipe()
	served := make(chan error, 1)
	go func() {
		served <- execute(ctx, stdout, "serve", "--game", "arena", "--addr", "127.0.0.1:0", "--max-players", "6")
		_ = stdout.Close()
	}()
	defer func() {
		if stop(); <-served != nil {
			t.Error("serve did not stop cleanly")
		}
	}()
	line, err := bufio.NewReader(lines).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	invite := line[strings.LastIndex(line, " ")+1:]
	for _, c := range []struct {
		count string
		fits  bool
	}{{"3", true}, {"8", false}} {
		var out bytes.Buffer
		err := execute(t.Context(), &out, "bots", invite, "--game", "arena", "--count", c.count, "--for", "2s", "--json")
		if (err == nil) != c.fits || err != nil && !strings.Contains(err.Error(), "full") {
			t.Errorf("%s bots gave %v", c.count, err)
		}
		report := object(t, out.Bytes(), "rtt_ms")
		if string(report["disconnects"]) != "0" || string(report["min_updates_per_s"]) == "0" || string(report["rows_per_update"]) == "0" ||
			(string(report["joined"]) == c.count) != c.fits {
			t.Errorf("%s bots reported %s", c.count, &out)
		}
	}
}
