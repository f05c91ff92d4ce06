package snapshots

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/conn"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
	"github.com/sametick/sametick/internal/wire"
)

// MaxPlayers is the most that one match holds.
const MaxPlayers = 4096

// HostConfig describes a match. Only the fields with a default may be zero.
type HostConfig struct {
	Rules      *model.Rules
	Hooks      model.Hooks
	Settings   map[string]string
	MaxPlayers int
	TickRate   int           // default: the game's
	MaxRewind  time.Duration // default: DefaultMaxRewind; negative for none
	// TimeDelay is the most that a player's inputs are delayed, to match the slowest player's.
	TimeDelay time.Duration
	// ResumeWindow is how long a silent player keeps their seat. Default: DefaultResumeWindow.
	ResumeWindow time.Duration
	// MaxMessage is the most bytes in a reliable message. Default: sametick.MaxReliable.
	MaxMessage int
	// Debug lets clients switch off deltas and pacing, which costs the host bandwidth.
	Debug bool

	Endpoint transport.Endpoint
	Random   io.Reader
	// Go runs a job off the tick. It may also run it before it returns.
	Go  func(job func(ctx context.Context))
	Log *slog.Logger
}

// HostStats are a host's counts so far.
type HostStats struct {
	// SnapshotBytes is the size of all snapshots, and RowsUpToDate the number
	// of rows that they left up to date, changed or not.
	SnapshotBytes, RowsUpToDate int64
	// RowsSent counts the rows that they held, repeats and removals included.
	RowsSent int64
	// RowsPostponed counts the changed rows that had no room in one.
	RowsPostponed int64

	Joins, Resumes int64
	Leaves         [8]int64 // by sametick.LeaveReason
	conn.Stats
}

// Connection describes a seated player's.
type Connection struct {
	Player state.Player
	// Connected is false while the player is silent, and the seat waits for them.
	Connected   bool
	Resumes     int
	RTT, Jitter time.Duration
	Rate        int // the bytes a second that the host allows itself
	Queued      int // reliable bytes that are not yet acknowledged
	conn.Stats
}

// Host runs one match.
type Host struct {
	cfg      HostConfig
	timing   timing
	world    *model.World
	now      time.Duration
	stats    HostStats
	ended    bool
	stepping bool
	draining bool
	stopped  bool // the Stop hook has run
	jobs     atomic.Int64

	guests []*guest // every connection, and every seat or admission that outlives one
	door
	players []*guest // the seated, in order of Player
	saves   []*save
	last    state.Player // the highest so far

	// departed keeps those who were there at the end, for Shows.
	departed map[state.Player]*guest

	format     *format
	tables     []*hostTable   // and last, the global fields
	published  uint64         // the newest tick in them
	reach      uint64         // how many ticks back clients' baselines have lain of late
	constants  wire.Writer    // as clients get them
	joinSize   int            // the bytes of the last welcome and its snapshot
	events     []state.Record // scratch, by field
	order      []eventRef     // scratch
	relay      relay
	sightRange float32 // the longest radius, with its margin
	viewers    viewers
	places     []uint64 // by player: its order along a curve, above its index
	round      []*guest // scratch
	builder    builder
	out        wire.Writer
}

