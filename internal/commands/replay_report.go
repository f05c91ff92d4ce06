//go:build !js

package commands

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/replay"
	"github.com/sametick/sametick/lab"
)

type replayReport struct {
	Game      string            `json:"game"`
	Version   string            `json:"version"`
	Sync      string            `json:"sync"`
	Platform  string            `json:"platform"`
	Settings  map[string]string `json:"settings"`
	TickRate  int               `json:"tick_rate"`
	Ticks     uint64            `json:"ticks"`
	Seconds   float64           `json:"seconds"`
	Bytes     int64             `json:"bytes"`
	FinalHash string            `json:"final_hash"`
	Truncated bool              `json:"truncated"`
	Ended     bool              `json:"ended"`
	Joins     int64             `json:"joins"`
	Players   []replayPlayer    `json:"players"`
	Results   []replayResult    `json:"results"`
	Rows      map[string]int64  `json:"rows"`
	Events    map[string]int64  `json:"events"`
	Commands  map[string]int64  `json:"commands"`

	Violations []replayViolation `json:"violations"`

	Verified        *bool           `json:"verified,omitempty"`
	FirstDifference *lab.Difference `json:"first_difference,omitempty"`
}

type replayPlayer struct {
	Player uint32 `json:"player"`
	Name   string `json:"name"`
	Joined uint64 `json:"joined"`
	Left   uint64 `json:"left,omitempty"`
	Reason string `json:"reason,omitempty"`
}

type replayViolation struct {
	Player   uint32 `json:"player"`
	Name     string `json:"name"`
	Tick     uint64 `json:"tick"`
	Kind     string `json:"kind"`
	Evidence string `json:"evidence"`
	Action   string `json:"action"`
}

func describeViolation(v sametick.Violation) replayViolation {
	return replayViolation{uint32(v.Player), v.Who.Name, v.Tick, v.Kind, v.Evidence, model.Gravest(v.Sanction)}
}

type replayResult struct {
	Player uint32 `json:"player"`
	Rank   int    `json:"rank"`
	Score  int64  `json:"score"`
}

func describeReplay(f *replay.File, s *replay.Summary, size int64) *replayReport {
	r := &replayReport{
		Game: f.Game, Version: f.Version, Sync: f.Model, Platform: f.Platform, Settings: f.Settings, TickRate: f.TickRate,
		Ticks: f.Ticks, Seconds: float64(f.Ticks) / float64(f.TickRate), Bytes: size, FinalHash: fmt.Sprintf("%016x", s.FinalHash),
		Truncated: f.Truncated, Ended: f.Ended, Joins: s.Joins, Players: []replayPlayer{}, Results: []replayResult{},
		Rows: s.Rows, Events: s.Events, Commands: s.Commands, Violations: []replayViolation{},
	}
	for _, stay := range s.Roster {
		p := replayPlayer{Player: uint32(stay.Player), Name: stay.Name, Joined: stay.Joined, Left: stay.Left}
		if stay.Reason != 0 {
			p.Reason = sametick.LeaveReason(stay.Reason).String()
		}
		r.Players = append(r.Players, p)
	}
	for _, result := range f.Results {
		r.Results = append(r.Results, replayResult{uint32(result.Player), result.Rank, result.Score})
	}
	for _, v := range f.Violations {
		r.Violations = append(r.Violations, describeViolation(v))
	}
	return r
}

// judge adds the outcome of verifying.
func (r *replayReport) judge(err error) {
	r.Verified = new(err == nil)
	if d, ok := errors.AsType[*replay.Difference](err); ok {
		r.FirstDifference = &lab.Difference{Tick: d.Tick, Path: d.Field, Text: d.Error()}
	}
}

// shownPlayers is the most players, results and violations that the table lists.
const shownPlayers = 32

func (r *replayReport) write(out io.Writer) error {
	w := columns(out)
	fmt.Fprintf(w, "%s, version %q, under %s, recorded on %s\n\n", harmless(r.Game), r.Version, harmless(r.Sync), harmless(r.Platform))
	fmt.Fprintf(w, "length\t%d ticks at %d Hz, %.1f s, %d bytes\n", r.Ticks, r.TickRate, r.Seconds, r.Bytes)
	switch {
	case r.Truncated:
		fmt.Fprintf(w, "end\tcut off after tick %d: the recording was interrupted\n", r.Ticks)
	case r.Ended:
		fmt.Fprintln(w, "end\tplayed to its end")
	default:
		fmt.Fprintln(w, "end\tstopped by the host")
	}
	for _, key := range slices.Sorted(maps.Keys(r.Settings)) {
		fmt.Fprintf(w, "setting\t%s=%s\n", harmless(key), harmless(r.Settings[key]))
	}
	fmt.Fprintf(w, "joins\t%d\n", r.Joins)
	for _, p := range r.Players[:min(len(r.Players), shownPlayers)] {
		if fmt.Fprintf(w, "  player %d\t%q, from tick %d", p.Player, p.Name, p.Joined); p.Left != 0 {
			fmt.Fprintf(w, " to %d (%s)", p.Left, p.Reason)
		}
		fmt.Fprintln(w)
	}
	for _, result := range r.Results[:min(len(r.Results), shownPlayers)] {
		fmt.Fprintf(w, "rank %d\tplayer %d, score %d\n", result.Rank, result.Player, result.Score)
	}
	fmt.Fprintf(w, "violations\t%d\n", len(r.Violations))
	for _, v := range r.Violations[:min(len(r.Violations), shownPlayers)] {
		fmt.Fprintf(w, "  tick %d\tplayer %d, %s (%s): %s\n", v.Tick, v.Player, v.Kind, v.Action, v.Evidence)
	}
	counts := func(what string, byField map[string]int64) {
		for _, name := range slices.Sorted(maps.Keys(byField)) {
			fmt.Fprintf(w, "%s\t%d %s\n", harmless(name), byField[name], what)
		}
	}
	counts("rows at the end", r.Rows)
	counts("events", r.Events)
	counts("commands", r.Commands)
	if fmt.Fprintf(w, "final hash\t%s\n", r.FinalHash); r.Verified != nil {
		fmt.Fprintf(w, "verified\t%t\n", *r.Verified)
	}
	return w.Flush()
}
