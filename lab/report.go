package lab

import (
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/model"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/tally"
)

// Report is what a run showed. Every figure is observed, from what clients were
// shown and what crossed the links. docs/lab-reference.md says how.
type Report struct {
	Game     string         `json:"game"`
	Sync     sametick.Model `json:"sync"`
	Topology Topology       `json:"topology"`
	Seed     uint64         `json:"seed"`
	// Codec is that of the pictures, under video: "vp8", "h264", or with no ffmpeg "jpeg".
	Codec string `json:"codec,omitempty"`
	// Seconds is how long the bots played: less than asked for if the match ended.
	Seconds float64 `json:"seconds"`

	// Experience is over all players; its rates are means, its counts are sums, and its freeze is the longest.
	Experience
	// Events has an entry for each Events field, by its Go name.
	Events map[string]EventCounts `json:"events"`
	// Bytes says where Up and Down go, the dearest first, if Options.Itemise is set.
	Bytes []Cost `json:"bytes,omitempty"`
	// Happened counts the events of each field on the host, predicted or not.
	Happened map[string]int64 `json:"-"`
	// Score is the points of all the bots, by Game.Score or else from the results
	// given to Tick.End. It is nil if there are neither.
	Score *int64 `json:"-"`
	// Results are those that Step gave to Tick.End, if it did.
	Results []sametick.Result `json:"-"`
	// BytesPerEntityTick is all bytes of snapshots, over the rows that they left up to date.
	BytesPerEntityTick float64 `json:"bytes_per_entity_tick"`
	// RowUpdates counts the rows in all snapshots, repeats and removals included,
	// and RowsPostponed the changed rows that a snapshot had no room for.
	RowUpdates    int64 `json:"row_updates"`
	RowsPostponed int64 `json:"rows_postponed"`
	// PositionError is how far the rows of others were shown from where the host
	// had them at the time shown, over the first 1,024 rows of each table.
	PositionError Distances `json:"position_error"`

	// DiscardedWrites counts what Step did, under owners, on a peer where it did not count:
	// writes to others' rows and to globals, spawns, events and posts. DiscardedIn has them by field.
	DiscardedWrites int64            `json:"discarded_writes"`
	DiscardedIn     map[string]int64 `json:"discarded_in,omitempty"`

	// Desyncs counts the times that a client's State differed from the host's, under
	// an input model. FirstDifference explains the first, and Planted the fault's.
	Desyncs         int            `json:"desyncs"`
	FirstDifference *Difference    `json:"first_difference"`
	Planted         *PlantedDesync `json:"planted_desync,omitempty"`
	// Migrations counts the changes of host. Handover follows a fault that strikes the host.
	Migrations int       `json:"migrations"`
	Handover   *Handover `json:"handover,omitempty"`
	// Disconnects counts players who failed to join, or lost their seat before the end,
	// but for a host whom the fault took.
	Disconnects int `json:"disconnects"`
	// NeverPlayed counts those who had no View on their last visit, before it ended or the bots stopped.
	NeverPlayed int `json:"never_played"`
	// Oversize is nil unless a link with oversize=drop met packets over its mtu.
	Oversize *Oversize `json:"oversize,omitempty"`
	// Converged says that once inputs stopped and the links turned perfect,
	// every player's View came to agree with the host.
	Converged bool `json:"converged"`
	// FinalHash sums up the host's last State.
	FinalHash string `json:"final_hash"`

	// Violations are the first 1,000 of the match's, and Flagged counts the honest players who had any.
	Violations []Violation `json:"violations"`
	Flagged    int         `json:"flagged"`
	// Statistics has, for each that Step measures, the range of the honest players' recent means.
	Statistics map[string]Range `json:"statistics,omitempty"`
	// Cheat is nil without Options.Cheat. With it, the other figures leave the cheater out.
	Cheat *CheatReport `json:"cheat,omitempty"`

	// Players are in the order that LinkFor counts them in.
	Players []PlayerReport `json:"players"`

	spared bool
}

// Experience is how a game felt, to one player or to all.
type Experience struct {
	// Join runs from the start of a visit to its first View.
	Join Spread `json:"join_ms"`
	// InputDelay runs from handing in an input to the first View that includes it.
	InputDelay Spread `json:"input_delay_ms"`
	// ViewAge is how far behind the host the rows of others were shown.
	ViewAge Spread `json:"view_age_ms"`
	// RTT is the round trip, as each client's connection measures it.
	RTT Spread `json:"rtt_ms"`
	// Corrections counts the times that a prediction proved wrong.
	Corrections int64 `json:"corrections"`
	// Rollbacks counts the times that an input model ran ticks again, and RerunTicks those ticks.
	Rollbacks  int64 `json:"rollbacks"`
	RerunTicks int64 `json:"rerun_ticks"`
	// Resumes counts the times that a seat was taken back over a new connection.
	Resumes int64 `json:"resumes"`
	// Stalled is the share of ticks that a client could not simulate when they were due,
	// or under video of the time that the picture was frozen.
	Stalled float64 `json:"stalled"`
	// LongestFreeze is the longest that one picture stayed on a screen, in milliseconds. It is zero except under video.
	LongestFreeze float64 `json:"longest_freeze_ms,omitempty"`
	// Up and Down are bytes a second, as sent, with IP and UDP headers.
	Up   float64 `json:"up_bytes_per_s"`
	Down float64 `json:"down_bytes_per_s"`
	// Updates is snapshots, batches of inputs or pictures received a second.
	Updates float64 `json:"updates_per_s"`
}

