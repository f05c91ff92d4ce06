package snapshots

import "github.com/sametick/sametick/internal/state"

// Received visits every value that the client holds from snapshots after a tick,
// whether or not a View would show it, and returns the newest snapshot's tick. The
// table after the last is the global fields. It is how the lab's wallhack reads.
func (c *Client) Received(after uint64, visit func(tick uint64, table int, m state.Meta, value state.Sample)) uint64 {
	for table := range c.replica.tables {
		for _, t := range c.replica.tables[table].tracks {
			for i := t.through(after) + 1; i < t.count; i++ {
				if h := t.heading(i); h.presence == present {
					visit(h.tick, table, t.meta(i), t.sample(i))
				}
			}
		}
	}
	return c.replica.newest
}
