package owners

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
)

// Host runs one match. Its World has every row, as last heard and moved on to the present.
type Host struct {
	session.Host
	roster
	players []*guest // the seated, in order of Player

	eventValues   []state.Record // scratch, by Events field
	commandValues []state.Record // scratch, by Commands field
	echoes        []echo
	order         []model.EventRef // scratch
	named         []state.Player   // scratch
	spent         int              // bytes of rows put in the news, to charge whoever caused them
	pending       bool             // a table of posts has to settle
}

// NewHost sets up a match, and runs its Start hook.
func NewHost(cfg session.HostConfig) (*Host, error) {
	cfg.Sync = sametick.Owners
	h := new(Host)
	if err := cmp.Or(checkConfig(&cfg), checkGame(&cfg)); err != nil {
		return nil, err
	}
	if err := h.Open(cfg, h.newGuest); err != nil {
		return nil, err
	}
	if err := h.Start(func() {}); err != nil {
		return nil, err
	}
	w := h.Live
	h.open(w, 0, func(p state.Player) bool { return h.present(p) == nil }, cfg.Discarded)
	h.eventValues, h.commandValues = model.NewRecords(w.Plan.Events), model.NewRecords(w.Plan.Commands)
	for _, t := range h.stores() {
		t.reckon = t.Policy.Reckon.Float()
	}
	if err := h.audit(byHook); err != nil {
		return nil, err
	}
	for r := range h.rows {
		r.resting = r.table.Loose()
	}
	h.distribute()
	w.EndTick()
	h.Host.Shows = h.Shows
	h.Inherit()
	h.Config.Recorder.Start(w.World, sametick.Owners)
	return h, nil
}

func checkConfig(cfg *session.HostConfig) error {
	switch {
	case cfg.MaxPlayers > MaxPlayers:
		return fmt.Errorf("%d players is out of range; under owners a match holds up to %d", cfg.MaxPlayers, MaxPlayers)
	case cfg.TimeDelay != 0:
		return fmt.Errorf("a time delay is for snapshots, and does nothing under %v; leave it out", cfg.Sync)
	}
	return nil
}

// checkGame refuses what a client could not send, and secrets that it would have to hold.
func checkGame(cfg *session.HostConfig) error {
	plan := cfg.Rules.Plan
	var secrets []string
	for _, f := range slices.Concat(plan.Tables, plan.Events) {
		if !f.ByHost && f.Whole.Largest() > maxValue {
			return fmt.Errorf("%s: under owners clients send these, so one may have at most %d bytes; "+
				"give its strings, slices and marshalers a smaller max, or tag a Table `net:\"by=host\"`", f.Name, maxValue)
		}
		if f.To == state.ToOwner {
			secrets = append(secrets, "the rows of "+f.Name)
		} else if !f.ByHost && f.Whole != f.Layout {
			secrets = append(secrets, "the to=host fields of "+f.Name)
		}
	}
	if len(secrets) == 0 || cfg.Turns.WaiveSecrets {
		return nil
	}
	return fmt.Errorf("under owners every player has every row, and all of their own, so the game %q cannot keep secret %s; "+
		"use snapshots, or set Turns.WaiveSecrets (--waive-secrets)", cfg.Rules.Name, strings.Join(secrets, ", "))
}

// Interval is how long to leave until the next Tick.
func (h *Host) Interval() time.Duration { return h.timing.Tick }

// Tick takes in what has arrived, steps the game once, and sends what is due.
// An error is a fault in the game's State, and has ended the match.
func (h *Host) Tick(now time.Duration) (err error) {
	if h.Receive(now); !h.Ended() && !h.Waiting() {
		if err = h.step(); err != nil {
			h.End(session.Failed())
		}
	}
	h.Flush()
	return err
}

// Stop ends the match early. The driver then calls Tick until Done.
func (h *Host) Stop() { h.end(h.ShuttingDown()) }

func (h *Host) step() error {
	w := h.Live
	if w.Ended { // and the heirs have since confirmed that, or it was inherited so
		h.Admit()
		h.end(h.GameOver())
		return nil
	}
	w.Tick++
	if err := h.prepare(); err != nil {
		return err
	}
	h.Config.Recorder.BeforeStep(w.World)
	h.share.Stepping = true
	w.Step()
	h.share.Stepping = false
	if err := h.audit(byStep); err != nil {
		return err
	}
	h.Config.Recorder.AfterStep(w.World)
	if err := h.AfterStep(); err != nil {
		return err
	}
	if err := h.auditHooks(); err != nil {
		return err
	}
	h.distribute()
	if err := cmp.Or(h.routePosts(), h.announceEvents()); err != nil {
		return err
	}
	h.Config.Recorder.AfterTick(w.World)
	if err := h.sendAll(); err != nil {
		return err
	}
	if h.EndTick(); h.MayEnd() {
		h.end(h.GameOver())
	} else if h.Config.Migration.On {
		return h.load(false) // an heir is to have each row where it was, and not where it seemed to be going
	}
	return nil
}

func (h *Host) sendAll() (err error) {
	for _, g := range h.players {
		err = cmp.Or(err, g.send())
	}
	return err
}

// prepare brings the World up to what the players have done, and to who they are.
func (h *Host) prepare() error {
	if h.Config.Hooks.Message != nil {
		if err := h.auditHooks(); err != nil {
			return err
		}
	}
	for i := range h.players { // each in turn comes first, to win a tie
		h.players[(i+int(h.Live.Tick%uint64(len(h.players))))%len(h.players)].hear()
	}
	h.seizeOverdue()
	if h.pending {
		h.Live.Settle()
		h.pending = false
	}
	if err := h.load(true); err != nil {
		return err
	}
	h.Unseat()
	if len(h.Live.Left) > 0 {
		if err := h.auditHooks(); err != nil {
			return err
		}
	}
	resumes := h.Counts.Resumes
	h.Admit()
	for _, g := range h.players {
		g.runCommands()
		g.standIn()
	}
	if h.Counts.Resumes == resumes && len(h.Live.Left) == 0 {
		return nil
	}
	return h.load(true) // a seat has changed hands
}

func (h *Host) auditHooks() error {
	if !h.Config.Hooks.Write {
		return nil
	}
	return h.audit(byHook)
}

// end gives every player the same last State, and the goodbye.
func (h *Host) end(goodbye *model.Goodbye) {
	if h.Ended() {
		return
	}
	for _, g := range h.players {
		h.seize(g)
	}
	for r := range h.rows {
		r.epoch++
		r.halt()
		r.resume()
		r.resting = true
		h.announceRow(r, true)
	}
	_ = h.load(false) // each value has been unpacked before
	_ = h.sendAll()   // for those who have only just come; a fault would have shown by now
	for _, g := range h.players {
		if w := g.item(newsGlobals); w != nil {
			h.globals.table.write(w, h.globals.public.Record)
		}
	}
	h.End(goodbye)
}

// Shows reports whether a player is to know of a row, and in which form.
func (h *Host) Shows(p state.Player, store *state.Store, index int) (state.Form, bool) {
	r := h.find(store.Meta()[index].ID)
	if r == nil {
		return 0, false
	}
	return r.formFor(p)&^state.Hosted | r.ownedBy(p), true
}

func (h *Host) player(p state.Player) *guest {
	if g := h.Guest(p); g != nil {
		return g.Visitor.(*guest)
	}
	return nil
}

// present returns a player's guest if they are there to decide, and otherwise nil.
func (h *Host) present(p state.Player) *guest {
	if g := h.player(p); g != nil && g.deciding {
		return g
	}
	return nil
}
