package snapshots

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/ledger"
	"github.com/sametick/sametick/internal/state"
)

// baselines is how many samples of each row a host keeps for each client.
const baselines = 3

// link is one row as a host knows one client to have it. Its place in its table
// is the row's name on the wire.
type link struct {
	// acked is the ticks of the last samples known to have arrived, the newest
	// first, and zero for those that there are not. The client has the same.
	acked   [baselines]uint64
	heading int64 // of the newest, as an Entry has it
	// since and sent are the first and the last tick at which the row was sent in
	// its present form and presence, or zero. Samples from before are no baselines.
	since, sent uint64

	slot     ledger.Slot
	priority float32 // gathered while it waits
	cost     uint32  // in bits, when it was last encoded

	form     state.Form
	presence presence
	turn     turn
	newest   uint8 // which of its baselines' words are the newest one's
	sends    uint8 // of its present value, if its book is paced
	used     bool
	known    bool // it has been sent, in some form
	// wasExact says that the client may still be predicting the row.
	wasExact bool
}

// turn is a link's part in the snapshot being built.
type turn uint8

const (
	resting turn = iota
	waiting
	chosen
	written
)

// restart forgets the baselines, as the row changes form or presence.
func (l *link) restart(form state.Form, p presence) {
	l.wasExact = l.known && (l.form.Exact() || l.wasExact && l.acked[0] == 0)
	l.form, l.presence, l.acked, l.since, l.sent = form, p, [baselines]uint64{}, 0, 0
}

// required reports that the row cannot wait. Prediction needs its rows from one
// tick, until the client knows that they are no longer its.
func (l *link) required() bool {
	return l.presence != present || l.form.Exact() || l.wasExact && l.acked[0] == 0
}

// feedTable is one client's links to one table.
type feedTable struct {
	*hostTable
	links []link
	free  []uint32
	// By index: a ring of each link's baselines, and the blobs of its newest. Each
	// client has its own, since reading them in order beats finding them in a shared history.
	words []int64
	blobs []string
	log   []logEntry // by tick, in a ring, if the table rewinds

	byID   []uint32 // the indexes in use, if sorted is set
	sorted bool
}

// open links the client to a row.
func (t *feedTable) open(slot ledger.Slot, form state.Form) (index uint32, err error) {
	if n := len(t.free); n > 0 {
		index, t.free = t.free[n-1], t.free[:n-1]
	} else {
		index, t.links = uint32(len(t.links)), append(t.links, link{})
		t.words, t.blobs = append(t.words, make([]int64, baselines*t.Shape.Width)...), append(t.blobs, make([]string, t.Shape.Blobs)...)
	}
	t.links[index], t.sorted = link{slot: slot, form: form, used: true}, false
	t.Hold(slot)
	return index, t.Book(form).Watch(slot)
}

func (t *feedTable) close(index uint32) {
	l := &t.links[index]
	if l.presence == present {
		t.Book(l.form).Unwatch(l.slot)
	}
	t.Release(l.slot)
	clear(t.baseBlobs(index))
	*l, t.free, t.sorted = link{}, append(t.free, index), false
}

func (t *feedTable) closeAll() {
	for i := range t.links {
		if t.links[i].used {
			t.close(uint32(i))
		}
	}
}

// change gives a link another form or presence.
func (t *feedTable) change(l *link, form state.Form, p presence) error {
	if l.presence == present {
		t.Book(l.form).Unwatch(l.slot)
	}
	if l.restart(form, p); p == present {
		return t.Book(form).Watch(l.slot)
	}
	return nil
}

// inOrder lists the links in use by their rows' ids.
func (t *feedTable) inOrder() []uint32 {
	if !t.sorted {
		t.byID, t.sorted = t.byID[:0], true
		for i := range t.links {
			if t.links[i].used {
				t.byID = append(t.byID, uint32(i))
			}
		}
		slices.SortFunc(t.byID, func(a, b uint32) int { return cmp.Compare(t.ID(t.links[a].slot), t.ID(t.links[b].slot)) })
	}
	return t.byID
}

// search returns a row's place in inOrder.
func (t *feedTable) search(id state.ID) (int, bool) {
	return slices.BinarySearchFunc(t.inOrder(), id, func(i uint32, id state.ID) int { return cmp.Compare(t.ID(t.links[i].slot), id) })
}

// find returns the link to a row that the client has been sent, or nil.
func (t *feedTable) find(id state.ID) *link {
	if i, ok := t.search(id); ok && t.links[t.byID[i]].known {
		return &t.links[t.byID[i]]
	}
	return nil
}

// baseWords returns those of a link's baseline, counting back from the newest.
func (t *feedTable) baseWords(index uint32, newest, back uint8) []int64 {
	place := newest + baselines - back
	if place >= baselines {
		place -= baselines
	}
	width := t.Shape.Width
	return t.words[(int(index)*baselines+int(place))*width:][:width]
}

func (t *feedTable) baseBlobs(index uint32) []string {
	return t.blobs[int(index)*t.Shape.Blobs:][:t.Shape.Blobs]
}

// learn acts on the fate of a snapshot, whose memo starts with this table's
// rows. It takes them off the memo.
func (t *feedTable) learn(m *memo) {
	var rows []uint32
	rows, m.rows = cutTable(m.rows)
	width, nBlobs, words, blobs := t.Shape.Width, t.Shape.Blobs, m.words, m.blobs
	for _, index := range rows {
		l := &t.links[index&^absentRow]
		switch {
		case l.since-1 >= m.tick: // zero too
		case m.fate == unknowable:
			// The client may have this sample, so the two could not agree which is its newest.
			l.acked = [baselines]uint64{}
		case index >= absentRow:
			l.acked[0] = m.tick
		default:
			l.acked[2], l.acked[1], l.acked[0], l.heading = l.acked[1], l.acked[0], m.tick, words[0]
			if l.newest++; l.newest == baselines {
				l.newest = 0
			}
			for i, dst := 0, t.baseWords(index, l.newest, 0); i < len(dst); i++ {
				dst[i] = words[1+i] // too few for copy to pay
			}
			if nBlobs > 0 {
				copy(t.baseBlobs(index), blobs)
			}
		}
		if index < absentRow {
			words, blobs = words[1+width:], blobs[nBlobs:]
		}
	}
	m.words, m.blobs = words, blobs
}
