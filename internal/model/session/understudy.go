package session

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// Understudy is the game's bot, playing for one who is suspended.
type Understudy struct {
	// Input and Commands are for the coming tick. The commands' entries in the
	// World are marked as Foreseen, so that they are not taken for the player's own.
	Input    state.Record
	Commands []Command

	view     *model.World
	play     func(elapsed time.Duration) state.Ref
	since    uint64 // a tick
	rates    Rates
	pad      model.Pad
	rows     []state.Record // scratch: by table, and last the global fields
	encoded  wire.Writer
	commands []state.Record // scratch, by field
}

// Command is one of a bot's commands, encoded.
type Command struct {
	Field int
	Data  []byte
}

// Understudy has the bot play a tick for one of a guest's players. It returns nil unless a bot is to play for them.
func (g *Guest) Understudy(local int) *Understudy {
	h := g.host
	if h.Config.Rules.Suspension.Policy != sametick.SuspendBot || !g.Playing() || !g.Suspended() {
		return nil
	}
	for len(g.understudies) <= local {
		g.understudies = append(g.understudies, h.newUnderstudy(g.Seats[len(g.understudies)].Player))
	}
	u := g.understudies[local]
	u.Commands = u.Commands[:0]
	u.look(h, g.Seats[local].Player)
	u.pad.Take(u.play(time.Duration(h.Live.Tick-u.since) * h.TickLength()))
	u.pad.Give(u.Input)
	return u
}

// RunCommands hands the host's Step those of the bot that plays for p.
func (u *Understudy) RunCommands(h *Host, p state.Player) {
	for _, c := range u.Commands {
		if log := h.Live.Commands[c.Field]; Deliver(log, u.commands[c.Field], p, h.Last, c.Data) == nil {
			log.Entries[len(log.Entries)-1].Foreseen = true
		}
	}
}

func (h *Host) newUnderstudy(p state.Player) *Understudy {
	plan := h.Live.Plan
	u := &Understudy{
		Input: plan.Input.NewRecord(), view: h.Config.Rules.NewWorld(state.Viewing), since: h.Live.Tick,
		rates: NewRates(plan.Commands), pad: model.NewPad(plan.Input),
		commands: model.NewRecords(plan.Commands), rows: append(model.NewRecords(plan.Tables), plan.Globals.NewRecord()),
	}
	u.play = u.view.NewBot(p, h.Live.Seed^h.Live.Tick<<16^uint64(p))
	if h.Shows != nil { // constants have no secrets, and marshalled when the match began
		constants := plan.Const.NewRecord()
		_, _ = plan.Const.Pack(constants, h.Live.Root(), state.Exact, constants), plan.Const.Unpack(u.view.Root(), constants, state.Exact)
	}
	u.view.Send = func(_ state.Player, field *state.Field, value state.Ref) error {
		data, err := encodeCommand(&u.encoded, field, u.commands[field.Index], value)
		if err == nil && !u.rates.Allow(field.Index, h.Now) {
			err = pastRate(field)
		}
		if err == nil {
			u.Commands = append(u.Commands, Command{field.Index, append([]byte(nil), data...)})
		}
		return err
	}
	return u
}

// look shows the bot what the player would be shown, so that being away is no way to see through walls.
func (u *Understudy) look(h *Host, p state.Player) {
	// The last tick's Check has passed, so the State marshals.
	if h.Shows == nil {
		_ = u.view.CopyFrom(h.World())
		return
	}
	carry := func(l *state.Layout, scratch state.Record, to, from state.Ref, form state.Form) {
		_, _ = l.Pack(scratch, from, form, scratch), l.Unpack(to, scratch, form)
	}
	u.view.Settle()
	carry(h.Live.Plan.Globals, u.rows[len(u.rows)-1], u.view.Root(), h.Live.Root(), state.Exact)
	for i, store := range h.Live.Tables {
		rewriter := u.view.Tables[i].Rewrite()
		for j, meta := range store.Meta() {
			if form, shown := h.Shows(p, store, j); shown {
				meta.Predicted = form.Exact()
				dst, _ := rewriter.Put(meta)
				carry(store.Layout, u.rows[i], dst, store.Row(j), form)
			}
		}
		rewriter.Finish()
	}
}
