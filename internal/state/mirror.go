package state

import "slices"

// What a model needs to keep rows that other peers decide in a World.

// Scratch refers to a spare row, which lasts until the table's next use.
func (s *Store) Scratch() Ref { return Ref{s.rows.scratch()} }

// Insert adds a zero row under an id that the store does not hold. The World must then settle.
func (s *Store) Insert(m Meta) Ref { return s.Row(s.add(m)) }

// Drop removes row i. The World must then settle.
func (s *Store) Drop(i int) { s.remove(i) }

// Relay adds an event that another peer emitted, and refers to its zero value until the next Add.
func (l *Log) Relay(source ID) Ref {
	e := Entry{Source: source, First: true}
	l.describe(&e, source)
	return l.Add(e)
}

// Confine brings each number of v outside its blobs within its bounds, and makes it finite.
func (l *Layout) Confine(v Ref) {
	for i := range l.words {
		w := &l.words[i]
		w.store(v.p, w.clamp(w.load(v.p)))
	}
}

// ConfinePlace is Confine for the position alone.
func (l *Layout) ConfinePlace(v Ref) {
	for _, i := range l.axes {
		w := &l.words[i]
		w.store(v.p, w.clamp(w.load(v.p)))
	}
}

// Secretive reports that some field is tagged to=owner or to=host.
func (l *Layout) Secretive() bool {
	return slices.ContainsFunc(l.words, func(w word) bool { return w.to != ToAll }) ||
		slices.ContainsFunc(l.blobs, func(b blob) bool { return b.node.tags.to != ToAll })
}

// Largest is the most bytes in a value, up to MaxBlob.
func (l *Layout) Largest() int { return int(l.root.most) }
