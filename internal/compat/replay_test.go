//go:build !js

package compat

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/internal/replay"
	"github.com/sametick/sametick/lab"
)

// families has one model for each engine that records. Video records as snapshots.
var families = []sametick.Model{sametick.Snapshots, sametick.Rollback, sametick.Owners}

// writeReplay also writes what the live host saw, for the replay to be compared with.
func writeReplay(t *testing.T, v version, m sametick.Model) {
	var file bytes.Buffer
	var states, events, violations string
	_, err := lab.Run(&museum, lab.Options[gallery]{
		Sync: m, Turns: sametick.Turns{WaiveSecrets: true}, Players: 2, Link: "delay=30ms", For: 20 * time.Second, Seed: 1, Record: &file,
		// So many tiles are hashed in several chunks.
		Settings: map[string]string{"title": "East wing", "tiles": "300"},
		Hooks: sametick.Hooks[gallery]{
			AfterTick: func(s *gallery, tick uint64) {
				if tick == 20 {
					s.Book += "dusted "
				}
				states, events = states+fmt.Sprintln(tick, describe(s)), events+describeEvents(s)
			},
			Violation: func(v sametick.Violation) sametick.Sanction {
				v.Sanction.Review = true
				violations += describeViolation(v)
				return v.Sanction
			},
		},
	})
	must(t, err)
	v.write(t, m.String()+".replay", file.Bytes())
	v.write(t, m.String()+".txt", []byte(states+events+violations))
}

func openReplay(data []byte) (*client.Replay[gallery, gesture], error) {
	return client.OpenReplay(&museum, bytes.NewReader(data), int64(len(data)), client.ReplayOptions{})
}

// watch describes every tick of a replay, its events and its violations.
func watch(t *testing.T, r *client.Replay[gallery, gesture]) (text string) {
	for tick := uint64(1); tick <= closingTick; tick++ {
		must(t, r.Seek(tick))
		text += fmt.Sprintln(tick, describe(r.View()))
	}
	must(t, r.Seek(0))
	var err error
	for now := time.Now(); err == nil; now = now.Add(50 * time.Millisecond) {
		err = r.Update(now)
		text += describeEvents(r.View())
	}
	if results := r.Results(); !errors.Is(err, client.ErrEnded) || len(results) != 1 || results[0] != (sametick.Result{Player: first, Rank: 1, Score: -7}) {
		t.Errorf("it ends with %v and %+v", err, results)
	}
	for _, v := range r.Violations() {
		text += describeViolation(v)
	}
	return text
}

func TestEveryReleasesReplaysPlayWholeAndVerify(t *testing.T) {
	eachVersion(t, func(t *testing.T, v version) {
		for _, m := range families {
			t.Run(m.String(), func(t *testing.T) {
				data := v.read(t, m.String()+".replay")
				r, err := openReplay(data)
				must(t, err)
				defer r.Close()
				sameLines(t, watch(t, r), string(v.read(t, m.String()+".txt")))
				// This reruns the inputs, and so also holds the schema's hash, the State's, ids and random numbers.
				if err := r.Verify(); m == sametick.Owners && !errors.Is(err, client.ErrUnverifiable) || m != sametick.Owners && err != nil {
					t.Errorf("verifying: %v", err)
				}
				checkSummary(t, data, m)
			})
		}
	})
}

// checkSummary reads what the replay command shows, which needs no game.
func checkSummary(t *testing.T, data []byte, m sametick.Model) {
	f, err := replay.Open(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	s, err := f.Summarise()
	must(t, err)
	if f.Game != "museum" || f.Version != "1" || f.Model != m.String() || f.TickRate != 10 || f.Settings["title"] != "East wing" || f.Truncated {
		t.Errorf("the header is %+v", f.Header)
	}
	if s.Joins != 2 || s.Roster[1].Reason != uint8(sametick.Kicked) || s.Commands["Remarks"] != 2 || s.Events["Echoes"] != 2 ||
		s.Events["Photos"] == 0 || s.Rows["Tiles"] != 300 || len(f.Violations) != 1 {
		t.Errorf("the summary is %+v, with %d violations", s, len(f.Violations))
	}
}

func TestAReplayOfANewerFormatIsRefused(t *testing.T) {
	data := version(stored+"/v1").read(t, "snapshots.replay")
	data[len("sametick replay\n")] = 200
	if _, err := openReplay(data); !errors.Is(err, client.ErrNotReplay) || !asksForUpgrade(err) {
		t.Errorf("got %v", err)
	}
}

func asksForUpgrade(err error) bool {
	return err != nil && strings.Contains(err.Error(), "200") && strings.Contains(err.Error(), "upgrade")
}
