package snapshots

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// sight is a state.Sight over tracks, on a host or a client.
type sight struct {
	viewer  state.Player
	table   int
	layout  *state.Layout
	tracks  trackList
	history *history
	moment  moment
	// earliest is the furthest back that any row may be shown, in subticks.
	earliest uint64
	newest   uint64 // the tick of the newest snapshot sent
	onHost   bool
	predicts bool // whether the client predicts at all
}

// sight serves SeenBy on the host.
func (h *Host) sight(p state.Player, table int) state.Sight {
	g := h.player(p)
	if !h.stepping || g == nil || g.sent == 0 || g.off&sametick.Rewind != 0 || h.timing.maxRewind == 0 {
		return nil
	}
	tick, s := h.world.Tick, &h.sights[table]
	*s = sight{
		viewer: p, table: table, layout: h.world.Plan.Tables[table].Layout, tracks: g.tables[table].tracks, history: &g.history,
		moment: g.inputs.used.saw, earliest: before(tick*subticks, h.timing.subticks(g.allowedRewind())),
		newest: g.sent, onHost: true, predicts: g.off&sametick.Predict == 0,
	}
	s.moment.newest = min(s.moment.newest, g.sent)
	if s.moment.time = min(s.moment.time, tick*subticks); s.moment.time < s.earliest {
		s.moment = s.clamped()
	}
	return s
}

// allowedRewind is as far back as the player's link explains, and the match allows.
func (g *guest) allowedRewind() time.Duration {
	h := g.host
	rtt, waited := g.conn.RTT(), h.now-g.inputs.used.at
	interval := time.Duration(h.timing.snapshotInterval(rtt)) * h.timing.tick
	// What a client's own buffers add: frames, and the waits for packets, some of them lost.
	buffers := 6*interval + 3*g.gap + 100*time.Millisecond
	return min(rtt+4*g.conn.Jitter()+waited+buffers, h.timing.maxRewind)
}

func (s *sight) clamped() moment { return moment{time: s.earliest, newest: s.newest, assumed: true} }

func (s *sight) Len() int { return len(s.tracks) }

func (s *sight) Find(id state.ID) int {
	if i, ok := s.tracks.search(id); ok {
		return i
	}
	return -1
}

func (s *sight) Show(i int, dst state.Ref) (state.Meta, bool) {
	t := s.tracks[i]
	if s.predicts && t.predicted() {
		return state.Meta{}, false
	}
	pose, ok := s.history.pose(t, s.table, s.moment)
	if ok && pose.time < s.earliest {
		// The row was frozen on the player's screen, or they hold back their acknowledgements.
		pose, ok = s.history.pose(t, s.table, s.clamped())
	}
	return pose.meta, ok && pose.write(s.layout, dst) == nil
}

func (s *sight) Predicts(m state.Meta) bool {
	if !s.onHost || !s.predicts {
		return m.Predicted
	}
	if t := s.tracks.find(m.ID); t != nil && t.count > 0 {
		return t.predicted()
	}
	return m.Owner == s.viewer && m.ID.Predicted() // spawned since the last snapshot
}
