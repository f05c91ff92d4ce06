package snapshots

import (
	"math"
	"time"

	"github.com/sametick/sametick/internal/model"
)

const (
	// longestTimeDelay is the most that a host may delay a player by.
	longestTimeDelay = time.Second

	// lagSmoothing is the time over which a player's lag is averaged, so that one
	// bad moment on one link does not slow everyone.
	lagSmoothing = 2 * time.Second
	// A handicap changes by at most this share of the time that passes, which a
	// client's clock can follow.
	handicapSlope = 10
	// handicapGrace is how long a client has to follow, before it is made to.
	handicapGrace = 2 * time.Second
	// A trim takes up a difference over trimTime. It rests on the client's word,
	// so it goes no further than maxTrim, or than a tick if that is longer.
	trimTime = 4 * time.Second
	maxTrim  = 25 * time.Millisecond
)

// handicap is the delay that a host adds to one player's inputs, to bring them
// level with the slowest player.
//
// The host reports their inputs as that much later than they are, so their
// client runs further ahead, and still predicts at once. If it does not, the
// host holds its inputs back.
type handicap struct {
	lag time.Duration // from a tick on the host to the one that takes the player's answer, without it
	// trim makes up for what lag cannot know, such as how frames fall between ticks.
	trim  time.Duration
	asked time.Duration
	// least is the lowest that was asked in this period of grace, and in the one before.
	least [2]time.Duration
}

// evenOut moves each player's handicap towards the slowest player's lag.
func (h *Host) evenOut() {
	if h.Config.TimeDelay == 0 {
		return
	}
	tick := h.timing.Tick
	var slowest *guest
	for _, g := range h.players {
		if !g.Playing() || !g.Connected() || g.acked[0] == 0 {
			continue
		}
		// Until the first input, nothing rests on the old value.
		if lag := g.naturalLag(); g.inputs.received == 0 {
			g.lag = lag
		} else {
			g.lag += (lag - g.lag) / max(lagSmoothing/tick, 1)
		}
		if slowest == nil || g.lag > slowest.lag {
			slowest = g
		}
	}
	if slowest == nil {
		return
	}
	for _, g := range h.players {
		g.level(slowest)
		target, step := min(max(slowest.lag-g.lag+g.trim, 0), h.Config.TimeDelay), tick/handicapSlope
		switch {
		case g.acked[0] == 0:
		case g.inputs.received == 0:
			g.asked = target
		default:
			g.asked += min(max(target-g.asked, -step), step)
		}
		if h.Live.Tick%h.timing.Ticks(handicapGrace) == 0 {
			g.least = [2]time.Duration{g.asked, g.least[0]}
		}
		g.least[0] = min(g.least[0], g.asked)
		// A tick is spared for an honest input that is a little late.
		g.inputs.handicap, g.inputs.hold = g.asked, model.Minus(uint64(min(g.least[0], g.least[1])/tick), 1)
	}
}

// level moves a player's trim towards the one at which their answers take as long as the slowest player's.
func (g *guest) level(slowest *guest) {
	tick := g.host.timing.Tick
	ours, known := g.answerTime()
	theirs, alsoKnown := slowest.answerTime()
	switch limit := max(maxTrim, tick); {
	case g == slowest:
		g.trim = 0
	case known && alsoKnown && (theirs-ours).Abs() <= 2*limit: // or the handicap is still on its way
		g.trim = min(max(g.trim+(theirs-ours)/max(trimTime/tick, 1), -limit), limit)
	}
}

// answerTime runs from a change on the host to this tick, if the player gave
// this tick's input on first being shown it. It reports whether there is such an input.
func (g *guest) answerTime() (time.Duration, bool) {
	t, used := g.host.timing, &g.inputs.used
	ticks := min(model.Minus(used.tick, used.saw.time/subticks), t.Ticks(2*maxPrediction))
	waited := time.Duration(t.snapshotInterval(g.Conn.RTT())-1) * t.Tick / 2 // for a snapshot
	return time.Duration(ticks)*t.Tick + waited, g.inputs.last.tick == g.host.Live.Tick
}

// naturalLag adds to the round trip what the client's buffers add for its link.
// A change waits for half the gap between snapshots, and is shown a whole gap late.
// The buffers cover one lost packet each way once a few in a hundred are lost,
// and that room also takes up some of the jitter.
func (g *guest) naturalLag() time.Duration {
	t, rtt := g.host.timing, g.Conn.RTT()
	snapshots, inputs := time.Duration(t.snapshotInterval(rtt))*t.Tick, time.Duration(t.inputInterval(rtt))*t.Tick
	const ignored, covered = 0.01, 0.05
	repeats, jitter := float64(snapshots+inputs)*min(max(g.Conn.Loss()-ignored, 0)/(covered-ignored), 1), float64(4*g.Conn.Jitter())
	return rtt + snapshots*3/2 + inputs + time.Duration(math.Sqrt(float64(repeats*repeats)+float64(jitter*jitter)))
}
