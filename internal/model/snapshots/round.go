package snapshots

import (
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model/session"
	"github.com/sametick/sametick/internal/spatial"
	"github.com/sametick/sametick/internal/state"
)

// crowded is how many players no longer fit in a processor's own cache.
const crowded = 128

// sendSnapshots serves each player that is due. In a large match the time goes
// on waiting for memory, so it serves neighbours together, as they read the same
// rows, and asks for each player's own memory a few turns ahead.
func (h *Host) sendSnapshots() error {
	round := h.players
	if len(round) >= crowded {
		round = h.neighbours()
	}
	for i, g := range round {
		if ahead := round[i+1:]; len(round) >= crowded && len(ahead) > 3 {
			state.Prefetch(ahead[3])
			ahead[2].prefetchParts()
			ahead[1].prefetchDetails()
			ahead[0].prefetchLinks()
			g.prefetchEntries()
		}
		if g.snapshotDue() {
			if err := g.sendSnapshot(false); err != nil {
				return err
			}
			if g.Playing() && g.Conn.Silence(h.Now) < time.Second { // as tend would, but while it is in the cache
				g.Conn.Flush(h.Now)
				g.Tended = h.Now
			}
		}
	}
	return nil
}

// neighbours orders the players along a curve through their first viewpoints.
func (h *Host) neighbours() []*guest {
	if h.sightRange == 0 {
		return h.players
	}
	h.places = h.places[:0]
	for i, g := range h.players {
		var key uint64
		if len(g.viewpoints) > 0 {
			key = spatial.Order(g.viewpoints[0], h.sightRange)
		}
		h.places = append(h.places, key*session.MaxPlayers+uint64(i))
	}
	slices.Sort(h.places)
	h.round = h.round[:0]
	for _, place := range h.places {
		h.round = append(h.round, h.players[place%session.MaxPlayers])
	}
	return h.round
}
