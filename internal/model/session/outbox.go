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
	values  []values // by field
	rates   []Rates  // by player
	serial  uint64
	pending int
	bytes   int // of the pending
	encoded wire.Writer
}

type sentCommand struct {
	state.Entry
	field, slot, size int
	// It has run once its host has both run it and confirmed that.
	sent, run, confirmed bool
}

const (
	pending = state.Status(sametick.CommandPending)
	ran     = state.Status(sametick.CommandRan)
	dropped = state.Status(sametick.CommandDropped)
)

func newOutbox(fields []*state.Field, players int) outbox {
	o := outbox{values: newValues(fields, 1)}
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
	o := &c.outbox
	store := &o.values[field.Index]
	slot := store.take()
	defer func() {
		if err != nil {
			store.release(slot)
		}
	}()
	data, err := encodeCommand(&o.encoded, field, store.at(slot), value)
	switch {
	case err != nil:
		return err
	case o.pending >= MaxCommands || o.bytes+len(data) > MaxCommandBytes:
		return fmt.Errorf("%w: %d of them still wait for the host", model.ErrRateLimited, o.pending)
	case !o.rates[local].Allow(field.Index, c.Now):
		return pastRate(field)
	}
	if c.ready {
		if err := c.side.Command(local, field.Index, data); err != nil {
			return err
		}
	}
	o.serial, o.pending, o.bytes = o.serial+1, o.pending+1, o.bytes+len(data)
	entry := state.Entry{Player: c.Terms.Players[local], Serial: o.serial, Status: pending, First: true}
	o.list = append(o.list, sentCommand{Entry: entry, field: field.Index, slot: slot, size: len(data), sent: c.ready})
	return nil
}

// encodeCommand packs a value into a record, and returns its encoding, which lasts as w does.
func encodeCommand(w *wire.Writer, field *state.Field, record state.Record, value state.Ref) ([]byte, error) {
	if err := field.Layout.PackCommand(record, value); err != nil {
		return nil, err
	}
	w.Reset()
	field.Layout.WriteDelta(w, record, field.Layout.Zero())
	if size := len(w.Bytes()); size > MaxCommand {
		return nil, fmt.Errorf("%s: a command of %d bytes is past the limit of %d", field.Name, size, MaxCommand)
	}
	return w.Bytes(), nil
}

// Ran notes that a player's oldest pending command has run on a final tick.
func (c *Client) Ran(p state.Player) {
	o := &c.outbox
	if i := slices.IndexFunc(o.list, func(s sentCommand) bool { return s.Player == p && !s.run }); i >= 0 {
		s := &o.list[i]
		s.sent, s.run, s.confirmed = true, true, s.confirmed || c.Terms.HostTimeout == 0
		o.settle(s)
	}
}

func (o *outbox) settle(s *sentCommand) {
	if s.Status == pending && s.run && s.confirmed {
		s.Status, o.pending, o.bytes = ran, o.pending-1, o.bytes-s.size
	}
}

// confirm notes that the heirs hold the ticks of a player's next commands.
func (o *outbox) confirm(p state.Player, count uint64) {
	for i := 0; i < len(o.list) && count > 0; i++ {
		if s := &o.list[i]; s.Player == p && s.sent && !s.confirmed {
			s.confirmed, count = true, count-1
			o.settle(s)
		}
	}
}

func (o *outbox) confirmAll() {
	for i := range o.list {
		o.list[i].confirmed = true
		o.settle(&o.list[i])
	}
}

// recall takes back the commands that a lost host had not confirmed.
func (o *outbox) recall() {
	for i := range o.list {
		s := &o.list[i]
		s.sent, s.run = s.confirmed, s.confirmed
		o.settle(s)
	}
}

// sendRecalled sends a new host the commands that it has not run.
func (c *Client) sendRecalled() {
	o := &c.outbox
	for i := range o.list {
		if s := &o.list[i]; !s.sent {
			l := c.View().Commands[s.field].Layout
			o.encoded.Reset()
			l.WriteDelta(&o.encoded, o.values[s.field].at(s.slot), l.Zero())
			c.Fail(c.side.Command(slices.Index(c.Terms.Players, s.Player), s.field, o.encoded.Bytes()))
			s.sent = true
		}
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
		c.Fail(log.Layout.Unpack(log.Add(s.Entry), o.values[s.field].at(s.slot), state.Coarse))
		if s.First = false; s.Status == pending {
			kept = append(kept, s)
		} else {
			o.values[s.field].release(s.slot)
		}
	}
	o.list = kept
}
