package snapshots

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Host runs one match.
type Host struct {
	session.Host
	timing   timing
	stepping bool
	waiting  bool     // the match stands still on this Tick
	players  []*guest // the seated, in order of Player

	// departed keeps those who were there at the end, for Shows.
	departed map[state.Player]*guest

	format     *format
	tables     []*hostTable     // and last, the global fields
	published  uint64           // the newest tick in them
	reach      uint64           // how many ticks back clients' baselines have lain of late
	constants  wire.Writer      // as clients get them
	events     []state.Record   // scratch, by field
	order      []model.EventRef // scratch
	reached    []state.Player   // scratch
	sightRange float32          // the longest radius, with its margin
	viewers    viewers
	places     []uint64 // by player: its order along a curve, above its index
	round      []*guest // scratch
	builder    builder
}

// NewHost sets up a match, and runs its Start hook.
func NewHost(cfg session.HostConfig) (*Host, error) {
	cfg.Sync, cfg.MaxRewind = sametick.Snapshots, max(cmp.Or(cfg.MaxRewind, DefaultMaxRewind), 0)
	if cfg.MaxRewind > longestRewind {
		return nil, fmt.Errorf("a maximum rewind of %v is past the limit of %v", cfg.MaxRewind, longestRewind)
	}
	if cfg.TimeDelay < 0 || cfg.TimeDelay > longestTimeDelay {
		return nil, fmt.Errorf("a time delay of %v is out of range; use up to %v", cfg.TimeDelay, longestTimeDelay)
	}
	h := &Host{departed: map[state.Player]*guest{}}
	if err := h.Open(cfg, h.newGuest); err != nil {
		return nil, err
	}
	plan, w := cfg.Rules.Plan, h.Live
	h.timing, h.Ahead = newTiming(w.TickRate, cfg.MaxRewind), h.prefetchEvents
	h.events = model.NewRecords(plan.Events)
	w.Sight, w.Lateness, h.Host.Shows = h.sight, h.lateness, h.Shows
	w.Sees = func(p state.Player, store *state.Store, index int) bool {
		_, sees := h.Shows(p, store, index)
		return sees
	}
	if err := h.Start(func() {}); err != nil {
		return nil, err
	}
	constants := plan.Const.NewRecord()
	if err := plan.Const.Pack(constants, w.Root(), state.Exact, constants); err != nil {
		return nil, err
	}
	plan.Const.WriteDelta(&h.constants, constants, plan.Const.Zero())
	h.JoinSize = h.constants.Len() / 8
	h.openTables()
	w.EndTick()
	h.Inherit()
	h.Config.Recorder.Start(w.World, sametick.Snapshots)
	return h, nil
}

// Interval is how long to leave until the next Tick.
func (h *Host) Interval() time.Duration { return h.timing.Tick }

// Tick takes in what has arrived, steps the game once, and sends what is due.
// An error is a fault in the game's State, and has ended the match.
func (h *Host) Tick(now time.Duration) error {
	err := h.Advance(now)
	return cmp.Or(err, h.Publish(), h.Send())
}

// Advance is the first part of Tick, which takes in what has arrived and steps the game.
func (h *Host) Advance(now time.Duration) error {
	h.Receive(now)
	if h.waiting = !h.Ended() && h.Waiting(); h.Ended() || h.waiting {
		return nil
	}
	return h.failOn(h.step())
}

// Publish is the second, which packs and indexes the rows for all clients at once.
func (h *Host) Publish() error {
	if h.Ended() || h.waiting {
		return nil
	}
	return h.failOn(h.publish(false))
}

// Send is the last, which chooses, encodes and sends what is due to each client.
func (h *Host) Send() error {
	var err error
	if !h.Ended() && !h.waiting {
		err = h.failOn(h.sendSnapshots())
	}
	h.Flush()
	return err
}

func (h *Host) failOn(err error) error {
	if err != nil {
		h.end(session.Failed(), false)
	}
	return err
}

// Stop ends the match early. The driver then calls Tick until Done.
func (h *Host) Stop() {
	if !h.Ended() && slices.ContainsFunc(h.format.shapes, (*codec.Shape).Stamped) {
		h.Live.Tick++ // for the values that were held back on the last
	}
	h.end(h.ShuttingDown(), true)
}

func (h *Host) step() error {
	w := h.Live
	if w.Ended { // and the heirs have since confirmed that, or it was inherited so
		h.Admit()
		h.look()
		h.end(h.GameOver(), true)
		return nil
	}
	w.Tick++
	h.Unseat()
	h.Admit()
	for i, g := range h.players {
		h.prefetchInputs(h.players[i:])
		g.inputs.apply(w.Tick, &g.seat)
		w.Plan.Input.ForgetPlayersAbove(g.seat.Input, h.Last)
		g.runCommands()
		if g.standIn(); h.format.claims {
			g.noteRows()
		}
	}
	h.stepping = true
	h.Config.Recorder.BeforeStep(w.World)
	w.Step()
	h.Config.Recorder.AfterStep(w.World)
	h.stepping = false
	for i := 0; h.format.claims && i < len(h.players); i++ {
		h.players[i].moveRows()
	}
	h.evenOut()
	if err := h.AfterStep(); err != nil {
		return err
	}
	h.Config.Recorder.AfterTick(w.World)
	h.look()
	if err := h.announce(); err != nil {
		return err
	}
	h.EndTick()
	if h.waiting = w.Ended; h.MayEnd() {
		h.end(h.GameOver(), true)
	}
	return nil
}

// end gives every player the last State, if it is sound, and the goodbye.
func (h *Host) end(goodbye *model.Goodbye, sound bool) {
	if h.Ended() {
		return
	}
	sound = sound && h.publish(true) == nil
	for _, g := range h.players {
		if sound && g.Playing() && !g.Absent() && g.sent < h.Live.Tick {
			_ = g.sendSnapshot(true) // Check has passed, and the goodbye follows anyway
		}
	}
	h.End(goodbye)
}

func (h *Host) player(p state.Player) *guest { return asGuest(h.Guest(p)) }
