package lab

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/model/snapshots"
	"github.com/sametick/sametick/internal/state"
)

// staleSight is how long a row must have been hidden for a View to have no excuse for it,
// under a model whose rows do not say which tick they are from.
const staleSight = 2 * time.Second

// spy holds all that the cheater has been sent to what the game says that it may know.
type spy struct {
	*cheater
	host    *model.World // a copy, on which to ask the game's Relevance
	rows    []state.Ref  // scratch, by table, and last the global fields
	layouts []*state.Layout

	hidden  map[state.ID][]span
	unheard map[eventKey]bool // true if no such event was for the cheater
	read    uint64            // the last tick that has been

	withheld, values int
	leaks            int
	first            string
}

type span struct{ from, to uint64 }

type eventKey struct {
	field  int
	source state.ID
	tick   uint64
}

func wallhack(c *cheater) (scheme, error) {
	rules := c.match.rules
	s := &spy{cheater: c, host: rules.NewWorld(state.Deciding), hidden: map[state.ID][]span{}, unheard: map[eventKey]bool{}}
	scratch := rules.NewWorld(state.Viewing)
	s.rows = append(scratchRows(scratch.World), scratch.Root())
	for _, f := range rules.Plan.Tables {
		s.layouts = append(s.layouts, f.Layout)
	}
	s.layouts = append(s.layouts, rules.Plan.Globals)
	return scheme{afterTick: s.note, look: s.search, step: s.overhear, verdict: func(*Report) verdict {
		switch {
		case s.leaks > 0:
			return verdict{s.values, true, fmt.Sprintf("%d of the %d values that the cheater read were not for it; the first was %s", s.leaks, s.values, s.first)}
		case s.withheld == 0 && len(rules.Plan.Secrets()) == 0:
			return verdict{evidence: "the game hid nothing from the cheater, by Relevance, a Radius, to=owner, to=host or EmitTo"}
		}
		return verdict{s.values, false, fmt.Sprintf("the cheater read %d values, and none was among the secret fields or the %d that the game hid", s.values, s.withheld)}
	}}, nil
}

// scratchRows gives each table of a World one row.
func scratchRows(w *state.World) (rows []state.Ref) {
	for _, store := range w.Tables {
		rewriter := store.Rewrite()
		rewriter.Put(state.Meta{ID: 1})
		rewriter.Finish()
		rows = append(rows, store.Row(0))
	}
	return rows
}

// note works out what a tick hides from the cheater.
func (s *spy) note(w *state.World) {
	me := s.seat(w)
	if me == 0 || s.host.Relevance != nil && s.host.CopyFrom(w) != nil {
		return
	}
	var eyes []state.Point
	for _, store := range w.Tables {
		for _, held := range store.HeldBy(me) {
			if store.Policy.Viewpoint {
				eyes = append(eyes, store.Whole.Locate(store.Row(held.Index())))
			}
		}
	}
	for _, store := range w.Tables {
		for i, m := range store.Meta() {
			if store.Posts || !s.hides(me, eyes, store, i) {
				continue
			}
			s.withheld++
			if spans := s.hidden[m.ID]; len(spans) > 0 && spans[len(spans)-1].to == w.Tick-1 {
				spans[len(spans)-1].to++
			} else {
				s.hidden[m.ID] = append(spans, span{w.Tick, w.Tick})
			}
		}
	}
	for field, log := range w.Events {
		for _, e := range log.Entries {
			key, kept := eventKey{field, e.Source, w.Tick}, s.wasHidden(e.Source, w.Tick, w.Tick)
			if e.Private {
				kept = !slices.Contains(log.Recipients(e), me)
			}
			if all, known := s.unheard[key]; kept && (all || !known) {
				s.unheard[key], s.withheld = true, s.withheld+1
			} else {
				s.unheard[key] = false
			}
		}
	}
}

func (s *spy) hides(me state.Player, eyes []state.Point, store *state.Store, i int) bool {
	m, p := store.Meta()[i], store.Policy
	if store.To == state.ToHost || store.To == state.ToOwner && m.Owner != me {
		return true
	}
	if p.Radius > 0 && m.Owner != me {
		margin := max(p.Margin.Float(), 0)
		if p.Margin == 0 {
			margin = p.Radius.Float() / 10
		}
		at, reach := store.Whole.Locate(store.Row(i)), 1.001*(p.Radius.Float()+margin) // the host measures in float32
		if !slices.ContainsFunc(eyes, func(eye state.Point) bool { return math.Sqrt(eye.Squared(at)) <= reach }) {
			return true
		}
	}
	return s.host.Relevance != nil && s.host.Relevance(me, m.ID).Priority <= 0
}

func (s *spy) wasHidden(id state.ID, from, to uint64) bool {
	for _, sp := range slices.Backward(s.hidden[id]) {
		if sp.from <= from {
			return to <= sp.to
		}
	}
	return false
}

// overhear reads the events that the cheater's own Step works out, under an input model.
func (s *spy) overhear(w *state.World, honest func()) {
	honest()
	for i := 0; s.match.sharesInputs() && i < len(w.Events); i++ {
		log := w.Events[i]
		for _, e := range log.Entries {
			if s.values++; e.Private && !slices.Contains(log.Recipients(e), s.client().Player()) {
				s.leak("another's event of %s on tick %d", log.Name, w.Tick)
			}
		}
	}
}

// search reads what has come since the last frame.
func (s *spy) search(view *state.World) {
	for field, log := range view.Events {
		for _, e := range log.Entries {
			if s.values++; e.Status == state.Confirmed && e.First && s.unheard[eventKey{field, e.Source, e.Tick}] {
				s.leak("an event of %s on tick %d", log.Name, e.Tick)
			}
		}
	}
	if side, ok := s.client().Side().(*snapshots.Client); ok {
		s.read = side.Received(s.read, func(tick uint64, table int, m state.Meta, value state.Sample) {
			if s.layouts[table].Unpack(s.rows[table], value.Record, value.Form|state.Hosted) == nil {
				s.inspect(view, table, m, s.rows[table], span{tick, tick})
			}
		})
		return
	}
	host := s.match.host.World()
	during := span{host.Tick - min(host.Tick, ticks(host, staleSight)), host.Tick}
	for table, store := range view.Tables {
		for i, m := range store.Meta() {
			s.inspect(view, table, m, store.Row(i), during)
		}
	}
	s.inspect(view, len(view.Tables), state.Meta{}, view.Root(), during)
}

func (s *spy) inspect(view *state.World, table int, m state.Meta, row state.Ref, during span) {
	store, allowed := view.Globals(), state.Exact
	if table < len(view.Tables) {
		store = view.Tables[table]
	}
	if m.Owner == s.client().Player() {
		allowed |= state.Owned
	}
	if s.values++; s.wasHidden(m.ID, during.from, during.to) {
		s.leak("a hidden row of %s on tick %d", store.Name, during.to)
		return
	}
	all, entitled := store.Whole.NewRecord(), store.Whole.NewRecord()
	if store.Whole.Pack(all, row, state.Exact|state.Hosted, all) == nil && store.Whole.Pack(entitled, row, allowed, all) == nil && !all.Equal(entitled) {
		s.leak("a secret field of %s on tick %d", store.Name, during.to)
	}
}

func (s *spy) leak(format, field string, tick uint64) {
	if s.leaks++; s.leaks == 1 {
		s.first = fmt.Sprintf(format, field, tick)
	}
}
