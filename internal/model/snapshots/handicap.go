package snapshots

import (
	"math"
	"time"
)

const (
	// LongestTimeDelay is the most that a host may delay a player by.
	LongestTimeDelay = time.Second

	// lagSmoothing is the time over which a player's lag is averaged, so that one
	// bad moment on one link does not slow everyone.
	lagSmoothing = 2 * time.Second
	// A handicap changes by at most this share of the time that passes, which a
	// client's clock can follow.
	handicapSlope = 10
	// handicapGrace is how long a client has to follow, before it is made to.
	handicapGrace = 2 * time.Second
)

// handicap is the delay that a host adds to one player's inputs, to bring them
// level with the slowest player.
//
// The host reports their inputs as that much later than they are, so their
// client runs further ahead, and still predicts at once. If it does not, the
// host holds its inputs back.
type handicap struct {
	lag   time.Duration // from a tick on the host to the one that takes the player's answer, without it
	asked time.Duration
	// least is the lowest that was asked in this period of grace, and in the one before.
	least [2]time.Duration
}

// evenOut moves each player's handicap towards the slowest player's lag.
func (h *Host) evenOut() {
	if h.cfg.TimeDelay == 0 {
		return
	}
	tick := h.timing.tick
	var slowest time.Duration
	for _, g := range h.players {
		if !g.playing() || !connected(g.conn, h.now) || g.acked[0] == 0 {
			continue
		}
		// Until the first input, nothing rests on the old value.
		if lag := g.naturalLag(); g.inputs.received == 0 {
			g.lag = lag
		} else {
			g.lag += (lag - g.lag) / max(lagSmoothing/tick, 1)
		}
		slowest = max(slowest, g.lag)
	}
	for _, g := range h.players {
		target, step := min(max(slowest-g.lag, 0), h.cfg.TimeDelay), tick/handicapSlope
		switch {
		case g.acked[0] == 0:
		case g.inputs.received == 0:
			g.asked = target
		default:
			g.asked += min(max(target-g.asked, -step), step)
		}
		if h.world.Tick%h.timing.ticks(handicapGrace) == 0 {
			g.least = [2]time.Duration{g.asked, g.least[0]}
		}
		g.least[0] = min(g.least[0], g.asked)
		// A tick is spared for an honest input that is a little late.
		g.inputs.handicap, g.inputs.hold = g.asked, before(uint64(min(g.least[0], g.least[1])/tick), 1)
	}
}

// naturalLag adds to the round trip what the client's buffers add for its link.
// A change waits for half the gap between snapshots, and is shown a whole gap late.
// The buffers cover one lost packet each way once a few in a hundred are lost,
// and that room also takes up some of the jitter.
func (g *guest) naturalLag() time.Duration {
	t, rtt := g.host.timing, g.conn.RTT()
	snapshots, inputs := time.Duration(t.snapshotInterval(rtt))*t.tick, time.Duration(t.inputInterval(rtt))*t.tick
	const ignored, covered = 0.01, 0.05
	repeats, jitter := float64(snapshots+inputs)*min(max(g.conn.Loss()-ignored, 0)/(covered-ignored), 1), float64(4*g.conn.Jitter())
	return rtt + snapshots*3/2 + inputs + time.Duration(math.Sqrt(float64(repeats*repeats)+float64(jitter*jitter)))
}
