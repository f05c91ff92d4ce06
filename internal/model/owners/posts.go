package owners

import (
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// A post's Stamp is the epoch of its row in which both the host and that row's decider have it, or zero.

// offerPosts readies a client's posts for Step. Those to rows that it has lost
// go, as the host sends them to the next decider. One from a claimed row waits
// for the host's answer to the claim.
func (c *Client) offerPosts() {
	c.offered = c.offered[:0]
	c.world.Settle()
	for _, t := range c.stores() {
		for i := 0; t.Posts && i < len(t.Meta()); i++ {
			m := &t.Meta()[i]
			source, target := t.Route(i)
			switch from, to := c.find(source), c.find(target); {
			case c.decides(to) && m.Stamp == uint64(to.epoch):
				c.offered = append(c.offered, m.ID, target)
			case m.Stamp != 0 || from == nil || !c.simulates(from):
				t.Drop(i)
			case c.decides(from):
				m.Claimed = false
			}
		}
	}
	c.world.Settle()
}

// reportPosts tells the host of the posts that Step has taken, and of those that it has made and left.
func (c *Client) reportPosts() error {
	for i := 0; i < len(c.offered); i += 2 {
		if store, _ := c.world.Find(c.offered[i]); store == nil {
			c.offered[i].Write(c.deed(deedTook))
			c.find(c.offered[i+1]).owed = true
			c.took = true
		}
	}
	for _, t := range c.stores() {
		for i := 0; t.Posts && i < len(t.Meta()); i++ {
			m := &t.Meta()[i]
			if m.Stamp != 0 || m.Claimed {
				continue
			}
			c.binding = true
			_, target := t.Route(i)
			w, to := c.deed(deedPost), c.find(target)
			if w.Bool(c.decides(to)) {
				m.Stamp = uint64(to.epoch)
			} else {
				t.Drop(i)
			}
			if err := t.writePost(w, i); err != nil {
				return err
			}
		}
	}
	c.world.Settle()
	return nil
}

// dropPosts drops them all, as the host has those that count.
func (c *Client) dropPosts() {
	c.world.Settle()
	for _, t := range c.stores() {
		if t.Posts {
			rewriter := t.Rewrite()
			rewriter.Finish()
		}
	}
}

func (t *table) writePost(w *wire.Writer, i int) error {
	record := t.scratch[1]
	err := t.layout.Pack(record, t.Row(i), whole, record)
	t.Meta()[i].ID.Write(w)
	t.layout.WriteDelta(w, record, t.layout.Zero())
	return err
}

// readPost undoes writePost, into the scratch row of the table that it returns, or fails r.
func (ro *roster) readPost(r *wire.Reader) (*table, state.ID) {
	id := state.ReadID(r)
	t := ro.tableOf(id)
	if t == nil || !t.Posts {
		r.Fail()
		return nil, 0
	}
	record := t.scratch[2]
	if t.layout.ReadDelta(r, record, t.layout.Zero(), record); !r.OK() || t.layout.Unpack(t.Scratch(), record, whole) != nil {
		r.Fail()
		return nil, 0
	}
	return t, id
}

// keepPost puts the post that has just been read in its table, and returns its index.
func (t *table) keepPost(m state.Meta) int {
	m.Predicted = true
	_ = t.layout.Unpack(t.Insert(m), t.scratch[2], whole) // readPost has tried this
	return len(t.Meta()) - 1
}
