package snapshots

import (
	"math"
	"slices"
)

const (
	// minOptionalBits is left for other rows when the required ones fill the budget.
	minOptionalBits = 64 * 8
	// maxPasses bounds how often a snapshot is encoded to make it fit.
	maxPasses = 4
	indexBits = 20
)

// ranking is the rows that could wait, each as its priority, turned so that
// the highest sorts first, above its table and its index.
type ranking []uint64

func (g *guest) ranked(key uint64) (t *feedTable, index int) {
	return &g.tables[uint32(key)>>indexBits], int(key & (1<<indexBits - 1))
}

// cost is what a row took when the snapshot was last encoded.
func (g *guest) cost(key uint64) int {
	t, index := g.ranked(key)
	if t.draft.listed.has(index) && t.Shape.Blobs == 0 {
		return t.draft.lineCost
	}
	return int(t.draft.costs[index])
}

// postpone takes a row out of the snapshot.
func (g *guest) postpone(key uint64) {
	t, index := g.ranked(key)
	t.links[index].priority += g.weight(t, index)
	t.draft.wanted.remove(index)
	t.draft.waits++
}

// wanted is how many rows the snapshot has, and how many wait.
func (g *guest) wanted() (rows, waits int) {
	for i := range g.tables {
		d := &g.tables[i].draft
		rows, waits = rows+d.wanted.count(), waits+d.waits
	}
	return rows, waits
}

// fit encodes the snapshot within so many bits, and reports whether rows had to
// wait. Those that have waited longest, weighed by priority, go first, and one
// always does. What a row costs is known only once it is encoded, so a snapshot
// that is too large is encoded again with fewer.
func (b *builder) fit(g *guest, m *memo, bits int) (squeezed bool) {
	count, _ := g.wanted()
	// A quarter more than would have fitted the last time.
	hopeful := 5*bits/(4*max(g.rowBits, 1)) + 4
	ranked := count > hopeful
	if ranked {
		b.rank(g, hopeful)
	}
	g.encode(m)
	if tried, _ := g.wanted(); tried > 0 {
		g.rowBits = (g.rowBits + b.Len()/tried + 1) / 2
	}
	for pass := 1; pass < maxPasses && b.Len() > bits; pass++ {
		if !ranked {
			b.rank(g, count)
			ranked = true
		}
		if !b.trim(g, bits) {
			break
		}
		g.encode(m)
	}
	_, waits := g.wanted()
	return waits > 0
}

// rank orders the best so many of the rows that could wait, and has the rest do so.
func (b *builder) rank(g *guest, keep int) {
	r := b.ranking[:0]
	for i := range g.tables {
		t := &g.tables[i]
		for index := range t.draft.wanted.all() {
			if l := &t.links[index]; !l.required() {
				priority := l.priority + g.weight(t, index)
				r = append(r, uint64(^math.Float32bits(priority))<<32|uint64(i)<<indexBits|uint64(index))
			}
		}
	}
	keep = min(keep, len(r))
	r.partition(keep)
	for _, key := range r[keep:] {
		g.postpone(key)
	}
	b.ranking = r[:keep]
	slices.Sort(b.ranking)
}

// trim postpones rows until the rest should fit, and reports whether it did any.
func (b *builder) trim(g *guest, bits int) bool {
	optional := 0
	for _, key := range b.ranking {
		optional += g.cost(key)
	}
	room := max(bits-(b.Len()-optional), minOptionalBits)
	if optional <= room {
		return false
	}
	room -= room / 32 // indexes lie further apart, and cost more, the more rows wait
	kept := b.ranking[:0]
	for n, key := range b.ranking {
		if cost := g.cost(key); n == 0 || cost <= room {
			room, kept = room-cost, append(kept, key)
		} else {
			g.postpone(key)
		}
	}
	trimmed := len(kept) < len(b.ranking)
	b.ranking = kept
	return trimmed
}

// partition moves the n least keys, which all differ, to the front.
func (r ranking) partition(n int) {
	for 0 < n && n < len(r) {
		pivot, below := r[len(r)/2], 0
		r[len(r)/2] = r[len(r)-1]
		for i, key := range r[:len(r)-1] {
			if key < pivot {
				r[i], r[below] = r[below], key
				below++
			}
		}
		r[len(r)-1] = r[below]
		if r[below] = pivot; below < n {
			r, n = r[below+1:], n-below-1
		} else {
			r = r[:below]
		}
	}
}
