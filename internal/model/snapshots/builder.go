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
	memo *memo
	// insistent has every row sent until it is acknowledged, even in a paced book.
	insistent bool
	whole     bool // no baseline is to be used

	// wanted has, by table, the indexes of the rows that the client needs, in order.
	wanted  [][]uint32
	waits   []int // by table: how many of them wait
	visible int
	ranking ranking

	hits  []spatial.Hit
	slots []ledger.Slot
	// The last slope, by the ticks of its baselines.
	slope   codec.Slope
	sloping [2]uint64
}

// The bounds on a row's priority, which keep any row's wait within reach of another's.
const leastPriority, greatestPriority = 1e-3, 1e3

// gather finds what the client needs.
func (b *builder) gather(g *guest, last bool) error {
	b.tick, b.insistent, b.whole = g.host.world.Tick, last, g.off&sametick.SendDeltas != 0
	b.visible, b.sloping = 0, [2]uint64{}
	if b.wanted == nil {
		b.wanted, b.waits = make([][]uint32, len(g.tables)), make([]int, len(g.tables))
	}
	for i := range g.tables {
		b.wanted[i], b.waits[i] = b.wanted[i][:0], 0
		if err := b.gatherTable(g, &g.tables[i], &b.wanted[i]); err != nil {
			return err
		}
	}
	b.visible-- // the global fields are no row
	return nil
}

func (b *builder) gatherTable(g *guest, t *feedTable, wanted *[]uint32) error {
	slots, marks := b.survey(g, t.hostTable), t.marks
	// A row that is not the player's own needs no judging, unless the game has a say.
	plain, book := g.host.world.Relevance == nil, t.Book(state.Coarse)
	linked := 0
	for i := range t.links {
		l := &t.links[i]
		if !l.used {
			continue
		}
		near := marks[l.slot]
		marks[l.slot] = outside
		if near != outside {
			linked++
		}
		if plain && near != outside && l.form == state.Coarse && l.presence == present {
			if e := book.Now(l.slot); e.Heading().Owner != g.seat.Player {
				b.offer(g, l, book, e, float32(near))
				continue
			}
		}
		if err := b.review(g, t, uint32(i), near); err != nil {
			return err
		}
	}
	for i := 0; i < len(slots) && linked < len(slots); i++ {
		near := marks[slots[i]]
		if near == outside {
			continue
		}
		marks[slots[i]] = outside
		linked++
		if err := b.meet(g, t, slots[i], near); err != nil {
			return err
		}
	}
	list := *wanted
	for i := range t.links {
		if t.links[i].turn == chosen {
			list = append(list, uint32(i))
		}
	}
	*wanted = list
	return nil
}

// judge gives a row's priority, weighed by its nearness, and its form.
func (g *guest) judge(t *feedTable, slot ledger.Slot, near nearness) (float32, state.Form) {
	if t.globals {
		return 1, state.Exact
	}
	m := t.Meta(slot)
	priority, form := g.host.relevance(g.seat.Player, m.Owner, m.ID)
	if visible := priority > 0; !visible { // NaN hides too
		return 0, form
	}
	return float32(min(max(priority, leastPriority), greatestPriority)) * float32(near), form
}

// meet links the client to a row, if it has come into view.
func (b *builder) meet(g *guest, t *feedTable, slot ledger.Slot, near nearness) error {
	if near == margin {
		return nil
	}
	priority, form := g.judge(t, slot, near)
	if priority == 0 {
		return nil
	}
	index, err := t.open(slot, form)
	if index >= maxRows {
		return fmt.Errorf("%s: a player can be sent at most %d rows of a table; hide some with a Radius or Relevance", t.Store.Name, maxRows)
	}
	book := t.Book(form)
	b.offer(g, &t.links[index], book, book.Now(slot), priority)
	return err
}

// review decides afresh what a linked row is to the client.
func (b *builder) review(g *guest, t *feedTable, index uint32, near nearness) (err error) {
	l := &t.links[index]
	var priority float32
	var form state.Form
	if near > margin || near == margin && l.presence == present {
		priority, form = g.judge(t, l.slot, near)
	}
	if priority == 0 {
		b.withdraw(t, index)
		return nil
	}
	if l.presence != present || l.form != form {
		err = t.change(l, form, present)
	}
	book := t.Book(form)
	b.offer(g, l, book, book.Now(l.slot), priority)
	return err
}

// withdraw takes a row from the client. Its link stays until the client has
// heard, and no rewind can reach it.
func (b *builder) withdraw(t *feedTable, index uint32) {
	l := &t.links[index]
	switch {
	case !l.known:
		t.close(index)
	case l.presence == present:
		// Once hidden, a row stays so: a player does not learn what becomes of it.
		how := hidden
		if t.Gone(l.slot) {
			how = removed
		}
		_ = t.change(l, l.form, how) // only showing a row packs it
		l.turn = chosen
	case l.acked[0] == 0:
		l.turn = chosen
	case l.since+t.horizon <= b.tick:
		t.close(index)
	}
}