// NewHost sets up a match, and runs its Start hook.
func NewHost(cfg HostConfig) (*Host, error) {
	cfg.TickRate = cmp.Or(cfg.TickRate, cfg.Rules.TickRate)
	cfg.MaxRewind = max(cmp.Or(cfg.MaxRewind, DefaultMaxRewind), 0)
	if err := state.CheckTickRate(cfg.TickRate); err != nil {
		return nil, err
	}
	if err := CheckPlayers(cfg.MaxPlayers); err != nil {
		return nil, err
	}
	if cfg.MaxRewind > LongestRewind {
		return nil, fmt.Errorf("a maximum rewind of %v is past the limit of %v", cfg.MaxRewind, LongestRewind)
	}
	if cfg.TimeDelay < 0 || cfg.TimeDelay > LongestTimeDelay {
		return nil, fmt.Errorf("a time delay of %v is out of range; use up to %v", cfg.TimeDelay, LongestTimeDelay)
	}
	cfg.ResumeWindow = cmp.Or(cfg.ResumeWindow, DefaultResumeWindow)
	if cfg.ResumeWindow < shortestResumeWindow || cfg.ResumeWindow > longestResumeWindow {
		return nil, fmt.Errorf("a resume window of %v is out of range; use %v to %v", cfg.ResumeWindow, shortestResumeWindow, longestResumeWindow)
	}
	if cfg.MaxMessage = cmp.Or(cfg.MaxMessage, sametick.MaxReliable); cfg.MaxMessage < 0 || cfg.MaxMessage > sametick.MaxReliable {
		return nil, fmt.Errorf("a largest message of %d bytes is out of range; use 1 to %d", cfg.MaxMessage, sametick.MaxReliable)
	}
	plan := cfg.Rules.Plan
	h := &Host{
		cfg: cfg, timing: newTiming(cfg.TickRate, cfg.MaxRewind), world: cfg.Rules.NewWorld(state.Deciding),
		door: newDoor(), departed: map[state.Player]*guest{},
	}
	for _, field := range plan.Events {
		h.events = append(h.events, field.Layout.NewRecord())
	}
	h.relay.post = h.Post
	w := h.world
	w.TickRate, w.Sight = cfg.TickRate, h.sight
	w.Sees = func(p state.Player, store *state.Store, index int) bool {
		_, sees := h.Shows(p, store, index)
		return sees
	}
	if err := w.Start(cfg.Random, cfg.Settings, w.Setup); err != nil {
		return nil, err
	}
	if err := cfg.Hooks.Start(w.World); err != nil {
		return nil, err
	}
	constants := plan.Const.NewRecord()
	if err := cmp.Or(w.Freeze(), w.Check(), plan.Const.Pack(constants, w.Root(), state.Exact, constants)); err != nil {
		return nil, err
	}
	plan.Const.WriteDelta(&h.constants, constants, plan.Const.Zero())
	h.joinSize = h.constants.Len() / 8
	h.openTables()
	w.EndTick()
	return h, nil
}

// CheckPlayers reports a number of players that a match cannot be sized for.
func CheckPlayers(n int) error {
	if n < 1 || n > MaxPlayers {
		return fmt.Errorf("%d players is out of range; a match holds 1 to %d", n, MaxPlayers)
	}
	return nil
}

// TickLength is how often to call Tick.
func (h *Host) TickLength() time.Duration { return h.timing.tick }

// Players is how many are seated.
func (h *Host) Players() int { return len(h.players) }

// World is the match's State.
func (h *Host) World() *state.World { return h.world.World }

// Stats returns the counts so far.
func (h *Host) Stats() HostStats {
	stats := h.stats
	for _, g := range h.guests {
		stats.Add(g.conn.Stats())
	}
	return stats
}

// Connections appends those of the seated players to dst.
func (h *Host) Connections(dst []Connection) []Connection {
	for _, g := range h.players {
		c := g.conn
		dst = append(dst, Connection{
			Player: g.seat.Player, Connected: connected(c, h.now), Resumes: g.resumes,
			RTT: c.RTT(), Jitter: c.Jitter(), Rate: c.Rate(), Queued: c.Queued(), Stats: c.Stats(),
		})
	}
	return dst
}

// Drain refuses new players from now on. Those who have a seat may still resume.
func (h *Host) Drain() { h.draining = true }

// Abort ends the match after the game has panicked, and runs none of its code
// again. The driver then calls Tick until Done.
func (h *Host) Abort() {
	h.ended, h.stopped, h.stepping = true, true, false
	for _, g := range h.guests {
		g.dismiss(sametick.MatchEnded, &model.Goodbye{Reason: transport.ErrClosed, Detail: "the server failed"})
		if g.seated {
			g.seated = false
			h.stats.Leaves[sametick.MatchEnded]++
		}
	}
	h.players = nil
}

// Ended reports that the match is over. Tick still delivers the goodbyes.
func (h *Host) Ended() bool { return h.ended }

// Stopped reports that every hook has finished.
func (h *Host) Stopped() bool { return h.stopped }

// Done reports that the match has stopped and nobody is left to tell.
func (h *Host) Done() bool { return h.stopped && h.byPeer.Len() == 0 }

// Tick takes in what has arrived, steps the game once, and sends what is due.
// An error is a fault in the game's State, and has ended the match.
func (h *Host) Tick(now time.Duration) error {
	err := h.Advance(now)
	return cmp.Or(err, h.Publish(), h.Send())
}

