package state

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
