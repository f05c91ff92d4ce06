package state

import (
	"cmp"
	"slices"
	"unsafe"
)

// Settle ends a Step or a hook. It moves rows into order, so row pointers die.
// If the game overwrote a Table, Events or Commands, as in *s = State{}, the
// World takes over whatever is there now.
func (w *World) Settle() {
	w.settles++
	w.sums.current = false
	w.addressLastEvents()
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
	if renamed != nil {
		w.rename(renamed)
	}
	w.refillConstants()
}

// adopt replaces the rows of s with copies of from's, which may be nil. Rows
// whose ids this World could give out later get new ones.
func (s *Store) adopt(from *Store, renamed map[ID]ID) {
	if from != nil && from.world == s.world {
		panic("sametick: the Table " + from.Name + " was assigned to " + s.Name + "; move its rows with Spawn and Remove")
	}
	s.settle()
	before := slices.Clone(s.meta)
	for i := range s.meta {
		s.remove(i)
	}
	s.settle()
	s.Touched = true
	s.Adoptions++
	if from == nil {
		return
	}
	s.asked = cmp.Or(from.asked, s.asked)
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
			jumps := m.Jumps + uint8(s.world.Tick%255) + 1
			if j := search(before, m.ID); j >= 0 {
				jumps = before[j].Jumps + 1
			}
			dst := s.add(Meta{ID: m.ID, Owner: m.Owner, Jumps: jumps})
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
		l.describe(&e, cmp.Or(renamed[e.Source], e.Source))
		l.value.copy(l.Add(e).p, from.values.at(i))
	}
}

// rename rewrites every reference to a row that got a new id. It clears those
// to rows that were never in this World, since a later row could take the id.
func (w *World) rename(renamed map[ID]ID) {
	rewrite := func(id *ID) {
		if to, ok := renamed[*id]; ok {
			*id = to
		} else if *id&provisionalID != 0 || w.Role == Deciding && id.tick() > w.Tick {
			*id = 0
		}
	}
	visit := func(_ *node, p unsafe.Pointer) { rewrite((*ID)(p)) }
	w.Plan.root.leaves(w.root.p, 1<<kindEntity, visit)
	for _, s := range w.Tables {
		for i := range s.meta {
			s.row.leaves(s.rows.at(i), 1<<kindEntity, visit)
		}
	}
	for _, l := range w.Events {
		for i := range l.Entries {
			rewrite(&l.Entries[i].Source)
			l.value.leaves(l.values.at(i), 1<<kindEntity, visit)
		}
	}
}

// addressLastEvents fixes who gets the events of rows that are about to go. Each
// row is put back for a moment, since the game needs it to say who sees it.
func (w *World) addressLastEvents() {
	if w.Sees == nil {
		return
	}
	for _, l := range w.Events {
		for i := range l.Entries {
			e := &l.Entries[i]
			s, row := w.locate(e.Source)
			if e.Private || s == nil || !s.meta[row].removed || w.tableSlots[s.Index].held() != s {
				continue
			}
			s.meta[row].removed = false
			e.Private, e.from = true, len(l.recipients)
			for _, p := range w.Players {
				if w.Sees(p, s, row) {
					l.recipients = append(l.recipients, p)
				}
			}
			e.to, s.meta[row].removed = len(l.recipients), true
		}
	}
}
