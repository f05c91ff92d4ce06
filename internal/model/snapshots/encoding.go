package snapshots

import (
	"math/bits"
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/state"
)

// encode writes the wanted rows.
func (b *builder) encode(g *guest, baseline *memo) {
	rest := baseline.rows
	for i := range g.tables {
		var listed set
		listed, _, rest = cutTable(rest)
		b.encodeTable(g, &g.tables[i], listed)
	}
}

// encodeTable takes the rows that the baseline snapshot showed. Those that are
// lines again need neither an index nor a mode.
func (b *builder) encodeTable(g *guest, t *feedTable, listed set) {
	d, s := &t.draft, t.Shape
	again, unwanted := 0, 0
	d.listed = d.listed[:0]
	for w, wanted := range d.wanted {
		for word := wanted &^ d.tried[w]; word != 0; word &= word - 1 {
			b.predict(t, lowest(w, word))
		}
		d.tried[w] |= wanted
		d.listed = append(d.listed, listed.word(w)&wanted&d.lines[w])
		again, unwanted = again+bits.OnesCount64(d.listed[w]), unwanted+bits.OnesCount64(listed.word(w)&^wanted)
	}
	// Exact rows have odds of their own, and so are exceptions.
	for w := range d.listed {
		for word := d.listed[w] &^ t.steady[w]; word != 0; word &= word - 1 {
			if index := lowest(w, word); t.links[index].form.Exact() {
				d.listed.remove(index)
				again--
			}
		}
	}
	if again <= unwanted {
		clear(d.listed)
		listed = nil
	}
	exceptions := func(w int) uint64 { return (d.wanted[w] | listed.word(w)) &^ d.listed[w] }
	summary := codec.Summary{Complete: d.waits == 0, Listed: listed != nil}
	for w := range d.wanted {
		summary.Exceptions = summary.Exceptions || exceptions(w) != 0
	}
	b.Summary(s, summary)
	last := -1
	for w := range d.wanted {
		for word := exceptions(w); word != 0; word &= word - 1 {
			index, start := lowest(w, word), b.Len()
			b.Exception(s, index-last, listed.has(index))
			b.encodeException(g, t, index)
			last, d.costs[index] = index, uint32(max(b.Len()-start, 1))
		}
	}
	if summary.Exceptions {
		b.Exception(s, 0, false)
	}
	if summary.Listed {
		b.encodeLines(t, again)
	}
}

// predict tries the line through two baselines on a row that is not steady.
func (b *builder) predict(t *feedTable, index int) {
	l, s, slot := &t.links[index], t.Shape, t.slots[index]
	book, older := t.Book(l.form), l.acked.older()
	if l.presence != present || b.whole || older == 0 || older < book.Oldest() {
		return
	}
	now, base, slope := book.Now(slot), t.baseline(book, index), codec.NewSlope(b.tick, l.acked[0], older)
	if now.Follows(base) && s.Predict(t.draft.errors[index*s.Width:], now[1:], base[1:], book.At(slot, older)[1:], slope) {
		t.draft.lines.add(index)
	}
}

// encodeLines writes the listed rows, of which there are so many.
func (b *builder) encodeLines(t *feedTable, count int) {
	d, width, start := &t.draft, t.Shape.Width, b.Len()
	b.lines = slices.Grow(b.lines[:0], count*width)[:count*width]
	lines := b.lines
	for w, word := range d.listed {
		for word != 0 { // a run of neighbours at a time
			first := bits.TrailingZeros64(word)
			n := bits.TrailingZeros64(^(word >> first))
			lines = lines[copy(lines, d.errors[(w<<6+first)*width:][:n*width]):]
			word &= word + 1<<first
		}
	}
	b.Lines(t.Shape, b.lines)
	d.lineCost = (b.Len()-start)/count + 1
	for w := 0; t.Shape.Blobs > 0 && w < len(d.listed); w++ {
		for word := d.listed[w]; word != 0; word &= word - 1 {
			index, start := lowest(w, word), b.Len()
			b.encodeBlobs(t, index)
			d.costs[index] = uint32(d.lineCost + b.Len() - start)
		}
	}
}

func (b *builder) encodeException(g *guest, t *feedTable, index int) {
	d, s, l, slot := &t.draft, t.Shape, &t.links[index], t.slots[index]
	switch {
	case !d.wanted.has(index):
		b.Mode(s, codec.Skip)
		return
	case l.presence == hidden:
		b.Mode(s, codec.Hidden)
		return
	case l.presence == removed:
		b.Mode(s, codec.Removed)
		return
	case t.steady.has(index):
		l.acked = g.acked
	}
	book, exact := t.Book(l.form), l.form.Exact()
	switch now, base := book.Now(slot), t.baseline(book, index); {
	case d.lines.has(index):
		b.Line(s, exact, d.errors[index*s.Width:][:s.Width])
	case base == nil || b.whole:
		row := state.Record{Words: now.Words(s), Blobs: book.Blobs(slot, b.tick)}
		b.Whole(s, b.tick, t.ID(slot), now.Heading(), state.Sample{Record: row, Form: l.form})
		return
	case now.Follows(base):
		b.Hold(s, exact, now.Words(s), base.Words(s))
	default:
		b.Restate(s, exact, now.Heading(), now.Words(s), base.Words(s))
	}
	if s.Blobs > 0 {
		b.encodeBlobs(t, index)
	}
}

func (b *builder) encodeBlobs(t *feedTable, index int) {
	_, base := t.pinned(index)
	b.Blobs(t.Shape, t.Book(t.links[index].form).Blobs(t.slots[index], b.tick), base)
}

// commit notes that the encoded snapshot is sent, and fills its memo. It returns
// a bit for each table of which no row waits.
func (b *builder) commit(g *guest, m *memo) (complete uint64) {
	stats := &g.host.Counts
	for i := range g.tables {
		t := &g.tables[i]
		d := &t.draft
		if t.log != nil {
			t.record(b.tick)
		}
		if !t.globals {
			stats.RowsSent += int64(d.wanted.count())
		}
		absent := d.tried // which has served
		for w, wanted := range d.wanted {
			t.unsteady(&g.feed, w, ^wanted)
			absent[w] = 0
			for word := wanted &^ t.steady[w]; word != 0; word &= word - 1 {
				if !b.commitRow(g, t, lowest(w, word), m) {
					absent[w] |= word & -word
				}
			}
			d.wanted[w] &^= absent[w]
		}
		if m.addTable(d.wanted, absent); d.waits == 0 {
			complete |= 1 << i
		}
		b.visible -= d.waits
		stats.RowsPostponed += int64(d.waits)
	}
	return complete
}

// commitRow reports whether the row was shown.
func (b *builder) commitRow(g *guest, t *feedTable, index int, m *memo) bool {
	l := &t.links[index]
	if l.since == 0 || l.sent != g.sent {
		l.unbroken = b.tick
	}
	if l.since == 0 {
		l.since, l.known = b.tick, true
	}
	if l.sent, l.sends, l.priority = b.tick, min(l.sends, 2)+1, 0; t.pins && l.presence == present {
		book := t.Book(l.form)
		m.words = append(m.words, book.Now(t.slots[index])[:1+t.Shape.Width]...)
		m.blobs = append(m.blobs, book.Blobs(t.slots[index], b.tick)...)
	}
	return l.presence == present
}
