package session

import (
	"fmt"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// outbox holds a session's own commands until a View has shown their fate.
type outbox struct {
	list    []sentCommand
	values  []model.Values // by field
	rates   []Rates        // by player
	serial  uint64
	pending int
	bytes   int // of the pending
	encoded wire.Writer
}

type sentCommand struct {
	state.Entry
	field, slot, size int
}

const (
	pending = state.Status(sametick.CommandPending)
	ran     = state.Status(sametick.CommandRan)
	dropped = state.Status(sametick.CommandDropped)
)

func newOutbox(fields []*state.Field, players int) outbox {
	o := outbox{values: model.NewValues(fields, 1)}
	for range players {
		o.rates = append(o.rates, NewRates(fields))
	}
	return o
}

// sendCommand serves Commands.Send.
func (c *Client) sendCommand(sender state.Player, field *state.Field, value state.Ref) (err error) {
	local := 0
	if sender != 0 {
		local = slices.Index(c.Terms.Players, sender)
	}
	switch {
	case c.Err != nil:
		return c.Err
	case len(c.Terms.Players) == 0:
		return fmt.Errorf("%s: a spectator cannot send commands", field.Name)
	case local < 0:
		return fmt.Errorf("%s: player %d does not play on this session", field.Name, sender)
	}
	o, l := &c.outbox, field.Layout
	values := &o.values[field.Index]
	slot := values.Take()
	defer func() {
		if err != nil {
			values.Free(slot)
		}
	}()
	if err := l.PackCommand(values.At(slot), value); err != nil {
		return err
	}
	o.encoded.Reset()
	l.WriteDelta(&o.encoded, values.At(slot), l.Zero())
	data := o.encoded.Bytes()
	switch {
	case len(data) > MaxCommand:
		return fmt.Errorf("%s: a command of %d bytes is past the limit of %d", field.Name, len(data), MaxCommand)
	case o.pending >= MaxCommands || o.bytes+len(data) > MaxCommandBytes:
		return fmt.Errorf("%w: %d of them still wait for the host", model.ErrRateLimited, o.pending)
	case !o.rates[local].Allow(field.Index, c.Now):
		return fmt.Errorf("%w: %s takes %v a second", model.ErrRateLimited, field.Name, field.Rate)
	}
	if err := c.side.Command(local, field.Index, data); err != nil {
		return err
	}
	o.serial, o.pending, o.bytes = o.serial+1, o.pending+1, o.bytes+len(data)
	entry := state.Entry{Player: c.Terms.Players[local], Serial: o.serial, Status: pending, First: true}
	o.list = append(o.list, sentCommand{entry, field.Index, slot, len(data)})
	return nil
}

// Ran notes that a player's oldest pending command has run on a final tick.
func (c *Client) Ran(p state.Player) {
	o := &c.outbox
	if i := slices.IndexFunc(o.list, func(s sentCommand) bool { return s.Player == p && s.Status == pending }); i >= 0 {
		o.list[i].Status, o.pending, o.bytes = ran, o.pending-1, o.bytes-o.list[i].size
	}
}

// showCommands puts the commands in the View, and forgets those whose fate it shows.
func (c *Client) showCommands() {
	o := &c.outbox
	kept := o.list[:0]
	for _, s := range o.list {
		if s.Status == pending && c.Err != nil {
			s.Status = dropped
		}
		log := c.View().Commands[s.field]
		c.Fail(log.Layout.Unpack(log.Add(s.Entry), o.values[s.field].At(s.slot), state.Coarse))
		if s.First = false; s.Status == pending {
			kept = append(kept, s)
		} else {
			o.values[s.field].Free(s.slot)
		}
	}
	o.list = kept
}
