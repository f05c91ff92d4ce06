package snapshots

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/codec"
	"github.com/sametick/sametick/internal/ledger"
	"github.com/sametick/sametick/internal/state"
)

// acks are the ticks of the last samples known to have arrived, the newest first,
// and zero for those that there are not.
type acks [3]uint64

func (a *acks) push(tick uint64) { a[2], a[1], a[0] = a[1], a[0], tick }

// older is the tick of the second baseline, or zero. The client picks the same.
func (a *acks) older() uint64 {
	if a[0]-a[1] < codec.Spacing {
		return a[2]
	}
	return a[1]
}

// link is one row as a host knows one client to have it. Its index in its table
// is the row's name on the wire. The values are in the ledger.
type link struct {
	acked acks
	// since and sent are the first and the last tick at which the row was sent in
	// its present form and presence, or zero. Samples from before are no baselines.
	since, sent uint64
	// unbroken is the tick since which it has been in every snapshot up to sent.
	unbroken uint64
	// seen is the tick at which the row came into view, until the ledger has a
	// value from no earlier. Zero if any value may be sent.
	seen uint64

	priority float32 // gathered while it has waited
	form     state.Form
	presence presence
	sends    uint8 // of its present value, if its book is paced
	known    bool  // it has been sent, in some form
	// wasExact says that the client may still be predicting the row.
	wasExact bool
}

// restart forgets the baselines, as the row changes form or presence.
func (l *link) restart(form state.Form, p presence) {
	l.wasExact = l.known && (l.form.Exact() || l.wasExact && l.acked[0] == 0)
	l.form, l.presence, l.acked, l.since, l.sent = form, p, acks{}, 0, 0
}

// required reports that the row cannot wait. Prediction needs its rows from one
// tick, until the client knows that they are no longer its.
func (l *link) required() bool {
	return l.presence != present || l.form.Exact() || l.wasExact && l.acked[0] == 0
}

// feedTable is one client's links to one table.
type feedTable struct {
	*hostTable
	used set
	// steady has the coarse rows that were in every snapshot since the oldest of
	// the feed's acks. Those acks and the feed's last tick stand in for the
	// link's own, so a row that keeps moving costs no memory but its slot.
	steady set
	slots  []ledger.Slot // by index
	links  []link        // likewise
	free   []int

	// By index, if the table pins them: each row's newest baseline.
	pinnedWords []int64
	pinnedBlobs []string
	log         []logEntry // by tick, in a ring, if the table rewinds

	byID   []int // the indexes in use, if sorted is set
	sorted bool
}

// open links the client to a row.
func (t *feedTable) open(slot ledger.Slot, form state.Form) (index int, err error) {
	if n := len(t.free); n > 0 {
		index, t.free = t.free[n-1], t.free[:n-1]
	} else {
		index, t.links, t.slots = len(t.links), append(t.links, link{}), append(t.slots, 0)
		if t.used, t.steady = t.used.cover(index+1), t.steady.cover(index+1); t.pins {
			t.pinnedWords = append(t.pinnedWords, make([]int64, 1+t.Shape.Width)...)
			t.pinnedBlobs = append(t.pinnedBlobs, make([]string, t.Shape.Blobs)...)
		}
	}
	t.links[index], t.slots[index], t.sorted = link{form: form}, slot, false
	t.used.add(index)
	t.Hold(slot)
	return index, t.Book(form).Watch(slot)
}

func (t *feedTable) close(index int) {
	l := &t.links[index]
	if l.presence == present {
		t.Book(l.form).Unwatch(t.slots[index])
	}
	if t.Release(t.slots[index]); t.pins {
		_, blobs := t.pinned(index)
		clear(blobs)
	}
	t.used.remove(index)
	*l, t.free, t.sorted = link{}, append(t.free, index), false
}

func (t *feedTable) closeAll() {
	for index := range t.used.all() {
		t.close(index)
	}
}

// change gives a link that is not steady another form or presence.
func (t *feedTable) change(index int, form state.Form, p presence) error {
	l := &t.links[index]
	if l.presence == present {
		t.Book(l.form).Unwatch(t.slots[index])
	}
	if l.restart(form, p); p == present {
		return t.Book(form).Watch(t.slots[index])
	}
	return nil
}

// unsteady takes links out of the steady set, and gives them the feed's ticks as
// their own. word has a bit for each of them among the 64 of the set's word w.
func (t *feedTable) unsteady(f *feed, w int, word uint64) {
	word &= t.steady[w]
	for t.steady[w] &^= word; word != 0; word &= word - 1 {
		l := &t.links[lowest(w, word)]
		l.acked, l.sent = f.acked, f.sent
	}
}

// pinned returns a link's newest baseline, as the start of an Entry.
func (t *feedTable) pinned(index int) (ledger.Entry, []string) {
	words, blobs := 1+t.Shape.Width, t.Shape.Blobs
	return t.pinnedWords[index*words:][:words], t.pinnedBlobs[index*blobs:][:blobs]
}

// baseline returns the newest sample that a link's client is known to have, or nil.
func (t *feedTable) baseline(book *ledger.Book, index int) ledger.Entry {
	switch tick := t.links[index].acked[0]; {
	case tick == 0:
		return nil
	case t.pins:
		e, _ := t.pinned(index)
		return e
	default:
		return book.At(t.slots[index], tick)
	}
}

// inOrder lists the links in use by their rows' ids.
func (t *feedTable) inOrder() []int {
	if !t.sorted {
		t.byID, t.sorted = t.byID[:0], true
		for index := range t.used.all() {
			t.byID = append(t.byID, index)
		}
		slices.SortFunc(t.byID, func(a, b int) int { return cmp.Compare(t.ID(t.slots[a]), t.ID(t.slots[b])) })
	}
	return t.byID
}

// search returns a row's place in inOrder.
func (t *feedTable) search(id state.ID) (int, bool) {
	return slices.BinarySearchFunc(t.inOrder(), id, func(index int, id state.ID) int { return cmp.Compare(t.ID(t.slots[index]), id) })
}

// find returns the link to a row that the client has been sent, or nil.
func (t *feedTable) find(id state.ID) *link {
	if i, ok := t.search(id); ok && t.links[t.byID[i]].known {
		return &t.links[t.byID[i]]
	}
	return nil
}
