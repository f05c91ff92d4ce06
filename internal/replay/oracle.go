package replay

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/state"
)

// oracle gives a rerun Step the answers that a witness kept.
type oracle struct {
	answers
	types  *state.Transcoders
	tables []recalled
	err    error
}

// recalled is the Sight of one table.
type recalled struct {
	oracle *oracle
	key    answer
	shown  []answer
}

func (o *oracle) search(key answer, kind uint64, r row) (int, bool) {
	key.kind, key.row = kind, r
	return slices.BinarySearchFunc(o.list, key, compareAnswers)
}

func (o *oracle) sight(viewer state.Player, table int) state.Sight {
	key := answer{viewer: viewer, table: table}
	first, ok := o.search(key, hasSight, row{})
	if !ok {
		return nil
	}
	end, _ := o.search(key, predicted, row{})
	o.tables[table] = recalled{o, key, o.list[first+1 : end]}
	return &o.tables[table]
}

func (s *recalled) Len() int { return len(s.shown) }

func (s *recalled) Find(id state.ID) int {
	if i, ok := slices.BinarySearchFunc(s.shown, id, func(a answer, id state.ID) int { return compareRow(a.row, id) }); ok {
		return i
	}
	return -1
}

func (s *recalled) Show(i int, dst state.Ref) (state.Meta, bool) {
	o, one, room := s.oracle, s.shown[i], worldRoom
	err := o.types.Tables[one.table].Read(dst, o.data[one.from:one.to], &room)
	o.err = cmp.Or(o.err, err)
	return one.meta(), err == nil
}

func (s *recalled) Predicts(m state.Meta) bool {
	_, ok := s.oracle.search(s.key, predicted, row{id: m.ID, owner: m.Owner})
	return ok
}
