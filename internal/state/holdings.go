package state

import "slices"

// Holding is a row that has an owner: the owner above the row's index.
type Holding uint64

// Owner is who holds the row.
func (h Holding) Owner() Player { return Player(h >> 32) }

// Index is the row's place in its store.
func (h Holding) Index() int { return int(uint32(h)) }

// scannedRows is how many rows are quicker to scan than to index.
const scannedRows = 32

// Holdings lists the settled rows that have an owner, in order of owner and then
// of id. It lasts until the store's next change.
func (s *Store) Holdings() []Holding {
	if !s.indexed {
		s.holdings, s.indexed = s.holdings[:0], true
		for i := range s.meta[:s.settled] {
			if owner := s.meta[i].Owner; owner != 0 {
				s.holdings = append(s.holdings, Holding(owner)<<32|Holding(i))
			}
		}
		slices.Sort(s.holdings)
	}
	return s.holdings
}

// HeldBy is the part of Holdings that one player owns.
func (s *Store) HeldBy(p Player) []Holding {
	all := s.Holdings()
	from, _ := slices.BinarySearch(all, Holding(p)<<32)
	to := from
	for to < len(all) && all[to].Owner() == p {
		to++
	}
	return all[from:to]
}

// ownedBy returns the first row that p owns, or zero.
func (s *Store) ownedBy(p Player) ID {
	rest := s.meta
	if s.settled > scannedRows && p != 0 && (s.indexed || !s.traded) {
		for _, h := range s.HeldBy(p) {
			if m := &s.meta[h.Index()]; !m.removed {
				return m.ID
			}
		}
		rest = rest[s.settled:]
	}
	for _, m := range rest {
		if m.Owner == p && !m.removed {
			return m.ID
		}
	}
	return 0
}
