package snapshots

import (
	"cmp"
	"time"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// writeWelcome tells a new player what does not change, and who is there. It
// opens their first snapshot, so that all that they wait for is one message, of
// a size that they can see.
func (g *guest) writeWelcome(w *wire.Writer) {
	h, world := g.host, g.host.Live
	wire.Raw(w, h.constants.Bytes())
	w.Wide(world.Tick)
	w.Wide(uint64(h.timing.maxRewind / time.Microsecond))
	w.Bits(world.Seed, 64)
	w.Wide(uint64(len(world.Players)))
	var previous state.Player
	for _, p := range world.Players {
		w.Uint(uint64(p - previous - 1))
		previous = p
	}
	h.format.write(w)
	h.Counts.SnapshotBytes -= int64(w.Len() / 8)
}

func (c *Client) readWelcome(r *wire.Reader) error {
	plan := c.Config.Rules.Plan
	constants := plan.Const.NewRecord()
	plan.Const.ReadDelta(r, constants, constants, constants)
	r.Bits(uint(r.Left() & 7))
	tick, rate := r.Wide(), c.TickRate()
	maxRewind := time.Duration(r.Within(r.Wide(), int(longestRewind/time.Microsecond))) * time.Microsecond
	seed := r.Bits(64)
	var players []state.Player
	var last state.Player
	for range r.Within(r.Wide(), session.MaxPlayers) {
		last += state.Player(r.Uint()) + 1
		players = append(players, last)
	}
	if !r.OK() || tick > state.MaxTick {
		return wire.ErrMalformed
	}
	c.timing = newTiming(rate, maxRewind)
	if c.format = readFormat(r, plan, c.timing); !r.OK() {
		return r.Err()
	}
	c.player, c.newsTick = c.Player(), tick
	samples := usualSamples
	if c.Config.Thrift.ViewGap > 0 {
		// Bots by the thousand have slow frames, and would be slowed further as all their tracks grew at once.
		samples *= 4
	}
	c.replica, c.inputs = newReplica(plan, c.format, c.timing, samples), newInputSender(plan, c.format, c.timing)
	c.commands, c.events = newCommandQueue(plan.Commands), newEventQueue(plan, c.timing)
	c.predictor.start(c, players)
	c.constants, c.seed, c.predictor.world.WasRemoved = constants, seed, c.replica.wasRemoved
	return c.furnish(c.predictor.world.World)
}

// furnish gives a World what does not change.
func (c *Client) furnish(w *state.World) error {
	w.TickRate, w.Seed = c.TickRate(), c.seed
	return cmp.Or(w.Plan.Const.Unpack(w.Root(), c.constants, state.Exact), w.Freeze())
}
