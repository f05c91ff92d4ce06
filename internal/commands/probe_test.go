//go:build !js

package commands

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/probe"
)

var executeProbe = executing(Probe)

func TestProbePrintsItsKeysOrATable(t *testing.T) {
	var out bytes.Buffer
	if err := executeProbe(t.Context(), &out, "--link", "delay=20ms", "--json"); err != nil {
		t.Fatal(err)
	}
	object(t, object(t, out.Bytes(), "rtt_ms loss jitter_ms loss_bursts up_bits_per_s down_bits_per_s spec")["rtt_ms"], "p50 p99")
	if out.Reset(); executeProbe(t.Context(), &out, "--link", "delay=20ms,rate=1mbit") != nil || !strings.Contains(out.String(), "delay=20ms,rate=1Mbit\n") {
		t.Errorf("the table lacks the spec:\n%s", &out)
	}
}

func TestProbeFindsTheProxysLinkInFrontOfAFullServer(t *testing.T) {
	t.Parallel()
	server := listening(t, execute, "serve", "--addr", "127.0.0.1:0", "--max-players", "1", "--tick-rate", "10")
	via := listening(t, executeProxy, "--listen", "127.0.0.1:0", "--to", server, "--link", "delay=20ms,loss=10%,rate=500kbit")
	played := make(chan error, 1)
	go func() { played <- execute(t.Context(), io.Discard, "bots", server, "--count", "1", "--for", "3s") }()
	var out bytes.Buffer
	var r probe.Report
	if err := executeProbe(t.Context(), &out, via, "--for", "1500ms", "--json"); err != nil || json.Unmarshal(out.Bytes(), &r) != nil {
		t.Fatalf("%v: %s", err, &out)
	}
	// The bounds allow for a busy machine, but not for the 50 ms that a probe waits for a tick.
	if r.RTT.Min < 40 || r.RTT.P50 > 75 || r.Loss == 0 || r.Loss > 0.45 || min(r.Up, r.Down) < 300e3 || max(r.Up, r.Down) > 800e3 {
		t.Errorf("got %s", &out)
	}
	if err := <-played; err != nil {
		t.Errorf("the only seat's bot: %v", err)
	}
}

func TestProbeNamesTheCauseOfBadInput(t *testing.T) {
	for args, want := range map[string]string{
		"":                        "ADDRESS",
		"127.0.0.1:1 --link wifi": "either",
		"127.0.0.1":               "host:port",
		"127.0.0.1:1 --for 2h":    "--for",
		"--link lan --for 2h":     "--for",
		"--link loss=500%":        "loss",
		"--link ping=absent.txt":  "absent.txt",
	} {
		var out bytes.Buffer
		if err := executeProbe(t.Context(), &out, strings.Fields(args)...); err == nil || !strings.Contains(err.Error(), want) || out.Len() > 0 {
			t.Errorf("%s: the error %v does not mention %s, or there is output: %s", args, err, want, &out)
		}
	}
}
