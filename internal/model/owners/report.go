package owners

import (
	"cmp"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// report tells the host what Step has done. Events and posts come first, while their sources are still this peer's.
func (c *Client) report() error {
	if err := cmp.Or(c.events.capture(c), c.reportPosts()); err != nil {
		return err
	}
	for _, t := range c.stores() {
		if err := c.reportRows(t); err != nil {
			return err
		}
	}
	g := c.globals
	now := g.table.scratch[0]
	if g.table.layout.Pack(now, c.world.Root(), state.Exact, g.value) != nil || !now.Equal(g.value) {
		c.discard("globals")
		g.stale = true
	}
	return nil
}

func (c *Client) reportRows(t *table) error {
	if t.Posts {
		return nil
	}
	if t.overwritten() || !t.shared() { // a restart is the host's to make
		if len(t.Meta()) > 0 || t.shared() {
			c.discard(t.Name)
		}
		rewriter := t.Rewrite()
		rewriter.Finish()
		return nil
	}
	return c.compare(t, func(r *row, i int, now state.Record) {
		switch {
		case r == nil && t.Meta()[i].Predicted && !t.Meta()[i].Claimed:
			c.spawned(t, i, now)
		case r == nil, i < 0 && !c.decides(r):
			c.discard(t.Name)
		case i < 0:
			r.id.Write(c.deed(deedRemove))
			c.remove(r)
			c.binding = true
		case t.Meta()[i].Predicted:
			c.moved(r, i, now)
		case !t.alike(now, r.drawn) || t.Meta()[i].Owner != r.owner || t.Meta()[i].Jumps != r.drawnJumps:
			c.discard(t.Name)
			r.stale = true
		}
	})
}

func (c *Client) spawned(t *table, i int, now state.Record) {
	m := t.Meta()[i]
	r := c.add(t, m.ID)
	r.setEpoch(1, c.Player(), true)
	r.note(now, m.Jumps, c.world.Tick)
	r.local, r.broken, r.priorJumps = true, false, m.Jumps
	r.prior.Set(now)
	c.sendValue(deedSpawn, r)
	c.binding = true
	if m.Owner != r.owner {
		c.handOver(r, m.Owner)
	}
}

// moved takes a row that Step has simulated.
func (c *Client) moved(r *row, i int, now state.Record) {
	t, tick := r.table, c.world.Tick
	m, held := t.Meta()[i], t.Held(t.Row(i))
	r.prior.Set(r.drawn)
	r.priorJumps = r.drawnJumps
	if m.Claimed && (r.claim == 0 || held && !r.grabbed) {
		c.lay(r, held)
	}
	epoch := r.epoch
	if r.claim != 0 {
		epoch++ // which it will be, if the host finds that the claim began from the truth
	}
	if r.measure(now, m.Jumps, tick) || r.private.epoch != epoch {
		t.setStamp(r.drawn, tick)
		r.changed = true
		s := sample{r.drawn, epoch, m.Jumps}
		if c.publish(&r.private, r, t.Row(i), s, state.Hosted); c.mesh.on {
			c.publish(&r.public, r, t.Row(i), s, state.Coarse)
		}
	}
	if r.claim != 0 {
		return
	}
	for ; r.amended > 0; r.amended-- {
		r.id.Write(c.deed(deedAmended))
	}
	recall, owed := r.recalled, r.owed
	r.recalled.open, r.owed = false, false
	switch {
	case recall.open && (recall.claim == 0 || !held):
		c.handOver(r, m.Owner)
		r.owner, r.remote = recall.to, recall.to != 0 && recall.to != c.Player()
		return
	case m.Owner != r.owner:
		c.binding = c.binding || m.Owner != 0
		c.handOver(r, m.Owner)
		return
	case recall.open:
		r.id.Write(c.deed(deedKeep))
	}
	if owed {
		t.setStamp(r.value, tick)
		c.sendValue(deedValue, r)
	}
}

// lay asks the host for a row that Step has touched or grabbed.
func (c *Client) lay(r *row, grab bool) {
	var rested uint64
	if r.claim == 0 {
		if r.resting {
			rested = r.table.stamp(r.value) + 1
		}
		r.base.Set(r.drawn)
		r.broken = true
		r.republish()
	}
	c.claims++
	r.claim, r.grabbed = c.claims, grab
	w := c.deed(deedClaim)
	r.id.Write(w)
	w.Wide(r.claim)
	w.Bool(grab)
	w.Wide(uint64(r.epoch))
	w.Wide(rested)
}

// handOver gives a row up, exactly as it is. Until the host says who has it, the client guesses.
func (c *Client) handOver(r *row, owner state.Player) {
	w := c.deed(deedHandover)
	r.id.Write(w)
	writePlayer(w, owner)
	w.Uint(uint64(r.jumps))
	r.table.write(w, r.value)
	r.guessed = true
	if r.setEpoch(r.epoch+1, owner, owner != 0 && owner != c.Player()); owner == 0 {
		r.halt()
		r.resting = r.table.Loose()
	}
}

// sendValue does a deed that carries the exact value of a row.
func (c *Client) sendValue(kind uint64, r *row) { r.writeValue(c.deed(kind)) }

func (r *row) writeValue(w *wire.Writer) {
	r.changed = false
	r.id.Write(w)
	w.Uint(uint64(r.jumps))
	r.table.write(w, r.value)
}

// giveUp has the host decide the player's rows.
func (c *Client) giveUp() {
	if !c.deciding {
		return
	}
	for r := range c.rows {
		if c.decides(r) {
			c.sendValue(deedValue, r)
		}
	}
	c.deed(deedAway)
	c.sendDeeds()
	c.surrender()
}

// surrender makes scenery of all that is simulated here.
func (c *Client) surrender() {
	c.deciding = false
	c.commands.clear()
	for r := range c.rows {
		if c.decides(r) {
			r.setEpoch(r.epoch, r.owner, false)
			r.halt()
		}
		r.unclaim()
		r.recalled, r.owed, r.amended = recall{}, false, 0
	}
}

func (r *row) unclaim() {
	if r.claim != 0 {
		r.claim, r.stale, r.broken = 0, true, true
	}
}

// deed starts a deed of a kind, and returns where to write the rest.
func (c *Client) deed(kind uint64) *wire.Writer {
	if c.deeds.Len() > 8*batchBytes {
		c.sendDeeds()
	}
	c.deeds.Uint(kind)
	return &c.deeds
}

// sendDeeds sends a tick's deeds as one message, so that the host acts on all or none.
func (c *Client) sendDeeds() {
	if c.deeds.Len() == 0 {
		return
	}
	w := c.Message(msgDeeds)
	w.Copy(c.deeds.Bytes(), 0, c.deeds.Len())
	w.Uint(0)
	c.deeds.Reset()
	if c.tell(w); c.sealMark == unsentMark {
		c.sealMark = c.Conn.Mark()
	}
}
