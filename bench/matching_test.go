//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick/internal/lobby/matching"
)

func TestMatchingBeatsFirstComeFirstServed(t *testing.T) {
	var out bytes.Buffer
	if err := run(t.Context(), strings.Fields("matching --json --runs 1 --for 100ms --tickets 10000"), &out, io.Discard); err != nil {
		t.Fatal(err)
	}
	var r matchingReport
	if err := json.Unmarshal(out.Bytes(), &r); err != nil || !strings.Contains(out.String(), `"cpu_vs_sort"`) || r.CPUVsSort <= 0 || r.Seated < 0.9 || r.GapVsFCFS > 0.25 {
		t.Errorf("got %s, %v", &out, err)
	}
	if missing := os.Getenv("SAMETICK_DATA") == ""; missing != slices.Contains(r.Missing, "arrivals") || missing != (len(r.Arrivals) == 0) {
		t.Errorf("%d simulations ran, with %v missing", len(r.Arrivals), r.Missing)
	}
	for _, a := range r.Arrivals {
		if a.Ours.Seated < 0.9 || a.Ours.Gap >= a.FCFS.Gap || a.Ours.TeamGap >= a.FCFS.TeamGap || a.Ours.Trip >= a.FCFS.Trip || a.Ours.WaitP99 > 61 {
			t.Errorf("got %+v", a)
		}
	}
}

func TestAnOutcomeCountsPlayersAndMatches(t *testing.T) {
	rules := matching.Rules{Teams: 2, TeamSize: 2}
	tickets := []matching.Ticket{
		{Size: 1, Rating: 20, Waited: 4 * time.Second, Trips: []uint16{10, 40}},
		{Size: 2, Rating: 30, Waited: 2 * time.Second, Trips: []uint16{90, 20}},
		{Size: 1, Rating: 24, Trips: []uint16{10, 60}},
		{Size: 1, Rating: 99, Trips: []uint16{10, 10}},
	}
	want := outcome{Seated: 0.75, Gap: 10, TeamGap: 8, Wait: 2, WaitP99: 4, Trip: 35, TripP99: 60}
	if got := judge(rules, tickets, firstComeFirstServed(rules, 2, tickets, nil)); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestABadTableOfRegionsIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "regions.csv")
	for text, want := range map[string]string{"": "a row and a column", ",a,b\na,1,2\n": "a row and a column", ",a\na,NaN\n": "line 2", ",a\na\n": "line 2"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readRegions(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}
