package snapshots

import (
	"cmp"
	"time"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/ledger"
	"github.com/sametick/sametick/internal/state"
)

// hostTable is one table, or the global fields, as a host sends it to everyone.
type hostTable struct {
	*ledger.Table
	globals bool
	// pins has each client's baselines kept apart from the ledger, which forgets.
	// Sending a large array again could take longer than the ledger remembers.
	pins bool
	// inner and outer are where a row enters and leaves a view, or zero.
	inner, outer float32
	// horizon is how many ticks back a rewind can read, or zero.
	horizon uint64
	// marks has, by slot, how near each row is to the client being served. It is zero between clients.
	marks []nearness
	sight hostSight
}

// baselineLife is the age past which a row that has changed is sent whole.
const baselineLife = 2 * time.Second

func (h *Host) openTables() {
	w := h.world
	var policies []state.Policy
	for _, store := range w.Tables {
		policies = append(policies, store.Policy)
	}
	h.format = newFormat(w.Plan, policies, h.timing)
	for i, store := range append(w.Tables[:len(w.Tables):len(w.Tables)], w.Globals()) {
		shape, p := h.format.shapes[i], store.Policy
		t := &hostTable{globals: i == len(w.Tables), inner: float32(p.Radius.Float())}
		t.pins = t.globals || len(store.Layout.Zero().Blobs) > 0
		t.outer = t.inner + float32(max(cmp.Or(p.Margin, p.Radius/10), 0).Float())
		if store.Rewind && h.timing.maxRewind > 0 {
			t.horizon = h.timing.ticks(h.timing.maxRewind+keepMargin) + h.timing.lookback(shape)
		}
		t.Table = ledger.NewTable(store, shape, ringFor(max(t.horizon, h.timing.ticks(baselineLife))), h.timing.rate)
		h.tables = append(h.tables, t)
	}
}

// publish enters the present tick in the ledgers, unless it is there.
func (h *Host) publish(final bool) error {
	tick := h.world.Tick
	if h.published == tick {
		return nil
	}
	h.published = tick
	var reach uint64
	for _, g := range h.players {
		reach = max(reach, g.reach)
	}
	for _, t := range h.tables {
		if err := t.Update(tick, before(tick, max(reach, t.horizon)), final); err != nil {
			return err
		}
		t.marks = append(t.marks, make([]nearness, t.Len()-len(t.marks))...)
	}
	return nil
}

// baselines returns the words that a link's client has of its row: the newest,
// and if there are any, older ones to draw a line through.
func (t *feedTable) baselines(book *ledger.Book, index uint32) (base ledger.Entry, older []int64, olderTick uint64) {
	l := &t.links[index]
	switch {
	case l.acked[0] == 0:
		return nil, nil, 0
	case t.pins:
		base = t.pinned.At(int(index)).Words
	default:
		if base = book.At(l.slot, l.acked[0]); base == nil {
			return nil, nil, 0
		}
	}
	if olderTick = l.acked[1]; l.acked[0]-olderTick < codec.Spacing {
		olderTick = l.acked[2]
	}
	if olderTick >= book.Oldest() {
		older = book.At(l.slot, olderTick).Words(t.Shape)
	}
	return base, older, olderTick
}
