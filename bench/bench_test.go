//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/sametick/sametick/internal/tooltest"
)

func TestMain(m *testing.M) {
	workIfAsked()
	os.Exit(m.Run())
}

// smoke runs a small benchmark whose JSON must have a positive number for each key.
func smoke(t *testing.T, args, keys string) map[string]json.RawMessage {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if err := run(t.Context(), strings.Fields(args+" --json --runs 1 --clients 2"), &stdout, &stderr); err != nil {
		t.Fatalf("%v\n%s", err, &stderr)
	}
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(stdout.Bytes(), &fields); err != nil {
		t.Fatalf("%v in %s", err, &stdout)
	}
	for key := range strings.FieldsSeq(keys) {
		var value float64
		if err := json.Unmarshal(fields[key], &value); err != nil || value <= 0 {
			t.Errorf("%s is %s", key, fields[key])
		}
	}
	return fields
}

func TestENetCompiles(t *testing.T) {
	l, err := newLauncher(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer l.close()
	if l.noENet != nil {
		tooltest.Lack(t, "ENet, which the other tests leave out: "+l.noENet.Error())
	}
}

func TestTransportComparesEveryContender(t *testing.T) {
	fields := smoke(t, "transport --for 500ms", "cpu_vs_floor cpu_vs_kcp cpu_vs_quic")
	if missing := string(fields["missing"]) != "[]"; missing != (string(fields["cpu_vs_enet"]) == "null") || fields["allocs_per_packet"] == nil {
		t.Errorf("got %s", fields)
	}
}

func TestReliableComparesEveryContender(t *testing.T) {
	smoke(t, "reliable --for 300ms", "p99_vs_best_peer_5 p99_vs_best_peer_20 bytes_per_message_0 bytes_per_message_5 bytes_per_message_20")
}

func TestAPeerThatCannotBeBuiltIsNamedAsMissing(t *testing.T) {
	t.Setenv("CC", "no-such-compiler")
	var out bytes.Buffer
	if err := run(t.Context(), strings.Fields("transport --runs 1 --clients 1 --for 200ms"), &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	if words := strings.Join(strings.Fields(out.String()), " "); !strings.Contains(words, "enet missing") || strings.Count(words, "enet") != 1 {
		t.Errorf("the table is\n%s", &out)
	}
}

func TestARunThatDropsPayloadsDoesNotCount(t *testing.T) {
	for figures, counts := range map[string]bool{"5000000 0 1000 1000": true, "5000000 0 900 1000": false, "5000000 0 1000 900": false} {
		if r, err := readingOf(job{clients: 10, ticks: 100}, figures); errors.Is(err, errUndelivered) == counts || r.CPU != 5 {
			t.Errorf("%s gave %+v, %v", figures, r, err)
		}
	}
}

func TestParityCountsOnlyWithinOurBytes(t *testing.T) {
	link := reliableLink{Readings: []reliableReading{
		{Name: ours, P99: 60, Bytes: 300},
		{Name: "kcp", P99: 200, Bytes: 400},
		{Name: "kcp-fec-2+1", P99: 120, Bytes: 300},
		{Name: "kcp-fec-1+2", P99: 50, Bytes: 600},
	}}
	if fair, costly := link.ratio(false), link.ratio(true); fair != 0.5 || costly != 1.2 {
		t.Errorf("the ratios are %v and %v", fair, costly)
	}
	if link.Readings[2].Bytes++; link.fastest(false).Name != "kcp" {
		t.Errorf("the best peer is %v", link.fastest(false))
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	for args, want := range map[string]string{
		"": "reliable or replication or rollback or transport", "speed": "reliable or replication or rollback or transport", "transport --runs 0": "--runs", "transport --procs 0": "--procs",
		"reliable --clients 0": "--clients", "reliable --for 1ms": "--for", "reliable extra": "extra", "reliable --procs 2": "procs",
		"replication --only all": "--only", "replication --cpuprofile x": "--only", "replication --walkers 0": "--walkers",
		"matching --tickets 1": "--tickets", "rollback --rows 1": "--rows", "rollback --clients 2": "clients",
	} {
		if err := run(t.Context(), strings.Fields(args), io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", args, err)
		}
	}
}