// PlayerReport is one player's part of a Report.
type PlayerReport struct {
	Experience
	// Seats are the players that the client was to Step: one for each companion and visit, in order.
	Seats []sametick.Player `json:"-"`
	// Error is why the player disconnected, or empty.
	Error string `json:"error,omitempty"`
}

// Spread is the median and the 99th percentile of a time, in milliseconds.
type Spread struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
}

// Distances are the median, the 99th percentile and the greatest, in the game's own unit.
type Distances struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
	Max float64 `json:"max"`
	// Samples is how many distances were measured. With none, the rest mean nothing.
	Samples int64 `json:"-"`
}

// EventCounts are how many events clients predicted, and the fates of those. An
// event that no client predicts is in none of them: see Report.Happened.
type EventCounts struct {
	Predicted int64 `json:"predicted"`
	Confirmed int64 `json:"confirmed"`
	Cancelled int64 `json:"cancelled"`
}

// observations are the raw counts behind an Experience.
type observations struct {
	join, inputDelay, viewAge, rtt                           tally.Durations
	resumes, corrections, ticks, stalls, up, down, snapshots int64
	rollbacks, rerun                                         int64
	longestFreeze                                            time.Duration
}

func (o *observations) merge(other *observations) {
	o.join.Merge(&other.join)
	o.inputDelay.Merge(&other.inputDelay)
	o.viewAge.Merge(&other.viewAge)
	o.rtt.Merge(&other.rtt)
	o.corrections += other.corrections
	o.ticks += other.ticks
	o.resumes += other.resumes
	o.stalls += other.stalls
	o.rollbacks += other.rollbacks
	o.rerun += other.rerun
	o.up += other.up
	o.down += other.down
	o.snapshots += other.snapshots
	o.longestFreeze = max(o.longestFreeze, other.longestFreeze)
}

// experience sums up observations over the time that all their players played, added together.
func (o *observations) experience(played time.Duration) Experience {
	spread := func(d *tally.Durations) Spread { return Spread{d.Milliseconds(50), d.Milliseconds(99)} }
	return Experience{
		Join: spread(&o.join), InputDelay: spread(&o.inputDelay), ViewAge: spread(&o.viewAge), RTT: spread(&o.rtt),
		Rollbacks: o.rollbacks, RerunTicks: o.rerun, LongestFreeze: tally.Ratio(o.longestFreeze.Microseconds(), 1000, 1),
		Corrections: o.corrections, Resumes: o.resumes, Stalled: tally.Ratio(o.stalls, float64(o.ticks), 6),
		Up: tally.Ratio(o.up, played.Seconds(), 1), Down: tally.Ratio(o.down, played.Seconds(), 1), Updates: tally.Ratio(o.snapshots, played.Seconds(), 1),
	}
}

func (m *match) report(converged bool) *Report {
	r := &Report{
		Sync: m.sync, Topology: m.topology, FirstDifference: m.desyncs.first, Planted: m.desyncs.report(),
		Game: m.rules.Name, Seed: m.seed, Seconds: m.played.Seconds(), Events: map[string]EventCounts{},
		BytesPerEntityTick: tally.Ratio(m.hostStats.SnapshotBytes, float64(m.hostStats.RowsUpToDate), 3),
		RowUpdates:         m.hostStats.RowsSent, RowsPostponed: m.hostStats.RowsPostponed,
		PositionError: Distances{m.truth.errors.Percentile(50), m.truth.errors.Percentile(99), m.truth.errors.Percentile(100), m.truth.errors.Count()},
		Migrations:    int(max(m.lobby.reign.Epoch, 1) - 1), Handover: m.handover.report(m),
		Converged: converged, FinalHash: fmt.Sprintf("%016x", m.host.World().Hash()),
	}
	r.DiscardedWrites, r.DiscardedIn = m.discards(), m.discarded
	if r.Oversize = m.oversize(); m.streamed() {
		r.Sync, r.Codec = sametick.Video, m.codec
		r.BytesPerEntityTick, r.RowUpdates, r.RowsPostponed = 0, 0, 0 // no row crosses a link
	}
	m.reportFairness(r)
	r.spared, r.Results = m.spared, model.Results(m.host.World().Results)
	r.Happened, r.Score = m.outcome.report(m.rules.Plan)
	var all observations
	var played time.Duration
	for _, p := range m.players {
		own := p.presence(m.played)
		player := PlayerReport{Experience: p.observed.experience(own), Seats: p.seats}
		if err := p.failure(); err != nil {
			player.Error = err.Error()
		}
		if r.Players = append(r.Players, player); p.cheats() {
			continue
		}
		if !p.who.Spectator {
			all.merge(&p.observed)
			played += own
		}
		if r.Desyncs += int(p.desyncs); !p.away {
			r.Desyncs += int(p.client.Stats().Desyncs)
		}
		if player.Error != "" {
			r.Disconnects++
		}
		if !p.played {
			r.NeverPlayed++
		}
	}
	r.Experience = all.experience(played)
	if m.billUp != nil {
		r.Bytes = costs(m.billUp, m.billDown, &all, played)
	}
	for i, field := range m.rules.Plan.Events {
		r.Events[field.Name] = m.events[i]
	}
	return r
}
