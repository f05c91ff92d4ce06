package snapshots

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// lateness serves World.Lateness. It is the moment that went with the player's
// input, as far back as a rewind would honour it, or failing that an estimate.
func (h *Host) lateness(p state.Player) uint64 {
	g := h.player(p)
	if g == nil || g.sent == 0 {
		return 0
	}
	if !h.format.moments {
		rtt := g.Conn.RTT()
		return h.timing.subticks(rtt) + 2*h.timing.snapshotInterval(rtt)*subticks
	}
	late := model.Minus(h.Live.Tick*subticks, g.inputs.used.saw.time)
	if g.off&sametick.Rewind == 0 && h.timing.maxRewind > 0 {
		late = min(late, h.timing.subticks(g.allowedRewind()))
	}
	return late
}
