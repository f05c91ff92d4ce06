package snapshots

import (
	"math"
	"math/bits"
	"slices"

	"github.com/sametick/sametick/internal/ledger"
	"github.com/sametick/sametick/internal/state"
)

// gatherSteady predicts the steady rows, which all have the same baselines. Those
// that need more than that stop being steady.
func (b *builder) gatherSteady(g *guest, t *feedTable) {
	if !slices.ContainsFunc(t.steady, func(word uint64) bool { return word != 0 }) {
		return
	}
	book, acked, older := t.Book(state.Coarse), g.acked[0], g.acked.older()
	if b.whole || older < book.Oldest() {
		for w := range t.steady {
			t.unsteady(&g.feed, w, math.MaxUint64)
		}
		return
	}
	d, judged := &t.draft, g.host.Live.Relevance != nil
	for w := 0; judged && w < len(t.steady); w++ {
		t.unsteady(&g.feed, w, b.judgeSteady(g, t, w))
	}
	book.Trend(&b.trend, acked, older)
	for w, steady := range t.steady {
		slots := t.slots[w<<6:]
		seen := takeMarks(steady, slots, t.marks, &b.taken)
		wanted, lines := b.trend.Predict(seen, slots, d.errors[w<<6*t.Shape.Width:])
		d.wanted[w], d.tried[w], d.lines[w] = wanted, wanted, lines
		t.unsteady(&g.feed, w, ^wanted)
		b.visible += bits.OnesCount64(wanted)
		for rest := seen &^ wanted; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(rest)
			t.marks[slots[i]] = b.taken[i]
		}
	}
}

// takeMarks moves to taken the marks of one word of a set of links, and returns
// the links that had one.
func takeMarks(word uint64, slots []ledger.Slot, marks []nearness, taken *[64]nearness) (seen uint64) {
	for seen = word; word != 0; word &= word - 1 {
		i := bits.TrailingZeros64(word) & 63
		mark := &marks[slots[i]]
		if *mark == outside {
			seen &^= word & -word
		}
		taken[i], *mark = *mark, outside
	}
	return seen
}

// judgeSteady weighs one word of the steady rows, and returns those that the game
// wants hidden or predicted.
func (b *builder) judgeSteady(g *guest, t *feedTable, w int) (changed uint64) {
	for word := t.steady[w]; word != 0; word &= word - 1 {
		index := lowest(w, word)
		if t.marks[t.slots[index]] != outside {
			weight, form := g.judge(t, t.slots[index])
			if t.draft.weights[index] = weight; weight == 0 || form != state.Coarse {
				changed |= word & -word
			}
		}
	}
	return changed
}
