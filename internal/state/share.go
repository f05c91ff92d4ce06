package state

import "slices"

// Share is one peer's part in a match under distributed authority. Meta's
// Predicted then marks the rows that Step moves here.
type Share struct {
	// Stepping is false while a hook runs, which decides everything.
	Stepping bool
	// Speaks reports whether this peer acts for a player, or for nobody if p is zero.
	Speaks func(p Player) bool
	// Discard hears that something done to a field did not count.
	Discard func(field string)

	// Me is a client's player, and Mint the last count in the ids of its spawns.
	Me   Player
	Mint Mint
}

// Mint counts one player's ids: a tick, and below it a key.
type Mint uint64

// MintAt comes after every id of the ticks up to tick.
func MintAt(tick uint64) Mint { return Mint(tick+1)<<keyBits - 1 }

// Tick is that of the id.
func (m Mint) Tick() uint64 { return uint64(m >> keyBits) }

// MintedBy returns an id's place among a player's, if it is one of theirs.
func (id ID) MintedBy(p Player) (Mint, bool) {
	return Mint(id.tick())<<keyBits | Mint(id&(1<<keyBits-1)), id.Predicted() && id&maxCount>>keyBits == ID(p%Slots)
}

// ownID gives out an id that no other peer with a Share can.
func (s *Store) ownID() ID {
	share := s.world.Share
	if share.Me == 0 {
		return s.nextID()
	}
	share.Mint = max(share.Mint+1, Mint(s.world.Tick)<<keyBits)
	return makeID(share.Mint.Tick(), s.Index, predictedID|ID(share.Me%Slots)<<keyBits|ID(share.Mint&(1<<keyBits-1)))
}

// sharedSpawn describes a new row, which is Predicted if it counts.
func (s *Store) sharedSpawn(owner Player, foreseen bool) Meta {
	w := s.world
	counts := w.Role == Deciding
	if foreseen && w.Share.Stepping && !s.ByHost {
		counts = w.Share.Speaks(owner)
	}
	if !counts {
		return Meta{ID: s.nextID(), Owner: owner}
	}
	return Meta{ID: s.ownID(), Owner: owner, Predicted: true}
}

func (w *World) divided() bool { return w.Share != nil && w.Share.Stepping }

// standing reports whether a row is moved here, in a World with a Share, and
// whether that rests on a claim. The host answers for what is no row.
func (w *World) standing(id ID) (simulated, claimed bool) {
	if s, i := w.locate(id); s != nil && w.divided() {
		return s.meta[i].Predicted, s.meta[i].Claimed
	}
	return w.Role == Deciding, false
}

// Decides reports whether what Step writes to a row here is final.
func (w *World) Decides(id ID) bool {
	simulated, claimed := w.standing(id)
	return simulated && !claimed
}

// Held reports whether a row's field that is tagged held is set.
func (f *Field) Held(row Ref) bool { return f.Loose() && *f.held(row) }

// SetHeld sets that field of a row of a Loose table.
func (f *Field) SetHeld(row Ref, held bool) { *f.held(row) = held }

// Loose reports that the table's rows have a field that is tagged held, and so can be claimed.
func (f *Field) Loose() bool { return len(f.Whole.held) > 0 }

func (f *Field) held(row Ref) *bool {
	return (*bool)(part{offset: f.Whole.words[f.Whole.held[0]].offset}.in(row.p))
}

// Unowned reports that an owner is nobody, or has left.
func (w *World) Unowned(owner Player) bool {
	_, playing := slices.BinarySearch(w.Players, owner)
	return !playing
}

// Claim gives a row to p if it is free: to a touch when nobody owns it, and to
// a grab when nobody holds it. It reports whether p has it, and moves it here.
func (t *Table[T]) Claim(id ID, p Player, grab bool) bool {
	i, r := t.find(id), t.rows
	if i < 0 || r.world == nil {
		return false
	}
	if !r.Loose() {
		panic("sametick: the rows of " + r.Name + " cannot be touched or grabbed; give them a bool field with `net:\"held\"`")
	}
	w, m, row := r.world, &r.meta[i], r.Row(i)
	switch {
	case w.Role == Viewing || w.Unowned(p):
		return false
	case w.divided() && (!w.Share.Speaks(p) || r.ByHost && w.Role != Deciding):
		return false
	case w.divided() && !m.Predicted && w.Role == Deciding:
		return false // the host takes nothing from those who are there to decide
	case w.Share == nil && w.Role == Predicting && !m.Predicted:
		return false
	case m.Owner == p:
		r.SetHeld(row, grab || r.Held(row))
	case w.Unowned(m.Owner) || grab && !r.Held(row):
		t.SetOwner(id, p)
		r.SetHeld(row, grab)
	default:
		return false
	}
	if w.divided() && !m.Predicted {
		m.Predicted, m.Claimed = true, true
		r.edit(i)
	}
	return true
}
