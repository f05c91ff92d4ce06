package state

import "slices"

// blockRows is how many rows' Meta share an edition. Rows are in order of age,
// so a table's first blocks tend to last.
const blockRows = 256

// edition names the contents of a block of Meta, so that two stores with the
// same one need not copy, compare or hash it. Any change makes it zero.
type edition struct {
	origin *Store
	number uint64
	sum    sum
}

// edit notes a change to row i's Meta.
func (s *Store) edit(i int) {
	if block := i / blockRows; block < len(s.editions) {
		s.editions[block] = edition{}
	}
}

// editFrom notes that the rows from i on move.
func (s *Store) editFrom(i int) { s.editions = s.editions[:min(len(s.editions), i/blockRows)] }

// publish gives each block of a settled store an edition, and counts them.
func (s *Store) publish() int {
	if s.predicting() {
		s.editFrom(0) // Step clears stamps without calling edit
	}
	blocks := (s.settled + blockRows - 1) / blockRows
	for i := range blocks {
		if i == len(s.editions) {
			s.editions = append(s.editions, edition{})
		}
		if s.editions[i].origin == nil {
			s.published++
			s.editions[i] = edition{origin: s, number: s.published}
		}
	}
	return blocks
}

func (s *Store) block(i int) []Meta { return s.meta[i*blockRows : min((i+1)*blockRows, len(s.meta))] }

func (s *Store) sharesBlock(o *Store, i int) bool {
	if i >= min(len(s.editions), len(o.editions)) {
		return false
	}
	a, b := &s.editions[i], &o.editions[i]
	return a.origin != nil && a.origin == b.origin && a.number == b.number
}

// shares reports that count rows from first on are known to have one Meta in both stores.
func (s *Store) shares(o *Store, first, count int) bool {
	for i := first / blockRows; i*blockRows < first+count; i++ {
		if !s.sharesBlock(o, i) {
			return false
		}
	}
	return true
}

// copyMeta reports whether it had to change anything.
func (s *Store) copyMeta(src *Store) bool {
	if s.predicting() {
		s.editFrom(0)
	}
	blocks, changed := src.publish(), len(s.meta) != len(src.meta)
	s.meta = slices.Grow(s.meta, max(0, len(src.meta)-len(s.meta)))[:len(src.meta)]
	for i := 0; i < blocks; i++ {
		first := i
		for i < blocks && !s.sharesBlock(src, i) {
			i++
		}
		if i > first {
			copy(s.meta[first*blockRows:], src.meta[first*blockRows:min(i*blockRows, len(s.meta))])
			changed = true
		}
	}
	s.editions = append(s.editions[:0], src.editions...)
	return changed
}
