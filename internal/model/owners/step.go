package owners

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// advance runs the ticks that are due.
func (c *Client) advance(elapsed time.Duration) error {
	w, length := c.world, c.timing.Tick
	now, known := c.clock.read(c.Now, elapsed, c.Conn.RTT())
	if !known {
		return nil
	}
	due, reach := min(uint64(now/length), state.MaxTick), c.timing.Ticks(maxCatchUp)
	switch {
	case due+reach < w.Tick:
		// Stamps only rise within an epoch, so going back takes new ones.
		c.giveUp()
		w.Tick = due
	case due > w.Tick+reach, due > w.Tick && c.stepped == 0: // the welcome's journey is not time to make up
		if skipped := int64(due - 1 - w.Tick); c.stepped > 0 && c.deciding && !c.returning {
			c.Counts.Ticks, c.Counts.Stalls = c.Counts.Ticks+skipped, c.Counts.Stalls+skipped
		}
		w.Tick = due - 1
	case c.Now-c.clock.heardAt > maxLead:
		c.Counts.Ticks, c.Counts.Stalls = c.Counts.Ticks+1, c.Counts.Stalls+1
	}
	for w.Tick < due && c.Err == nil {
		if err := c.step(); err != nil {
			return err
		}
	}
	c.Counts.Showing = min(max(now, time.Duration(w.Tick)*length), time.Duration(w.Tick+1)*length-1)
	return nil
}

func (c *Client) step() error {
	w, plan := c.world, c.world.Plan
	w.Tick++
	if c.stepped++; c.deciding && !c.returning {
		c.counted = c.stepped
	}
	c.Counts.Ticks++
	c.events.release(c)
	c.offerPosts()
	if err := c.load(c.On(sametick.Extrapolate)); err != nil {
		return err
	}
	if g := c.globals; g.stale {
		if g.stale = false; g.table.layout.Unpack(w.Root(), g.value, state.Exact) != nil {
			return wire.ErrMalformed
		}
	}
	c.pad.Give(c.input)
	c.Config.Lies.Forge(c.input)
	plan.Input.UnpackInput(c.seat.Input, c.input)
	c.commands.take(func(field int, data []byte) bool {
		_ = session.Deliver(w.Commands[field], c.commandValues[field], c.Player(), c.last, data) // Send has checked it
		return true
	})
	w.Step()
	err := c.report()
	w.EndTick()
	c.seal()
	c.sendDeeds()
	return err
}
