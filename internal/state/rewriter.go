package state

// Rewriter makes a store hold the rows that are Put, in order of id, and no
// others. Rows that stay are not copied.
type Rewriter struct {
	store *Store
	next  int
}

// Rewrite starts over a settled store.
func (s *Store) Rewrite() Rewriter { return Rewriter{store: s} }

// Peek returns what the store holds of the row that is to be Put next.
func (r *Rewriter) Peek(id ID) (Meta, bool) {
	s := r.store
	for i := r.next; i < s.settled && s.meta[i].ID <= id; i++ {
		if s.meta[i].ID == id {
			return s.meta[i], true
		}
	}
	return Meta{}, false
}

// Put keeps or adds a row, and reports whether it already holds m.Stamp.
func (r *Rewriter) Put(m Meta) (row Ref, current bool) {
	s := r.store
	for ; r.next < s.settled && s.meta[r.next].ID < m.ID; r.next++ {
		s.remove(r.next)
	}
	i := r.next
	if i < s.settled && s.meta[i].ID == m.ID {
		current = m.Stamp != 0 && s.meta[i].Stamp == m.Stamp
		s.indexed = s.indexed && s.meta[i].Owner == m.Owner
		r.next++
	} else {
		i = s.add(m)
	}
	s.meta[i] = m
	s.edit(i)
	return s.Row(i), current
}

// Finish removes the rows that were not Put.
func (r *Rewriter) Finish() {
	s := r.store
	for ; r.next < s.settled; r.next++ {
		s.remove(r.next)
	}
	s.settle()
	s.Touched = false
}
