package snapshots

import (
	"fmt"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/ledger"
	"github.com/sametick/sametick/internal/spatial"
	"github.com/sametick/sametick/internal/state"
)

// builder chooses and encodes the rows of one snapshot. A host has one, which
// serves each client in turn.
type builder struct {
	codec.Encoder
	tick uint64
	// insistent has every row sent until it is acknowledged, even in a paced book.
	insistent bool
	whole     bool // no baseline is to be used
	visible   int

	// Scratch.
	ranking ranking
	hits    []spatial.Hit
	lines   []int64
	taken   [64]nearness
	trend   ledger.Trend
}

// draft is one table's part of the snapshot being built. It goes by link.
type draft struct {
	// wanted has the rows to send. Of those, tried have been through the line
	// predictor, and lines did best by it, with these errors.
	wanted, tried, lines set
	// listed are the lines that went without an index or a mode.
	listed   set
	errors   []int64
	weights  []float32 // as Relevance gave them
	costs    []uint32  // in bits, of the rows that were exceptions
	lineCost int       // and of the others, on average
	waits    int       // rows that have been taken out of wanted
}

// cover makes room for so many links.
func (d *draft) cover(links, width int) {
	d.wanted, d.tried, d.lines = d.wanted.cover(links), d.tried.cover(links), d.lines.cover(links)
	if more := links - len(d.weights); more > 0 {
		d.weights, d.costs = append(d.weights, make([]float32, more)...), append(d.costs, make([]uint32, more)...)
		d.errors = append(d.errors, make([]int64, more*width)...)
	}
}

// The bounds on a row's priority, which keep any row's wait within reach of another's.
const leastPriority, greatestPriority = 1e-3, 1e3

// gather finds what the client needs.
func (b *builder) gather(g *guest, last bool) error {
	b.tick, b.insistent, b.whole = g.host.Live.Tick, last, g.off&sametick.SendDeltas != 0
	b.visible = -1 // the global fields are no row
	for i := range g.tables {
		if err := b.gatherTable(g, &g.tables[i]); err != nil {
			return err
		}
	}
	return nil
}

func (b *builder) gatherTable(g *guest, t *feedTable) error {
	if len(g.host.players) >= crowded {
		t.Book(state.Coarse).Prefetch(t.slots[:min(len(t.slots), 256)]) // which arrive during the survey
	}
	d, hits, marks := &t.draft, b.survey(g, t.hostTable), t.marks
	d.wanted, d.tried, d.lines, d.waits = d.wanted[:0], d.tried[:0], d.lines[:0], 0
	d.cover(len(t.links), t.Shape.Width)
	b.gatherSteady(g, t)
	// A row that is not the player's own needs no judging, unless the game has a say.
	plain, book := g.host.Live.Relevance == nil, t.Book(state.Coarse)
	for w, used := range t.used {
		for word := used &^ t.steady[w]; word != 0; word &= word - 1 {
			index := lowest(w, word)
			l, slot := &t.links[index], t.slots[index]
			near := marks[slot]
			if marks[slot] = outside; plain && near != outside && l.form == state.Coarse && l.presence == present {
				if e := book.Now(slot); e.Heading().Owner != g.seat.Player {
					b.offer(g, t, index, e, 1)
					continue
				}
			}
			if err := b.review(g, t, index, near); err != nil {
				return err
			}
		}
	}
	for _, hit := range hits {
		near := marks[hit.Key]
		if marks[hit.Key] = outside; near == inside {
			if err := b.meet(g, t, hit.Key); err != nil {
				return err
			}
		}
	}
	return nil
}

// judge gives a row's priority, which is zero if it is hidden, and its form.
func (g *guest) judge(t *feedTable, slot ledger.Slot) (float32, state.Form) {
	if t.globals {
		return 1, state.Exact
	}
	m := t.Meta(slot)
	priority, form := g.host.relevance(g.seat.Player, m.Owner, t.Store, m.ID)
	if visible := priority > 0; !visible { // NaN hides too
		return 0, form
	}
	return float32(min(max(priority, leastPriority), greatestPriority)), form
}

// meet links the client to a row that has come within the radius, unless the game hides it.
func (b *builder) meet(g *guest, t *feedTable, slot ledger.Slot) error {
	weight, form := g.judge(t, slot)
	if weight == 0 {
		return nil
	}
	index, err := t.open(slot, form)
	if index >= maxRows {
		return fmt.Errorf("%s: a player can be sent at most %d rows of a table; hide some with a Radius or Relevance", t.Store.Name, maxRows)
	}
	t.draft.cover(len(t.links), t.Shape.Width)
	// What a Radius would have hidden before the player joined is no secret.
	if g.host.Live.Relevance != nil || t.inner > 0 && g.sent != 0 {
		t.links[index].seen = b.tick
	}
	b.offer(g, t, index, t.Book(form).Now(slot), weight)
	return err
}

// review decides afresh what a linked row is to the client.
func (b *builder) review(g *guest, t *feedTable, index int, near nearness) (err error) {
	l, slot := &t.links[index], t.slots[index]
	var weight float32
	var form state.Form
	if near == inside || near == margin && l.presence == present {
		weight, form = g.judge(t, slot)
	}
	if weight == 0 {
		b.withdraw(t, index)
		return nil
	}
	if l.presence != present {
		l.seen = b.tick
	}
	if l.presence != present || l.form != form {
		err = t.change(index, form, present)
	}
	b.offer(g, t, index, t.Book(form).Now(slot), weight)
	return err
}

// withdraw takes a row from the client. Its link stays until the client has
// heard, and no rewind can reach it.
func (b *builder) withdraw(t *feedTable, index int) {
	l := &t.links[index]
	switch {
	case !l.known:
		t.close(index)
	case l.presence == present:
		// Once hidden, a row stays so: a player does not learn what becomes of it.
		how := hidden
		if t.Gone(t.slots[index]) {
			how = removed
		}
		_ = t.change(index, l.form, how) // only showing a row packs it
		t.draft.wanted.add(index)
	case l.acked[0] == 0:
		t.draft.wanted.add(index)
	case l.since+t.horizon <= b.tick:
		t.close(index)
	}
}

// offer puts a visible row forward, if the client may lack its value. Once any
// sample with that value has arrived, a row at rest costs nothing.
func (b *builder) offer(g *guest, t *feedTable, index int, e ledger.Entry, weight float32) {
	l, changed := &t.links[index], e.Changed()
	if book := t.Book(l.form); l.seen != 0 && book.Paced() && !book.Current(t.slots[index], l.seen) {
		return
	}
	l.seen = 0
	b.visible++
	if changed <= l.acked[0] && !b.whole {
		return
	}
	// Repeating a paced row until it is acknowledged would undo the saving. It
	// goes again when it is known to be lost, and once more on a link that loses many.
	if t.Book(l.form).Paced() && !b.insistent && !b.whole {
		if changed > l.sent {
			l.sends = 0
		} else if l.sent > g.answered && (l.sends > 1 || !g.Conn.Lossy()) {
			return
		}
	}
	t.draft.wanted.add(index)
	t.draft.weights[index] = weight
}
