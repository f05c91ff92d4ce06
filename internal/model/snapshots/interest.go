package snapshots

import (
	"math"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/spatial"
	"github.com/sametick/sametick/internal/state"
)

// nearness is how a row lies to a player's viewpoints.
type nearness uint8

const (
	outside nearness = 0
	// margin is past the radius, where a row stays in view but does not enter it.
	margin nearness = 1
	// inside is also for a row that is owned, or in a table with no radius.
	inside nearness = 3
)

// nearest is the square of the distance from a point to the player's nearest viewpoint.
func (g *guest) nearest(at *spatial.Point) float32 {
	least := float32(math.Inf(1))
	for i := range g.viewpoints {
		if d := spatial.Squared(at, &g.viewpoints[i]); d < least {
			least = d
		}
	}
	return least
}

// weight is what a wanted row adds to its priority for each snapshot that it
// waits. One that is at the radius has a quarter of the weight of one at hand.
func (g *guest) weight(t *feedTable, index int) float32 {
	weight := float32(1)
	if g.host.Live.Relevance != nil {
		weight = t.draft.weights[index]
	}
	if slot := t.slots[index]; t.inner > 0 && t.Meta(slot).Owner != g.seat.Player {
		at := t.Locate(slot)
		weight /= 1 + float32(3*min(g.nearest(&at)/(t.inner*t.inner), 1))
	}
	return weight
}

// look notes where each player sees from, after a Step.
func (h *Host) look() {
	for _, g := range h.players {
		g.viewpoints = g.viewpoints[:0]
	}
	for _, store := range h.Live.Tables {
		if !store.Policy.Viewpoint {
			continue
		}
		players := h.players
		for _, held := range store.Holdings() {
			for len(players) > 0 && players[0].seat.Player < held.Owner() {
				players = players[1:]
			}
			if len(players) > 0 && players[0].seat.Player == held.Owner() {
				players[0].viewpoints = append(players[0].viewpoints, store.Whole.Locate(store.Row(held.Index())).Narrow())
			}
		}
	}
}

// survey marks the rows of a table that a player may be sent, and lists them,
// some perhaps twice. The list lasts until the next call.
func (b *builder) survey(g *guest, t *hostTable) []spatial.Hit {
	store, marks, hits := t.Store, t.marks, b.hits[:0]
	switch {
	case store.To == state.ToHost:
		return nil
	case store.To == state.ToAll && t.inner == 0:
		for _, slot := range t.Slots() {
			hits = append(hits, spatial.Hit{Key: slot})
		}
	default:
		for i := 0; store.To == state.ToAll && i < len(g.viewpoints); i++ {
			if hits = t.Near(hits, g.viewpoints[i]); len(hits) > 4*len(t.Slots()) {
				hits = g.scan(t, hits[:0])
				break
			}
		}
		for _, held := range store.HeldBy(g.seat.Player) {
			hits = append(hits, spatial.Hit{Key: t.Slots()[held.Index()]})
		}
	}
	inner := t.inner * t.inner
	for _, hit := range hits {
		var within nearness // set with no branch, as no processor could foresee one
		if hit.Squared <= inner {
			within = 1
		}
		marks[hit.Key] |= margin | within<<1
	}
	b.hits = hits
	return hits
}

// scan does the index's work for a player whose viewpoints crowd together, as an
// army's do, and would each find the same rows. It stops at the first that has a
// row within the radius, and starts from the one that had the last.
func (g *guest) scan(t *hostTable, hits []spatial.Hit) []spatial.Hit {
	views, from := g.viewpoints, 0
	for _, slot := range t.Slots() {
		at, least := t.Locate(slot), float32(math.Inf(1))
		for tried := 0; tried < len(views); tried++ {
			if d := spatial.Squared(&at, &views[from]); d < least {
				if least = d; d <= t.inner*t.inner {
					break
				}
			}
			if from++; from == len(views) {
				from = 0
			}
		}
		if least <= t.outer*t.outer {
			hits = append(hits, spatial.Hit{Key: slot, Squared: least})
		}
	}
	return hits
}

// onlookers appends the players who have a viewpoint near enough to a row to
// see it, some perhaps twice.
func (h *Host) onlookers(dst []*guest, s *sighting) []*guest {
	v := &h.viewers
	if v.tick != h.Live.Tick {
		v.tick, v.points, v.players = h.Live.Tick, v.points[:0], v.players[:0]
		for i, g := range h.players {
			for _, at := range g.viewpoints {
				v.points, v.players = append(v.points, at), append(v.players, uint32(i))
			}
		}
		v.grid.Build(v.points, v.players, h.sightRange)
	}
	v.hits = v.grid.Near(v.hits[:0], s.at)
	for _, hit := range v.hits {
		dst = append(dst, h.players[hit.Key])
	}
	return dst
}

// viewers is an index of every player's viewpoints, made on the ticks that need it.
type viewers struct {
	tick    uint64
	grid    spatial.Grid
	points  []spatial.Point
	players []uint32 // by point: the place of its player
	hits    []spatial.Hit
}

// relevance gives the priority of a row that survey would list, and the form in which it travels.
func (h *Host) relevance(viewer, owner state.Player, table *state.Store, id state.ID) (float64, state.Form) {
	r := sametick.Relevance{Priority: 1}
	if ask := h.Live.Relevance; ask != nil {
		r = ask(viewer, id)
	}
	form := state.Coarse
	if owner == viewer {
		form |= state.Owned
	}
	if r.Predict == sametick.PredictAlways || r.Predict == sametick.PredictOwned && owner == viewer && !table.Unpredicted {
		form |= state.Exact
	}
	return r.Priority, form
}

// sighting is a row, ready for many players to be asked whether they see it.
type sighting struct {
	table *hostTable
	meta  state.Meta
	at    spatial.Point
}

func (h *Host) sighting(store *state.Store, index int) sighting {
	s := sighting{table: h.tables[store.Index], meta: store.Meta()[index]}
	if s.table.inner > 0 {
		s.at = store.Whole.Locate(store.Row(index)).Narrow()
	}
	return s
}

// sees reports whether a snapshot would now show the row, and in what form.
func (g *guest) sees(s *sighting) (state.Form, bool) {
	t, owns := s.table, s.meta.Owner == g.seat.Player
	if t.Store.To == state.ToHost || t.Store.To == state.ToOwner && !owns {
		return 0, false
	}
	if t.inner > 0 && !owns {
		distance := g.nearest(&s.at)
		if distance > t.outer*t.outer {
			return 0, false
		}
		if distance > t.inner*t.inner {
			if l := g.tables[t.Store.Index].find(s.meta.ID); l == nil || l.presence != present {
				return 0, false
			}
		}
	}
	priority, form := g.host.relevance(g.seat.Player, s.meta.Owner, s.table.Store, s.meta.ID)
	return form, priority > 0
}

// Shows reports whether a player should be shown a row of the host's World, and in what form.
func (h *Host) Shows(p state.Player, store *state.Store, index int) (state.Form, bool) {
	g := h.player(p)
	if g == nil { // the match is over, and this is all that is left of the player
		g = h.departed[p]
	}
	if g == nil {
		return 0, false
	}
	s := h.sighting(store, index)
	return g.sees(&s)
}
