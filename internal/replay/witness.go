package replay

import (
	"cmp"
	"slices"

	"github.com/sametick/sametick/internal/state"
)

// maxSights is the most bytes of answers that a tick keeps, with rowCost for each.
const maxSights = 16 << 20

// What a model's Sight told Step.
const (
	hasSight  = 0 // that the player saw this table late
	shown     = 1 // a row, as they saw it
	predicted = 2 // that they saw a row in the present, while it had this owner
)

// answer is one such thing. A shown row's value lies in its witness's data.
type answer struct {
	viewer state.Player
	table  int
	kind   uint64
	row
}

func compareAnswers(a, b answer) int {
	if a.viewer != b.viewer || a.table != b.table || a.kind != b.kind {
		return cmp.Or(cmp.Compare(a.viewer, b.viewer), cmp.Compare(a.table, b.table), cmp.Compare(a.kind, b.kind))
	}
	return cmp.Or(cmp.Compare(a.id, b.id), cmp.Compare(a.owner, b.owner))
}

// answers are all of one tick.
type answers struct {
	list []answer
	data []byte
}

func (a *answers) reset()     { a.list, a.data = a.list[:0], a.data[:0] }
func (a *answers) full() bool { return len(a.data)+rowCost*len(a.list) > maxSights }

// witness stands between Step and the model's Sight, and keeps the answers.
type witness struct {
	answers
	blind bool // there were too many

	types   *state.Transcoders
	model   func(state.Player, int) state.Sight
	instead func(state.Player, int) state.Sight
	tables  []witnessed
}

// witnessed is the Sight of one table.
type witnessed struct {
	state.Sight
	witness *witness
	viewer  state.Player
	table   int
}

func (w *witness) init(types *state.Transcoders) {
	w.types, w.instead, w.tables = types, w.sight, make([]witnessed, len(types.Tables))
}

func (w *witness) watch(world *state.World) {
	w.reset()
	if w.blind, w.model = false, world.Sight; w.model != nil {
		world.Sight = w.instead
	}
}

func (w *witness) leave(world *state.World) {
	if w.model != nil {
		world.Sight, w.model = w.model, nil
	}
}

func (w *witness) sight(viewer state.Player, table int) state.Sight {
	inner := w.model(viewer, table)
	if inner == nil {
		return nil
	}
	s := &w.tables[table]
	*s = witnessed{inner, w, viewer, table}
	s.note(hasSight, row{})
	return s
}

func (s *witnessed) note(kind uint64, r row) {
	if w := s.witness; !w.blind {
		w.list = append(w.list, answer{s.viewer, s.table, kind, r})
		w.blind = w.full()
	}
}

func (s *witnessed) Show(i int, dst state.Ref) (state.Meta, bool) {
	meta, ok := s.Sight.Show(i, dst)
	if w := s.witness; ok && !w.blind {
		var err error
		r := row{id: meta.ID, owner: meta.Owner, from: uint32(len(w.data))}
		w.data, err = w.types.Tables[s.table].Append(w.data, dst)
		r.to, w.blind = uint32(len(w.data)), err != nil
		s.note(shown, r)
	}
	return meta, ok
}

func (s *witnessed) Predicts(m state.Meta) bool {
	predicts := s.Sight.Predicts(m)
	if predicts {
		s.note(predicted, row{id: m.ID, owner: m.Owner})
	}
	return predicts
}

// append encodes each answer once, and each row as a delta from the State before Step.
func (a *answers) append(out []byte, before *image) []byte {
	slices.SortFunc(a.list, compareAnswers)
	for i, one := range a.list {
		switch {
		case i > 0 && compareAnswers(a.list[i-1], one) == 0:
		case one.kind == hasSight:
			out = appendNumbers(out, hasSight, uint64(one.viewer), uint64(one.table))
		default:
			if out = appendNumbers(out, one.kind, uint64(one.id), uint64(one.owner)); one.kind == shown {
				out = appendDelta(out, before.find(1+one.table, one.id), a.data[one.from:one.to])
			}
		}
	}
	return out
}

func (a *answers) read(section []byte, before *image) error {
	a.reset()
	var one answer
	c := cursor{in: section}
	for c.more() && !a.full() {
		if one.kind = c.upTo(predicted); one.kind == hasSight {
			one = answer{viewer: c.player(), table: c.index(len(before.ends) - 1)}
		} else {
			one.row = row{id: state.ID(c.uvarint()), owner: c.player(), from: uint32(len(a.data))}
		}
		if one.kind == shown {
			a.data = applyDelta(a.data, before.find(1+one.table, one.id), &c, maxSights)
			one.to = uint32(len(a.data))
		}
		if len(a.list) > 0 && compareAnswers(a.list[len(a.list)-1], one) >= 0 {
			c.fail()
		}
		a.list = append(a.list, one)
	}
	return c.err()
}
