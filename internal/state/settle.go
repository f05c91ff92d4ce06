package state

import "unsafe"

// Settle ends a Step or a hook. It moves rows into order, so row pointers die.
// If the game overwrote a Table, Events or Commands, as in *s = State{}, the
// World takes over whatever is there now.
func (w *World) Settle() {
	var renamed map[ID]ID
	for i, s := range w.Tables {
		if held := w.tableSlots[i].held(); held != s {
			if renamed == nil {
				renamed = map[ID]ID{}
			}
			s.adopt(held, renamed)
			w.tableSlots[i].attach(s)
		}
		s.settle()
	}
	for i, slot := range w.logSlots {
		if i < len(w.Events) {
			w.Events[i].adopt(slot, renamed)
		} else {
			slot.attach(w.Commands[i-len(w.Events)])
		}
	}
	if len(renamed) > 0 {
		w.rename(renamed)
	}
	if w.frozen && w.Plan.Const.blank(w.root) {
		// The record was packed from this very type, so it unpacks.
		_ = w.Plan.Const.Unpack(w.root, w.constants, Exact)
	}
}

// adopt replaces the rows of s with copies of from's, which may be nil. Rows
// whose ids this World could give out later get new ones.
func (s *Store) adopt(from *Store, renamed map[ID]ID) {
	if from != nil && from.world == s.world {
		panic("sametick: the Table " + from.Name + " was assigned to " + s.Name + "; move its rows with Spawn and Remove")
	}
	for i := range s.meta {
		if !s.meta[i].removed {
			s.remove(i)
		}
	}
	s.settle()
	s.Touched = true
	if from == nil {
		return
	}
	keeps := func(id ID) bool { return id&provisionalID == 0 && id.table() == s.Index && id.tick() <= s.world.Tick }
	for _, m := range from.meta {
		if keeps(m.ID) && !m.ID.Predicted() && m.ID.tick() == s.world.Tick {
			s.nextID() // starts this tick's count, if need be
			s.spawned = max(s.spawned, m.ID&maxCount)
		}
	}
	for i, m := range from.meta {
		if !keeps(m.ID) {
			renamed[m.ID] = s.nextID()
			m.ID = renamed[m.ID]
		}
		if !m.removed {
			// A row that comes back may be anywhere, so it must not blend.
			dst := s.add(Meta{ID: m.ID, Owner: m.Owner, Jumps: m.Jumps + uint8(s.world.Tick%255) + 1})
			s.row.copy(s.rows.at(dst), from.rows.at(i))
		}
	}
}

// adopt puts l back in its slot, after taking the events that were emitted
// while the slot was empty.
func (l *Log) adopt(slot logHeader, renamed map[ID]ID) {
	from := slot.held()
	if from == l {
		return
	}
	slot.attach(l)
	if from == nil || from.world != nil {
		return
	}
	for i, e := range from.Entries {
		start := len(l.recipients)
		l.recipients = append(l.recipients, from.Recipients(e)...)
		e.from, e.to = start, len(l.recipients)
		if id, ok := renamed[e.Source]; ok {
			e.Source = id
		}
		l.describe(&e)
		l.value.copy(l.Add(e).p, from.values.at(i))
	}
}

// rename rewrites every reference to a row that got a new id.
func (w *World) rename(renamed map[ID]ID) {
	visit := func(n *node, p unsafe.Pointer) {
		if n.kind != kindEntity {
			return
		}
		if id, ok := renamed[*(*ID)(p)]; ok {
			*(*ID)(p) = id
		}
	}
	w.Plan.root.leaves(w.root.p, visit)
	for _, s := range w.Tables {
		for i := range s.meta {
			s.row.leaves(s.rows.at(i), visit)
		}
	}
	for _, l := range w.Events {
		for i := range l.Entries {
			if id, ok := renamed[l.Entries[i].Source]; ok {
				l.Entries[i].Source = id
			}
			l.value.leaves(l.values.at(i), visit)
		}
	}
}
