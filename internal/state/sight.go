package state

// Sight is one table as one player was shown it when giving this tick's input.
type Sight interface {
	// Len is the number of rows that the player may have been shown late, in
	// order of id.
	Len() int
	// Find returns the index of one of those, or -1.
	Find(id ID) int
	// Show writes row i as it was shown, if it was.
	Show(i int, dst Ref) (Meta, bool)
	// Predicts reports whether the player was shown the row in the present.
	Predicts(m Meta) bool
}

// sight asks the model, whose answer lasts until it is next asked about this table.
func (r *rows[T]) sight(p Player) Sight {
	if r == nil || r.world == nil || !r.Rewind || r.world.Sight == nil {
		return nil
	}
	r.viewer = p
	return r.world.Sight(p, r.Index)
}

// Seen returns one row as p saw it. The row lasts until the table's next use.
func (t *Table[T]) Seen(p Player, id ID) (Meta, *T) {
	sight, r := t.rows.sight(p), t.rows
	if i := t.find(id); i >= 0 && (sight == nil || sight.Predicts(r.meta[i])) {
		return r.meta[i], r.get(i)
	}
	if sight != nil {
		if i := sight.Find(id); i >= 0 {
			if m, ok := sight.Show(i, Ref{r.scratch()}); ok {
				return m, &r.spare
			}
		}
	}
	return Meta{}, nil
}

// SeenCursor walks a table as a player saw it: first the rows shown late, then
// those shown in the present.
type SeenCursor[T any] struct {
	rows            *rows[T]
	viewer          Player
	sight           Sight
	late, next, end int
}

// WalkSeen starts a cursor over the rows as p saw them.
func (t *Table[T]) WalkSeen(p Player) SeenCursor[T] {
	if t.rows == nil {
		return SeenCursor[T]{}
	}
	return SeenCursor[T]{rows: t.rows, viewer: p, sight: t.rows.sight(p), end: len(t.rows.meta)}
}

// Next returns the next row, which lasts until the table's next use, or nil.
func (c *SeenCursor[T]) Next() (ID, *T) {
	if c.sight != nil && c.rows.viewer != c.viewer { // the loop's body looked through other eyes
		c.sight = c.rows.sight(c.viewer)
	}
	for c.sight != nil && c.late < c.sight.Len() {
		c.late++
		m, ok := c.sight.Show(c.late-1, Ref{c.rows.scratch()})
		if !ok {
			continue
		}
		if i := c.rows.Find(m.ID); i < 0 || !c.sight.Predicts(c.rows.meta[i]) {
			return m.ID, &c.rows.spare
		}
	}
	for c.next < c.end {
		c.next++
		if m := c.rows.meta[c.next-1]; !m.removed && (c.sight == nil || c.sight.Predicts(m)) {
			return m.ID, c.rows.get(c.next - 1)
		}
	}
	return 0, nil
}
