package owners

import (
	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// readNews acts on a list of items from the host.
func (c *Client) readNews(in *wire.Reader) error {
	for {
		var err error
		switch kind := in.Uint(); kind {
		case 0:
			return in.Err()
		case newsRow:
			err = c.readRow(in)
		case newsEvent, newsFate:
			if c.newsTick += in.Uint(); kind == newsEvent {
				c.events.read(c, in)
			} else {
				c.events.settle(in.Wide(), in.Bool(), c.newsTick)
			}
		case newsPost:
			c.readNewPost(in)
		case newsGone, newsRefusal, newsRecall, newsAmend:
			c.readAbout(in, kind)
		case newsRan:
			c.Ran(c.Player())
		case newsJoined:
			p := readPlayer(in)
			if c.seated(p, true); c.mesh.on {
				c.mesh.meet(c, p, in.String(sametick.MaxAccount))
			}
			if len(c.world.Players) > 2*MaxPlayers {
				in.Fail()
			}
		case newsLeft:
			p := readPlayer(in)
			c.seated(p, false)
			c.mesh.forget(p)
		case newsSeized:
			c.hearSeized(in.Wide(), in.Wide())
		case newsRestored:
			c.releaseCommands()
		case newsGlobals:
			err = c.hearHost(c.globals, sample{Record: c.globals.table.read(in)})
		default:
			in.Fail()
		}
		if err != nil {
			return err
		}
	}
}

// readRow takes word of who decides a row.
func (c *Client) readRow(in *wire.Reader) error {
	id := state.ReadID(in)
	epoch, owner, remote, jumps, valued := uint32(in.Wide()), readPlayer(in), in.Bool(), uint8(in.Uint()), in.Bool()
	remote = remote && (c.deciding || owner != c.Player()) // a row that crossed the client's giving up is the host's again
	t, r := c.tableOf(id), c.find(id)
	if t == nil || !t.shared() || r == nil && c.count >= maxRows+maxSpawns {
		return wire.ErrMalformed
	}
	var record state.Record
	form := state.Hosted
	if valued {
		if in.Bool() {
			form = whole
		}
		record = t.read(in)
	}
	switch {
	case !in.OK():
		return in.Err()
	case r == nil && !valued:
		return nil
	case r == nil:
		r = c.add(t, id)
	case epoch == r.epoch && !r.fresh && !remote && valued && t.stamp(record) < t.stamp(r.value):
		return nil // it came to rest, and has moved on since
	}
	same := epoch == r.epoch && !r.guessed // so this is its coming to rest
	if valued {
		if err := r.adopt(record, form, true, 0); err != nil {
			return err
		}
	}
	claimed, broken := r.claim != 0, r.broken
	r.setEpoch(epoch, owner, remote)
	r.jumps, r.fresh, r.resting = jumps, !same, form.Exact() && !remote
	r.local, r.guessed = false, false
	switch {
	case !c.decides(r):
		r.broken = broken || !claimed
	case claimed:
		c.granted(r, valued)
		r.broken = broken || valued
	default:
		r.resume()
		r.prior.Set(r.value)
		r.priorJumps = jumps
	}
	if c.decides(r) {
		r.republish()
	}
	return nil
}

// granted ends a claim. What Step has changed since stands, and the rest is the last decider's.
func (c *Client) granted(r *row, valued bool) {
	t := r.table
	r.claim = 0
	if valued && t.layout.Unpack(t.Scratch(), r.drawn, whole) == nil {
		held := t.Held(t.Scratch())
		t.overlay(r.value, r.base, r.drawn)
		copy(t.tail(r.value), t.tail(r.drawn))
		r.setHeld(held)
		r.drawn.Set(r.value)
	}
	r.value.Set(r.drawn)
	r.jumps = r.drawnJumps
}

// republish has the next Step send the row, changed or not.
func (r *row) republish() { r.private.epoch = r.epoch - 1 }

// readAbout takes news that is only for those who have the row.
func (c *Client) readAbout(in *wire.Reader, kind uint64) {
	id := state.ReadID(in)
	t, r := c.tableOf(id), c.find(id)
	switch {
	case t == nil:
		in.Fail()
	case kind == newsGone && r != nil:
		c.remove(r)
	case kind == newsRefusal:
		if claim := in.Wide(); r != nil && r.claim == claim {
			r.unclaim()
			c.Counts.Corrections++
		}
	case kind == newsRecall:
		asked := recall{open: true, to: readPlayer(in)}
		if forced := in.Bool(); !forced {
			asked.claim = 1
		}
		if c.decides(r) {
			r.recalled = asked
		}
	case kind == newsAmend:
		jumped, before := in.Bool(), t.scratch[0]
		before.Set(t.read(in))
		if after := t.read(in); c.decides(r) && in.OK() {
			t.overlay(r.value, before, after)
			if jumped {
				r.jumps++
			}
			r.resume()
			r.republish()
			r.amended, r.owed, r.broken = r.amended+1, true, true
		}
	}
}

// readNewPost keeps a post for Step, unless the client has given its row up meanwhile.
func (c *Client) readNewPost(in *wire.Reader) {
	t, id := c.readPost(in)
	if t == nil {
		return
	}
	if len(t.Meta()) > MaxPlayers*maxPosts {
		in.Fail()
	}
	i := t.Find(id)
	if i < 0 {
		i = t.keepPost(state.Meta{ID: id})
	}
	_, target := t.Route(i)
	if r := c.find(target); c.decides(r) {
		t.Meta()[i].Stamp = uint64(r.epoch)
	} else {
		t.Drop(i)
	}
	c.world.Settle()
}

// hearSeized takes word that the host has seized the player's rows, having acted on so many of their events.
func (c *Client) hearSeized(term, events uint64) {
	if c.deciding {
		c.Counts.Corrections++
	}
	c.surrender()
	c.releaseCommands()
	c.dropPosts()
	for r := range c.rows {
		if r.local { // the news goes on to name those that the host has
			c.remove(r)
		}
	}
	c.events.cancelAfter(events, 0)
	c.term, c.seized, c.seals, c.sealMark, c.events.sent = term, true, 0, 0, events
}