// offer puts a visible row forward, if the client may lack its value. Once any
// sample with that value has arrived, a row at rest costs nothing.
func (b *builder) offer(g *guest, l *link, book *ledger.Book, e ledger.Entry, priority float32) {
	b.visible++
	changed := e.Changed()
	if changed <= l.acked[0] && !b.whole {
		return
	}
	// Repeating a paced row until it is acknowledged would undo the saving. It
	// goes again when it is known to be lost, and once more on a link that loses many.
	if book.Paced() && !b.insistent && !b.whole {
		if changed > l.sent {
			l.sends = 0
		} else if l.sent > g.answered && (l.sends > 1 || !g.conn.Lossy()) {
			return
		}
	}
	l.turn, l.priority = chosen, l.priority+priority
}

// encode writes the chosen rows, and lists them in the snapshot's memo.
func (b *builder) encode(g *guest, baseline, m *memo) {
	m.rows, m.words, m.blobs, b.memo = m.rows[:0], m.words[:0], m.blobs[:0], m
	rest := baseline.rows
	for i := range g.tables {
		var listed []uint32
		listed, rest = cutTable(rest)
		start := len(m.rows)
		m.rows = b.encodeTable(&g.tables[i], b.wanted[i], b.waits[i], listed, append(m.rows, 0))
		m.rows[start] = uint32(len(m.rows) - start - 1)
	}
}

// encodeTable writes first the rows that the baseline snapshot had, which need
// no index, if most of them are wanted again.
func (b *builder) encodeTable(t *feedTable, wanted []uint32, waits int, listed, rows []uint32) []uint32 {
	again := 0
	for _, index := range listed {
		if index < absentRow && t.links[index].turn == chosen {
			again++
		}
	}
	if 3*again <= len(listed) {
		again, listed = 0, nil
	}
	others := len(wanted) - waits - again
	b.Summary(t.Shape, codec.Summary{Complete: waits == 0, Listed: again > 0, Others: others})
	b.Listed = true
	for _, index := range listed {
		switch {
		case index >= absentRow:
		case t.links[index].turn == chosen:
			rows = append(rows, b.encodeRow(t, index))
		default:
			b.Mode(t.Shape, codec.Skip)
		}
	}
	b.Listed = false
	for next := uint32(0); others > 0; wanted = wanted[1:] {
		if index := wanted[0]; t.links[index].turn == chosen {
			b.Gap(t.Shape, index-next)
			rows, next, others = append(rows, b.encodeRow(t, index)), index+1, others-1
		}
	}
	return rows
}

// encodeRow returns the row's index as a memo has it.
func (b *builder) encodeRow(t *feedTable, index uint32) uint32 {
	l, s := &t.links[index], t.Shape
	l.turn = written
	switch l.presence {
	case hidden:
		b.Mode(s, codec.Hidden)
		return index | absentRow
	case removed:
		b.Mode(s, codec.Removed)
		return index | absentRow
	}
	book, start, m := t.Book(l.form), b.Len(), b.memo
	e := book.Now(l.slot)
	words, base := e.Words(s), t.baseWords(index, l.newest, 0)
	m.words = append(m.words, e[0])
	for _, v := range words {
		m.words = append(m.words, v)
	}
	var blobs []string
	if s.Blobs > 0 {
		blobs = book.Blobs(l.slot, b.tick)
		m.blobs = append(m.blobs, blobs...)
	}
	switch {
	case l.acked[0] == 0 || b.whole:
		b.Whole(s, b.tick, t.ID(l.slot), e.Heading(), state.Sample{Record: state.Record{Words: words, Blobs: blobs}, Form: l.form})
		blobs = nil
	case e[0] != l.heading:
		b.Restate(s, l.form.Exact(), e.Heading(), words, base)
	default:
		back, older := uint8(1), []int64(nil)
		if l.acked[0]-l.acked[1] < codec.Spacing {
			back = 2
		}
		if tick := l.acked[back]; tick != 0 {
			if older = t.baseWords(index, l.newest, back); l.acked[0] != b.sloping[0] || tick != b.sloping[1] {
				b.slope, b.sloping = codec.NewSlope(b.tick, l.acked[0], tick), [2]uint64{l.acked[0], tick}
			}
		}
		b.Change(s, l.form.Exact(), words, base, older, b.slope)
	}
	if blobs != nil {
		b.Blobs(s, blobs, t.baseBlobs(index))
	}
	l.cost = uint32(b.Len() - start)
	return index
}

// commit notes that the encoded snapshot is sent. It returns a bit for each
// table of which no row waits.
func (b *builder) commit(g *guest, m *memo) (complete uint64) {
	rest := m.rows
	for i := range g.tables {
		t := &g.tables[i]
		var rows []uint32
		rows, rest = cutTable(rest)
		if t.log != nil {
			t.record(b.tick)
		}
		for _, index := range rows {
			l := &t.links[index&^absentRow]
			if l.since == 0 {
				l.since, l.known = b.tick, true
			}
			l.sent, l.sends, l.priority, l.turn = b.tick, min(l.sends, 2)+1, 0, resting
		}
		if !t.globals {
			g.host.stats.RowsSent += int64(len(rows))
		}
		if b.waits[i] == 0 {
			complete |= 1 << i
			continue
		}
		for _, index := range b.wanted[i] {
			t.links[index].turn = resting
		}
		b.visible -= b.waits[i]
		g.host.stats.RowsPostponed += int64(b.waits[i])
	}
	return complete
}
