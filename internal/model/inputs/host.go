package inputs

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// pollInterval is how often a host looks for inputs to pass on.
const pollInterval = 4 * time.Millisecond

// Host runs one match. It runs the closed ticks like any peer, for its hooks,
// for newcomers, and to be the judge of desyncs.
type Host struct {
	session.Host
	timing timing
	// early says that inputs are passed on before their tick closes.
	early    bool
	guests   []*guest // who have entered, in order
	leaves   []note   // scratch
	arrivals []*guest // scratch

	script script
	tape   tape
	mark   wire.Writer
	stage  stage
	cue    cue
	chain  uint64
	nonce  token        // binds commitments to this match, and this host of it
	input  state.Record // scratch

	pacer
	scribe  scribe
	archive archive
	recipe  recipe
}

// NewHost sets up a match, and runs its Start hook.
func NewHost(cfg session.HostConfig) (*Host, error) {
	if err := complete(&cfg); err != nil {
		return nil, err
	}
	plan := cfg.Rules.Plan
	h := &Host{
		early: cfg.Sync == sametick.Rollback || cfg.Mesh, stage: newStage(cfg.Rules), input: plan.Input.NewRecord(),
		script: script{plan: plan, clock: clock{pace: fullPace}},
	}
	if err := h.Open(cfg, h.newGuest); err != nil {
		return nil, err
	}
	w := h.Live
	if err := checkSecrets(&h.Config, w); err != nil {
		return nil, err
	}
	h.timing, h.stage.refused, h.Mirrored = newTiming(w.TickRate), h.refuse, true
	if cfg.Turns.CommitReveal {
		if _, err := io.ReadFull(cfg.Random, h.nonce[:]); err != nil {
			return nil, err
		}
	}
	var afterSetup uint64
	if err := h.Start(func() { afterSetup = w.Hash() }); err != nil {
		return nil, err
	}
	w.EndTick()
	h.chain = w.Hash()
	if cfg.Estate != nil {
		h.script.closed, h.script.locked, h.match = w.Tick, w.Tick, h.deadline(w.Tick+1)
		h.Inherit()
		h.script.highest = h.Last
	}
	h.Config.Recorder.Start(w.World, cfg.Sync)
	h.recipe.open(h, h.chain == afterSetup && cfg.Estate == nil)
	if err := cmp.Or(h.scribe.open(h), h.archive.add(h, h.chain)); err != nil {
		return nil, err
	}
	return h, nil
}

func complete(cfg *session.HostConfig) error {
	t := &cfg.Turns
	t.Window, t.Patience = cmp.Or(t.Window, defaultWindow), cmp.Or(t.Patience, defaultPatience)
	t.MaxDelay = cmp.Or(t.MaxDelay, session.MaxInputDelay)
	switch {
	case t.MaxDelay < 0 || t.MaxDelay > session.MaxInputDelay:
		return fmt.Errorf("a longest input delay of %v is out of range; use up to %v", t.MaxDelay, session.MaxInputDelay)
	case cfg.MaxPlayers > MaxPlayers:
		return fmt.Errorf("%d players is out of range; under %v a match holds 1 to %d", cfg.MaxPlayers, cfg.Sync, MaxPlayers)
	case t.Window < 0 || t.Window > longestWindow:
		return fmt.Errorf("a prediction window of %v is out of range; use up to %v", t.Window, longestWindow)
	case t.Patience < 0 || t.Patience > longestPatience:
		return fmt.Errorf("a patience of %v is out of range; use up to %v", t.Patience, longestPatience)
	case cfg.TimeDelay != 0:
		return fmt.Errorf("a time delay is for snapshots, and does nothing under %v; leave it out", cfg.Sync)
	}
	return nil
}

func checkSecrets(cfg *session.HostConfig, w *model.World) error {
	secrets := w.Plan.Secrets()
	if w.Relevance != nil && len(cfg.Rules.Models) == 0 { // a game that lists the model has thought of this
		secrets = append(secrets, "the rows that Relevance hides")
	}
	if len(secrets) == 0 || cfg.Turns.WaiveSecrets {
		return nil
	}
	return fmt.Errorf("under %v every player holds the whole State, so the game %q cannot keep secret %s; "+
		"use snapshots, or set Turns.WaiveSecrets (--waive-secrets)", cfg.Sync, cfg.Rules.Name, strings.Join(secrets, ", "))
}

