package snapshots

import (
	"math"
	"slices"

	"github.com/sametick/sametick/internal/state"
)

// Delivered implements conn.Handler.
func (g *guest) Delivered(tick uint64) {
	i := slices.IndexFunc(g.memos.list, func(m *memo) bool { return m.tick == tick })
	if !g.Playing() || i < 0 {
		return
	}
	if blind := g.Conn.Blind(); blind != g.blind {
		g.blind = blind
		for j := i - 1; j >= 0 && g.memos.list[j].fate == unanswered; j-- {
			g.memos.list[j].fate = unknowable
		}
	}
	// Ticks pass while a large snapshot is on its way, but none is sent, so its entry is still there.
	if g.memos.list[i].fate = arrived; g.history.entries != nil && g.history.entry(tick).tick == tick {
		g.history.entry(tick).received = true
	}
}

// settle acts on the fates of snapshots, and leaves the memos with that of the
// newest to arrive first. This waits until the links are about to be read anyway.
func (g *guest) settle() {
	newest := 0
	for i, m := range g.memos.list {
		if m.fate == arrived {
			newest = i
		}
	}
	for _, m := range g.memos.list[:min(newest+1, len(g.memos.list))] {
		g.learn(m)
	}
	g.memos.drop(newest)
	// A client keeps only so many samples.
	if len(g.memos.list) >= g.host.timing.inFlight() {
		if m := g.memos.list[0]; m.fate != applied {
			m.fate = unknowable
			g.learn(m)
		}
		g.memos.drop(1)
	}
}

func (f *feed) learn(m *memo) {
	if m.fate != arrived && m.fate != unknowable {
		return
	}
	rest := *m
	for i := range f.tables {
		f.tables[i].learn(f, &rest)
	}
	if f.answered = m.tick; m.fate == arrived {
		f.acked.push(m.tick)
		if m.fate = applied; m.tick == f.lesson {
			f.model ^= 1
		}
	}
}

// learn acts on the fate of a snapshot, whose memo starts with this table's
// rows. It takes them off the memo.
func (t *feedTable) learn(f *feed, m *memo) {
	var shown, absent set
	shown, absent, m.rows = cutTable(m.rows)
	after := f.acked
	after.push(m.tick)
	for w := range shown {
		if m.fate == unknowable {
			t.unsteady(f, w, math.MaxUint64)
		}
		for word := (shown[w] | absent[w]) &^ t.steady[w]; word != 0; word &= word - 1 {
			index := lowest(w, word)
			l := &t.links[index]
			current := l.since != 0 && l.since <= m.tick
			if t.pins && shown.has(index) {
				words, blobs := t.pinned(index)
				if current {
					copy(words, m.words)
					copy(blobs, m.blobs)
				}
				m.words, m.blobs = m.words[len(words):], m.blobs[len(blobs):]
			}
			switch {
			case !current:
			case m.fate == unknowable:
				// The client may have this sample, so the two could not agree which is its newest.
				l.acked = acks{}
			default:
				if l.acked.push(m.tick); l.acked == after && t.steadies(l, m.tick, f.sent) {
					t.steady.add(index)
				}
			}
		}
	}
}

// steadies reports whether a link can be steady, given that its acks are the feed's.
func (t *feedTable) steadies(l *link, acked, sent uint64) bool {
	return l.unbroken <= acked && l.sent == sent && l.form == state.Coarse && l.presence == present && !t.pins && !t.Shape.Stamped()
}
