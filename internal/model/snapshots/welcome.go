package snapshots

import (
	"cmp"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// writeWelcome tells a new player what does not change, and who is there. It
// opens their first snapshot, so that all that they wait for is one message, of
// a size that they can see.
func (g *guest) writeWelcome(w *wire.Writer) {
	h, world := g.host, g.host.world
	wire.Raw(w, h.constants.Bytes())
	w.Bits(uint64(g.seat.Player), 32)
	w.Wide(world.Tick)
	w.Wide(uint64(world.TickRate))
	w.Wide(uint64(h.timing.maxRewind / time.Microsecond))
	w.Bits(world.Seed, 64)
	wire.Raw(w, g.secret[:])
	w.Wide(uint64(h.cfg.ResumeWindow / time.Millisecond))
	if w.Bool(h.cfg.Hooks.Message != nil) {
		w.Wide(uint64(h.cfg.MaxMessage))
	}
	w.Wide(uint64(len(world.Players)))
	var previous state.Player
	for _, p := range world.Players {
		w.Uint(uint64(p - previous - 1))
		previous = p
	}
	h.format.write(w)
	h.stats.SnapshotBytes -= int64(w.Len() / 8)
}

func (c *Client) readWelcome(r *wire.Reader) error {
	plan := c.cfg.Rules.Plan
	constants := plan.Const.NewRecord()
	plan.Const.ReadDelta(r, constants, constants, constants)
	r.Bits(uint(r.Left() & 7))
	player, tick := state.Player(r.Bits(32)), r.Wide()
	rate := r.Within(r.Wide(), state.MaxTickRate)
	maxRewind := time.Duration(r.Within(r.Wide(), int(LongestRewind/time.Microsecond))) * time.Microsecond
	seed := r.Bits(64)
	r.Raw(c.line.secret[:])
	window := time.Duration(r.Within(r.Wide(), int(longestResumeWindow/time.Millisecond))) * time.Millisecond
	if r.Bool() {
		c.maxMessage = r.Within(r.Wide(), sametick.MaxReliable)
		c.conn.OpenChannels((*clientHandler)(c), model.ChannelLimits(c.maxMessage, waitingUp), model.ChannelLimits(c.maxMessage, waitingDown))
	}
	var players []state.Player
	var last state.Player
	for range r.Within(r.Wide(), MaxPlayers) {
		last += state.Player(r.Uint()) + 1
		players = append(players, last)
	}
	if !r.OK() || player == 0 || rate == 0 || tick > state.MaxTick {
		return wire.ErrMalformed
	}
	c.timing = newTiming(rate, maxRewind)
	if c.format = readFormat(r, plan, c.timing); !r.OK() {
		return r.Err()
	}
	c.player, c.newsTick, c.line.window = player, tick, window
	samples := usualSamples
	if c.cfg.Thrift.ViewGap > 0 {
		// Bots by the thousand have slow frames, and would be slowed further as all their tracks grew at once.
		samples *= 4
	}
	c.replica, c.inputs = newReplica(plan, c.format, c.timing, samples), newInputSender(plan, c.format, c.timing)
	c.commands, c.events = newCommandQueue(plan.Commands), newEventQueue(plan, c.timing)
	c.predictor.start(c, players)
	c.View().Send = c.sendCommand
	for _, w := range [...]*state.World{c.predictor.world.World, c.View()} {
		w.TickRate, w.Seed, w.WasRemoved = rate, seed, c.replica.wasRemoved
		if err := cmp.Or(plan.Const.Unpack(w.Root(), constants, state.Exact), w.Freeze()); err != nil {
			return err
		}
	}
	return nil
}
