package snapshots

import (
	"time"

	"github.com/sametick/sametick/internal/ledger"
	"github.com/sametick/sametick/internal/model"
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
	draft draft
	sight hostSight
}

// baselineLife is the age past which a row that has changed is sent whole.
const baselineLife = 2 * time.Second

func (h *Host) openTables() {
	w := h.Live
	var policies []state.Policy
	moments := h.Config.TimeDelay > 0
	for _, store := range w.Tables {
		policies, moments = append(policies, store.Policy), moments || store.Rewind
	}
	h.format = newFormat(w.Plan, policies, moments, h.timing)
	for i, store := range append(w.Tables[:len(w.Tables):len(w.Tables)], w.Globals()) {
		shape, p := h.format.shapes[i], store.Policy
		t := &hostTable{globals: i == len(w.Tables), inner: float32(p.Radius.Float())}
		t.pins = t.globals || shape.Blobs > 0
		t.outer = t.inner + float32(p.MarginOrDefault().Float())
		h.sightRange = max(h.sightRange, t.outer)
		if store.Rewind && h.timing.maxRewind > 0 {
			t.horizon = h.timing.Ticks(h.timing.maxRewind+keepMargin) + h.timing.lookback(shape)
		}
		t.Table = ledger.NewTable(store, shape, ringFor(max(t.horizon, h.timing.Ticks(baselineLife))), h.timing.rate)
		h.tables = append(h.tables, t)
	}
}

// publish enters the present tick in the ledgers, unless it is there.
func (h *Host) publish(final bool) error {
	tick := h.Live.Tick
	if h.published == tick {
		return nil
	}
	h.published = tick
	for _, t := range h.tables {
		if err := t.Update(tick, model.Minus(tick, max(h.reach, t.horizon)), final); err != nil {
			return err
		}
		if t.inner > 0 && len(h.players) > 0 {
			t.Index(t.outer)
		}
		t.marks = append(t.marks, make([]nearness, t.Len()-len(t.marks))...)
	}
	// A client that is not served on this tick will want as much on a later one.
	h.reach = model.Minus(h.reach, tick&1)
	return nil
}
