package snapshots

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// builder chooses and encodes the rows of one snapshot. A host has one, which
// serves each client in turn.
type builder struct {
	candidates []candidate // by table, then by index
	encoded    wire.Writer
	order      []int
	merged     trackList
	upToDate   int
}

// candidate is a row that the client needs, already encoded.
type candidate struct {
	track    *track
	table    int
	from, n  int // its bits in encoded
	required bool
	waits    bool
}

// indexCost is about what a row's index adds to its bits.
const indexCost = 3

// gather finds what the client needs.
func (b *builder) gather(g *guest) error {
	b.candidates, b.upToDate = b.candidates[:0], 0
	b.encoded.Reset()
	for _, store := range g.host.world.Tables {
		start := len(b.candidates)
		if err := b.gatherTable(g, store); err != nil {
			return err
		}
		slices.SortFunc(b.candidates[start:], func(x, y candidate) int { return cmp.Compare(x.track.index, y.track.index) })
	}
	return nil
}

// gatherTable walks the table's rows and the client's tracks side by side.
func (b *builder) gatherTable(g *guest, store *state.Store) error {
	h, table := g.host, &g.tables[store.Index]
	tick, keep := h.world.Tick, h.world.Tick
	if store.Rewind {
		keep = before(tick, h.timing.ticks(h.timing.maxRewind+keepMargin))
	}
	tracks := table.tracks
	b.merged = b.merged[:0]
	for i, m := range store.Meta() {
		for ; len(tracks) > 0 && tracks[0].id < m.ID; tracks = tracks[1:] {
			b.withdraw(g, store, tracks[0], removed, keep)
		}
		var t *track
		if len(tracks) > 0 && tracks[0].id == m.ID {
			t, tracks = tracks[0], tracks[1:]
		}
		priority, form := h.Relevance(g.seat.Player, store.Field, m)
		if visible := priority > 0; !visible { // NaN hides too
			if t != nil {
				b.withdraw(g, store, t, hidden, keep)
			}
			continue
		}
		if t == nil {
			t = h.pools[store.Index].get(m.ID)
			if t.index = table.takeIndex(); t.index >= maxRows {
				return fmt.Errorf("%s: a player can be sent at most %d rows of a table; hide some with Relevance", store.Name, maxRows)
			}
		}
		g.advance(t, keep)
		t.reserve(store.Layout)
		*t.heading(t.count) = heading{tick: tick, owner: m.Owner, jumps: m.Jumps, form: form}
		if err := store.Layout.Pack(t.record(t.count), store.Row(i), form, t.like(store.Layout)); err != nil {
			return err
		}
		b.upToDate++
		b.offer(g, store, t, priority)
	}
	for _, t := range tracks {
		b.withdraw(g, store, t, removed, keep)
	}
	table.tracks = append(table.tracks[:0], b.merged...)
	return nil
}

func (t *feedTable) takeIndex() uint32 {
	if n := len(t.free); n > 0 {
		index := t.free[n-1]
		t.free = t.free[:n-1]
		return index
	}
	t.indexes++
	return t.indexes - 1
}

// withdraw takes a row from the client. Its track stays until the client has
// heard, and no rewind can reach it.
func (b *builder) withdraw(g *guest, store *state.Store, t *track, how presence, keep uint64) {
	g.advance(t, keep)
	gone := t.count > 0 && !t.shown()
	if t.count == 0 || gone && t.baseline >= t.changedAt && t.changedAt <= keep {
		table := &g.tables[store.Index]
		table.free = append(table.free, t.index)
		g.host.pools[store.Index].put(t)
		return
	}
	t.reserve(store.Layout)
	next := *t.newest()
	next.tick, next.received = g.host.world.Tick, false
	if !gone { // a player does not learn what becomes of a hidden row
		next.presence = how
	}
	*t.heading(t.count) = next
	b.offer(g, store, t, 0)
}

func (b *builder) offer(g *guest, store *state.Store, t *track, priority float64) {
	b.merged = append(b.merged, t)
	if !g.needs(t) {
		return
	}
	t.priority += priority
	from, next := b.encoded.Len(), t.heading(t.count)
	g.writeSample(&b.encoded, t, store.Layout)
	// Prediction needs its rows from one tick, until the client knows that they are no longer its.
	required := next.presence != present || next.form.Exact() || t.count > 0 && (t.predicted() || t.heading(0).form.Exact())
	b.candidates = append(b.candidates, candidate{track: t, table: store.Index, from: from, n: b.encoded.Len() - from, required: required})
}

// choose makes rows wait until the rest fit in so many bits. Those that have
// waited longest, weighed by priority, go first, and one always does.
func (b *builder) choose(bits int) {
	if b.encoded.Len()+indexCost*len(b.candidates) <= bits {
		return
	}
	b.order = b.order[:0]
	for i, c := range b.candidates {
		if c.required {
			bits -= c.n + indexCost
		} else {
			b.order = append(b.order, i)
		}
	}
	slices.SortFunc(b.order, func(x, y int) int {
		return cmp.Or(cmp.Compare(b.candidates[y].track.priority, b.candidates[x].track.priority), x-y)
	})
	bits = max(bits, minOptionalBits)
	for n, i := range b.order {
		c := &b.candidates[i]
		// Indexes lie further apart, and cost more, the more rows wait.
		if cost := c.n + 3*indexCost; n == 0 || cost <= bits {
			bits -= cost
		} else {
			c.waits = true
			b.upToDate--
		}
	}
}

// minOptionalBits is left for other rows when the required ones fill the budget.
const minOptionalBits = 64 * 8

// write encodes the chosen rows, keeps them in their tracks, and returns a bit
// for each table of which none waits.
func (b *builder) write(w *wire.Writer, g *guest) (complete uint64) {
	encoded, rest := b.encoded.Bytes(), b.candidates
	for table := range g.tables {
		end, count := 0, 0
		for ; end < len(rest) && rest[end].table == table; end++ {
			if !rest[end].waits {
				count++
			}
		}
		if w.Bool(count == end) {
			complete |= 1 << table
		}
		w.Uint(uint64(count))
		var next uint32
		for _, c := range rest[:end] {
			if !c.waits {
				w.Uint(uint64(c.track.index - next))
				w.Copy(encoded, c.from, c.n)
				next = c.track.index + 1
				g.keep(c.track)
			}
		}
		rest = rest[end:]
	}
	return complete
}
