//go:build linux

package main

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/tooltest"
)

const smallReplication = "replication --walkers 500 --for 500ms"

func field[T tickReading | []sendReading](t *testing.T, fields map[string]json.RawMessage, key string) (value T) {
	t.Helper()
	if err := json.Unmarshal(fields[key], &value); err != nil {
		t.Fatalf("%s: %v", key, err)
	}
	return value
}

func aboutAHundred(rows float64) bool { return rows > minRows && rows < 130 }

func TestPlayersOnSocketsGetTheirRows(t *testing.T) {
	for part, keys := range map[string][2]string{partTick: {"tick_vs_floor", "tick"}, partTick10x: {"tick_10x_rows", "tick_10x"}} {
		fields := smoke(t, smallReplication+" --only "+part, keys[0])
		if r := field[tickReading](t, fields, keys[1]); !aboutAHundred(r.Rows) || r.PeakRSS <= 0 || r.PacketsUp <= 0 || r.PacketsDown <= 0 {
			t.Errorf("%s gave %+v", part, r)
		}
	}
}

func TestALargerWorldHasAsManyInView(t *testing.T) {
	profile := filepath.Join(t.TempDir(), "cpu.prof")
	readings := field[[]sendReading](t, smoke(t, smallReplication+" --only scaling --cpuprofile "+profile, "send_10x_rows"), "scaling")
	if len(readings) != 2 || readings[1].World < 9*readings[0].World {
		t.Fatalf("got %+v", readings)
	}
	for _, r := range readings {
		if !aboutAHundred(r.Rows) {
			t.Errorf("got %+v", r)
		}
	}
	if info, err := os.Stat(profile); err != nil || info.Size() == 0 {
		t.Errorf("there is no profile: %v", err)
	}
}

func TestColyseusEncodesAsManyRowsAsWeDo(t *testing.T) {
	if _, err := installColyseus(t.Context()); err != nil {
		tooltest.Lack(t, "Colyseus: "+err.Error())
	}
	both := field[[]sendReading](t, smoke(t, smallReplication+" --only colyseus", "cpu_vs_colyseus"), "encoding")
	if len(both) != 2 || !aboutAHundred(both[0].Rows) || math.Abs(both[0].Rows-both[1].Rows) > 0.5 || both[0].World != both[1].World {
		t.Errorf("got %+v", both)
	}
}

func TestWithoutNodeColyseusIsNamedAsMissing(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	fields := smoke(t, smallReplication+" --only colyseus", "")
	if string(fields["cpu_vs_colyseus"]) != "null" || !strings.Contains(string(fields["missing"]), "colyseus") {
		t.Errorf("got %s", fields)
	}
}

func TestARunWhoseClientsMissSnapshotsDoesNotCount(t *testing.T) {
	for got, counts := range map[audience]bool{
		{Updates: 1000, Rows: 100, Slowest: 100}: true,
		{Updates: 800, Rows: 100, Slowest: 80}:   false,
		{Updates: 960, Rows: 100, Slowest: 10}:   false,
		{Updates: 1000, Rows: 20, Slowest: 100}:  false,
	} {
		if err := got.check(10, 100); errors.Is(err, errUndelivered) == counts {
			t.Errorf("%+v gave %v", got, err)
		}
	}
}

func TestTheFloorMovesThePacketsThatTheServerDid(t *testing.T) {
	served := matchReading{CPU: time.Second, Elapsed: 4 * time.Second, PacketsDown: 1000, BytesDown: 150_000, BytesUp: 30_000}
	played := playersReading{audience: audience{Updates: 1000, Rows: 100, Slowest: 100}, Elapsed: 4 * time.Second, PacketsUp: 600, BytesUp: 36_000}
	r, err := tickReadingOf(job{clients: 10, ticks: 100}, served, played)
	want := job{clients: 10, traffic: traffic{rate: 25, up: flow{10, 0.5}, down: flow{100, 1}}}
	if err != nil || r.traffic() != want.traffic {
		t.Errorf("got %+v, %v", r.traffic(), err)
	}
	if got, err := parseJob(want.args("server")[1:]); err != nil || got != want {
		t.Errorf("a worker would be told %+v, %v", got, err)
	}
}
