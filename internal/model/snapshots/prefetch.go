package snapshots

import (
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/transport"
)

// prefetchParts asks for what the guest points to.
func (g *guest) prefetchParts() {
	state.Prefetch(g.Conn)
	state.PrefetchAll(g.tables)
	state.PrefetchAll(g.viewpoints)
	state.PrefetchAll(g.memos.list)
	state.PrefetchAll(g.memos.spare)
}

// prefetchDetails asks for what its parts point to.
func (g *guest) prefetchDetails() {
	const most = 256 // links, past which the processor sees the pattern itself
	for i := range g.tables {
		t := &g.tables[i]
		state.PrefetchAll(t.used[:min(len(t.used), most)])
		state.PrefetchAll(t.steady[:min(len(t.steady), most)])
		state.PrefetchAll(t.slots[:min(len(t.slots), most)])
	}
	for _, m := range g.memos.list[:min(len(g.memos.list), 4)] {
		state.Prefetch(m)
	}
	if n := len(g.memos.spare); n > 0 {
		state.Prefetch(g.memos.spare[n-1])
	}
	model := g.models[g.model]
	state.PrefetchAll(model[:min(len(model), 64)])
	g.Conn.Prefetch()
}

// prefetchLinks asks for what those point to in turn.
func (g *guest) prefetchLinks() {
	for _, m := range g.memos.list[:min(len(g.memos.list), 4)] {
		state.PrefetchAll(m.rows[:min(len(m.rows), 32)])
	}
	for i := range g.tables {
		t := &g.tables[i]
		for w, used := range t.used[:min(len(t.used), 4)] {
			for word := used &^ t.steady[w]; word != 0; word &= word - 1 {
				state.Prefetch(&t.links[lowest(w, word)])
			}
		}
	}
}

// prefetchEntries asks for the rows that are not steady, which are read after the
// others, at the ticks that the next snapshot is likely to rest on.
func (g *guest) prefetchEntries() {
	g.settle()
	for i := range g.tables {
		t := &g.tables[i]
		for w, used := range t.used[:min(len(t.used), 4)] {
			for word := used &^ t.steady[w]; word != 0 && !t.globals; word &= word - 1 {
				l, slot := &t.links[lowest(w, word)], t.slots[lowest(w, word)]
				for _, tick := range [...]uint64{g.host.published, l.acked[0], l.acked.older()} {
					if tick != 0 && l.presence == present {
						t.Book(l.form).PrefetchAt(slot, tick)
					}
				}
			}
		}
	}
}

// prefetchEvents asks for the memory that packets will need a few turns from now.
func (h *Host) prefetchEvents(ahead []transport.Event) {
	if len(ahead) < crowded {
		return
	}
	if g := h.At(ahead[8].Peer); g != nil {
		state.Prefetch(&g.Visitor)
	}
	if g := asGuest(h.At(ahead[6].Peer)); g != nil {
		state.Prefetch(g)
	}
	if g := asGuest(h.At(ahead[4].Peer)); g != nil {
		state.Prefetch(g.Conn)
		state.PrefetchAll(g.memos.list)
	}
	if g := asGuest(h.At(ahead[2].Peer)); g != nil && g.Playing() {
		g.Conn.Prefetch()
		g.inputs.prefetch(g.inputs.received + 1)
		state.PrefetchAll(g.inputs.decoded.Words)
		for _, m := range g.memos.list[:min(len(g.memos.list), 4)] {
			state.Prefetch(m)
		}
	}
}

// prefetchInputs does the like for the players whose inputs Step is about to be given.
func (h *Host) prefetchInputs(ahead []*guest) {
	if len(ahead) >= crowded {
		state.Prefetch(&ahead[8].inputs)
		ahead[4].inputs.prefetch(h.Live.Tick)
		state.PrefetchAll(ahead[4].inputs.lastRecord.Words)
	}
}

func (b *inputBuffer) prefetch(tick uint64) {
	slot, record := b.waiting.slot(tick)
	state.Prefetch(slot)
	state.PrefetchAll(record.Words)
}
