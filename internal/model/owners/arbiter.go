package owners

import "github.com/sametick/sametick/internal/state"

// install starts a new epoch of a row, under an owner who decides it if they are there to.
//
// A player who claims a row sends its values in the next epoch at once. Unless
// those began from the truth, that epoch is skipped, and they are void.
func (h *Host) install(r *row, owner state.Player, truthful bool) {
	epoch, remote := r.epoch+1, !r.table.ByHost && h.present(owner) != nil
	if remote && !truthful {
		epoch++
	}
	r.endAmendment()
	r.setEpoch(epoch, owner, remote)
	r.resting = r.resting && !remote
	r.untold, r.recall = false, recall{}
	r.resume()
}

// distribute hands the host's rows to the owners who can decide them, and tells
// of those that are new, have changed hands or have come to rest.
func (h *Host) distribute() {
	for r := range h.rows {
		t := r.table
		switch {
		case r.remote:
		case r.untold:
			h.install(r, r.owner, false)
			h.announceRow(r, true)
		case !t.ByHost && h.present(r.owner) != nil && h.present(r.owner).solvent:
			h.spent = 0
			h.install(r, r.owner, false)
			h.announceRow(r, true)
			h.present(r.owner).returns -= 2 * h.spent // for this, and for the next takeover
		case t.Loose() && !r.resting && !t.moving(r.value) && h.Live.Tick >= t.stamp(r.value)+h.timing.Ticks(settling):
			r.resting = true
			h.announceRow(r, true)
		}
	}
}

// bury removes a row for everyone.
func (h *Host) bury(r *row) {
	for _, g := range h.players {
		g.tellGone(r.id)
	}
	if g := h.player(r.spawner); g != nil {
		g.spawns -= r.table.bulk()
	}
	r.endAmendment()
	h.remove(r)
}

// claim is a player's touch or grab of a row, as they saw it.
type claim struct {
	number uint64
	grab   bool
	epoch  uint32
	rested uint64 // one more than the stamp of the exact value that they started from, or zero
}

// arbitrate answers a claim, or asks the row's decider to.
func (h *Host) arbitrate(g *guest, r *row, c claim) {
	t, p := r.table, g.Player()
	switch unowned := h.Live.Unowned(r.owner); {
	case r.decider() == p:
	case !t.Loose() || t.ByHost || r.recall.open && (r.recall.to != p || r.recall.claim == 0) || g.credit < h.spent-deedBurst:
		g.refuse(r.id, c.number)
	case !c.grab && (r.remote || c.epoch != r.epoch || !unowned && r.owner != p):
		g.refuse(r.id, c.number)
	case c.grab && r.held() && !unowned && r.owner != p:
		g.refuse(r.id, c.number)
	case r.remote:
		h.recallRow(r, recall{to: p, claim: c.number})
	default:
		truthful := r.resting && c.epoch == r.epoch && c.rested == t.stamp(r.value)+1 && !t.secretive
		changed := r.setHeld(c.grab)
		h.install(r, p, truthful)
		h.announceRow(r, changed || !truthful)
	}
}

func (r *row) held() bool {
	t := r.table
	return t.layout.Unpack(t.Scratch(), r.value, whole) == nil && t.Held(t.Scratch())
}

// setHeld reports whether it changed the row.
func (r *row) setHeld(held bool) bool {
	t := r.table
	if r.held() == held {
		return false
	}
	t.SetHeld(t.Scratch(), held)
	return t.layout.Pack(r.value, t.Scratch(), whole, r.value) == nil
}

// recallRow asks a row's decider for it. They may keep a row that they hold from a grab, but not from the host.
func (h *Host) recallRow(r *row, next recall) {
	was := r.recall
	next.open, next.since = true, h.Now
	if was.open {
		next.since = was.since
	}
	if next.claim == 0 {
		h.disappoint(r)
	}
	if r.recall = next; was.open && (was.claim == 0) == (next.claim == 0) {
		return
	}
	if w := h.player(r.owner).item(newsRecall); w != nil {
		r.id.Write(w)
		writePlayer(w, next.to)
		w.Bool(next.claim == 0)
	}
}

// disappoint refuses the claim that a row was recalled for, if there is one.
func (h *Host) disappoint(r *row) {
	if c := r.recall; c.claim != 0 && !c.void {
		h.player(c.to).refuse(r.id, c.claim)
	}
}

// reassign passes on a row that its decider has given up or lost, with an owner in mind.
func (h *Host) reassign(r *row, owner state.Player) {
	switch c := r.recall; {
	case !c.open || c.void:
	case c.claim == 0:
		owner = c.to
	case r.held():
		h.disappoint(r)
	default:
		r.setHeld(true)
		owner = c.to
	}
	if h.install(r, owner, false); !r.remote {
		r.halt()
		r.resume()
		r.resting = r.table.Loose()
	}
	h.announceRow(r, true)
}

// seize has the host decide a player's rows. Whatever they have done that it
// has not acted on is void, and so is all that they do until they say that they know.
func (h *Host) seize(g *guest) {
	if !g.deciding {
		return
	}
	g.deciding, g.term, g.seals = false, g.term+1, 0
	g.deeds.clear()
	if w := g.item(newsSeized); w != nil {
		w.Wide(g.term)
		w.Wide(g.events)
	}
	h.reassignAll(g.Player())
}

// reassignAll passes on the rows of a player who no longer decides, and voids their claims.
func (h *Host) reassignAll(p state.Player) {
	for r := range h.rows {
		r.recall.void = r.recall.void || r.recall.claim != 0 && r.recall.to == p
		if r.decider() == p {
			h.reassign(r, p)
		}
	}
}

// seizeOverdue takes over from those who have gone, fallen silent, or kept a row that was recalled.
func (h *Host) seizeOverdue() {
	for _, g := range h.players {
		if !g.Playing() || g.Suspended() {
			h.seize(g)
		}
	}
	for r := range h.rows {
		if !r.recall.open {
			continue
		}
		if g := h.player(r.owner); h.Now-r.recall.since > patience+2*min(g.Conn.RTT(), patience) {
			h.seize(g)
		}
	}
}

// taker is who takes the posts to a row, or to none.
func taker(r *row) state.Player {
	if r == nil {
		return 0
	}
	return r.decider()
}

// routePosts sends each post to its row's decider, once in each of the row's
// epochs. It stays in the World until that one says that they have taken it.
func (h *Host) routePosts() error {
	w := h.Live
	for _, g := range h.players {
		clear(g.posts)
	}
	dropped := false
	for _, t := range h.stores() {
		for i := 0; t.Posts && i < len(t.Meta()); i++ {
			m := &t.Meta()[i]
			_, target := t.Route(i)
			if store, _ := w.Find(target); target != 0 && store == nil {
				t.Drop(i)
				dropped = true
				continue
			}
			r := h.find(target)
			if g := h.player(m.Owner); g != nil {
				g.posts[taker(r)]++
			}
			if r == nil || !r.remote || m.Stamp == uint64(r.epoch) {
				continue
			}
			m.Stamp = uint64(r.epoch)
			if out := h.player(r.owner).item(newsPost); out != nil {
				if err := t.writePost(out, i); err != nil {
					return err
				}
			}
		}
	}
	if dropped {
		w.Settle()
	}
	return nil
}