// Interval is how long to leave until the next Tick.
func (h *Host) Interval() time.Duration {
	if len(h.guests) == 0 {
		return min(h.timing.Tick, maxCatchUp/2)
	}
	return min(h.timing.Tick, pollInterval)
}

// Shows reports that every player knows all of every row.
func (*Host) Shows(state.Player, *state.Store, int) (state.Form, bool) {
	return state.Exact | state.Hosted, true
}

// Stop ends the match early. The driver then calls Tick until Done.
func (h *Host) Stop() { h.End(h.ShuttingDown()) }

// Tick takes in what has arrived, closes and runs the ticks that are ready, and
// sends what is due. An error is a fault in the game's State, and has ended the match.
func (h *Host) Tick(now time.Duration) (err error) {
	if h.Receive(now); !h.Ended() {
		if err = h.advance(); err != nil {
			h.End(session.Failed())
		}
	}
	h.Flush()
	return err
}

func (h *Host) advance() error {
	waiting := h.Waiting()
	if h.keepTime(waiting); h.Config.Turns.CommitReveal && !waiting {
		h.lock()
	}
	for range h.timing.Ticks(maxCatchUp) + 1 {
		if waiting || !h.MayEnd() && (h.Live.Ended || !h.closes(h.script.closed+1)) {
			break
		}
		if err := h.step(); err != nil || h.Ended() {
			return err
		}
	}
	for _, g := range h.guests {
		if h.early && g.Playing() {
			g.publish(g.ready())
		}
	}
	h.advise()
	h.writeMark()
	keep := h.recipe.needs(h)
	for _, g := range h.guests {
		if err := g.serve(); err != nil {
			return err
		}
		if g.Playing() && !g.Absent() {
			keep = min(keep, g.cursor.needs())
		}
	}
	h.tape.trim(keep)
	return nil
}

// step closes the next tick, and runs it.
func (h *Host) step() error {
	w, tick := h.Live, h.script.closed+1
	if err := cmp.Or(h.changeCast(), h.scribe.transcribe(h, notePatchBefore, noteEventBefore)); err != nil {
		return err
	}
	if w.Ended { // and the heirs have since confirmed that, or it was inherited so
		h.End(h.GameOver())
		return nil
	}
	for _, g := range h.guests {
		g.publish(tick)
	}
	h.cue.fill(&h.script, nil, tick)
	h.stage.set(w.World, &h.cue)
	h.Config.Recorder.BeforeStep(w.World)
	w.Step()
	h.Config.Recorder.AfterStep(w.World)
	if err := cmp.Or(h.scribe.watch(h), h.AfterStep(), h.scribe.transcribe(h, notePatchAfter, noteEventAfter)); err != nil {
		return err
	}
	h.Config.Recorder.AfterTick(w.World)
	hash := tickHash(w.World, nil)
	h.script.closed, h.chain = tick, extend(h.chain, hash)
	if h.Config.Migration.On {
		h.Chronicle.AddEvents(w.World)
	}
	h.EndTick()
	h.scribe.endTick()
	if h.MayEnd() {
		h.End(h.GameOver())
	}
	return h.archive.add(h, hash)
}

// changeCast lets players go and come. Newcomers start from the closed tick,
// so that they run the one on which they join, and see its events.
func (h *Host) changeCast() error {
	h.Unseat()
	stayed := len(h.guests)
	h.Admit()
	for _, g := range h.arrivals {
		if err := g.welcome(); err != nil {
			return err
		}
	}
	h.arrivals = slices.Delete(h.arrivals, 0, len(h.arrivals))
	for _, n := range h.leaves {
		h.note(n)
	}
	h.leaves = h.leaves[:0]
	for _, g := range h.guests[stayed:] {
		g.cast()
	}
	return nil
}

// note adds a note to the tick that is being closed.
func (h *Host) note(n note) {
	n.tick = h.script.closed + 1
	h.script.add(n)
	n.write(h.tape.entry(entryNote), &h.script.stamp)
}

// writeMark encodes what follows the entries in an update.
func (h *Host) writeMark() {
	h.mark.Reset()
	h.mark.Bits(h.chain, chainBits)
	for i := 0; h.early && i < len(h.script.cast); i++ {
		h.mark.Uint(model.Minus(h.script.cast[i].told.newest, h.script.closed))
	}
}

// refuse serves stage.refused.
func (h *Host) refuse(p state.Player, err error) {
	if g := h.Guest(p); g != nil {
		g.ExpelForCommand(err)
	}
}