// Advance is the first part of Tick, which takes in what has arrived and steps the game.
func (h *Host) Advance(now time.Duration) error {
	h.now = now
	if h.receive(); h.ended {
		return nil
	}
	return h.failOn(h.step())
}

// Publish is the second, which packs and indexes the rows for all clients at once.
func (h *Host) Publish() error {
	if h.ended {
		return nil
	}
	return h.failOn(h.publish(false))
}

// Send is the last, which chooses, encodes and sends what is due to each client.
func (h *Host) Send() error {
	var err error
	if !h.ended {
		err = h.failOn(h.sendSnapshots())
	}
	h.guests = slices.DeleteFunc(h.guests, (*guest).tend)
	h.tendDoor()
	h.cfg.Endpoint.Flush(h.now)
	h.finish()
	return err
}

func (h *Host) failOn(err error) error {
	if err != nil {
		h.end(&model.Goodbye{Reason: transport.ErrClosed, Detail: "the server failed"}, false)
	}
	return err
}

// Stop ends the match early. The driver then calls Tick until Done.
func (h *Host) Stop() {
	if !h.ended && slices.ContainsFunc(h.format.shapes, (*codec.Shape).Stamped) {
		h.world.Tick++ // for the values that were held back on the last
	}
	h.end(&model.Goodbye{Reason: transport.ErrClosed, Detail: "the server is shutting down"}, true)
}

func (h *Host) step() error {
	w := h.world
	w.Tick++
	h.players = slices.DeleteFunc(h.players, h.unseat)
	joiners := len(h.players)
	h.admit()
	for i, g := range h.players {
		h.prefetchInputs(h.players[i:])
		g.inputs.apply(w.Tick, &g.seat)
		w.Plan.Input.ForgetPlayersAbove(g.seat.Input, h.last)
		if g.runCommands(); h.format.claims {
			g.noteRows()
		}
	}
	h.stepping = true
	w.Step()
	h.stepping = false
	for i := 0; h.format.claims && i < len(h.players); i++ {
		h.players[i].moveRows()
	}
	h.evenOut()
	for _, g := range h.players[joiners:] {
		if g.admission.seated != nil {
			g.admission.seated(w.World, g.seat.Player)
		}
	}
	h.cfg.Hooks.AfterTick(w.World)
	if err := w.Check(); err != nil {
		return err
	}
	h.look()
	if err := h.announce(); err != nil {
		return err
	}
	h.sendPosted()
	for _, kick := range w.Kicks {
		if g := h.player(kick.Player); g != nil {
			g.dismiss(sametick.Kicked, &model.Goodbye{Reason: model.ErrKicked, Detail: kick.Why})
		}
	}
	w.EndTick()
	if w.Ended {
		h.end(&model.Goodbye{Reason: model.ErrEnded, Results: w.Results}, true)
	}
	return nil
}

// end gives every player the last State, if it is sound, and the goodbye.
func (h *Host) end(goodbye *model.Goodbye, sound bool) {
	if h.ended {
		return
	}
	h.ended = true
	sound = sound && h.publish(true) == nil
	for _, g := range h.guests {
		if sound && g.playing() && g.sent < h.world.Tick {
			_ = g.sendSnapshot(true) // Check has passed, and the goodbye follows anyway
		}
		g.dismiss(sametick.MatchEnded, goodbye)
	}
	h.players = slices.DeleteFunc(h.players, h.unseat)
	h.finish()
}

// finish runs the Stop hook, once the match has ended and no job is left.
func (h *Host) finish() {
	if h.ended && !h.stopped && h.jobs.Load() == 0 {
		h.stopped = true
		h.cfg.Hooks.Stop(h.world.World)
	}
}

// offTick runs a job of a hook, and then sets done.
func (h *Host) offTick(done *atomic.Bool, job func(context.Context)) {
	h.jobs.Add(1)
	h.cfg.Go(func(ctx context.Context) {
		defer h.jobs.Add(-1)
		defer done.Store(true)
		job(ctx)
	})
}

func (h *Host) player(p state.Player) *guest {
	i, ok := slices.BinarySearchFunc(h.players, p, func(g *guest, p state.Player) int { return cmp.Compare(g.seat.Player, p) })
	if !ok {
		return nil
	}
	return h.players[i]
}
