package owners

import "math"

// unsentMark stands for the mark of a message that is yet to be sent.
const unsentMark = math.MaxUint64

// sealing ties a client's values, which are unreliable, to its deeds, so that a takeover
// keeps both or neither: no shot without its cost, and no cost without its shot.
//
// A tick whose deeds bind sends with them the rows that have changed, and then a seal.
// Later updates count the seals, and the host uses none until it has acted on as many.
type sealing struct {
	binding   bool   // this tick has done something that a row may have paid for
	took      bool   // it has taken a post, which is sealed whatever the cost
	allowance int    // bytes
	seals     uint64 // in this term
	sealMark  uint64 // where the stream last told of one
}

// seal ends a tick's deeds.
func (c *Client) seal() {
	c.allowance = min(c.allowance+max(sealRate/c.world.TickRate, 1), sealBurst)
	due := c.took || c.binding && c.allowance > 0
	if c.binding, c.took = false, false; !due {
		return
	}
	for r := range c.rows {
		if !r.changed || !c.decides(r) || c.allowance <= 0 {
			continue
		}
		w := c.deed(deedValue)
		before := w.Len()
		r.table.setStamp(r.value, c.world.Tick)
		r.writeValue(w)
		c.allowance -= (w.Len() - before) / 8
	}
	c.deed(deedSeal)
	c.seals, c.sealMark = c.seals+1, unsentMark
}
