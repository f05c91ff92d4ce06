package replay

import (
	"fmt"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// scope decides again which rows a host let one player have.
type scope struct {
	viewer   state.Player
	culls    bool           // the model heeds Relevance and Radius, and shows rows late
	policies []state.Policy // by the game's tables

	world      *model.World
	viewpoints []state.Point
	fault      error // of the game's Relevance
}

func newScope(f *File, plan *state.Plan, types *state.Transcoders, viewer state.Player) scope {
	s := scope{viewer: viewer, culls: f.Model == sametick.Snapshots.String(), policies: make([]state.Policy, len(plan.Tables))}
	for i, t := range types.Tables {
		if t.Field != nil && f.policies[i].Check(t.Field) == nil {
			s.policies[t.Field.Index] = f.policies[i]
		}
	}
	return s
}

// look sets the World that sees is asked about.
func (s *scope) look(w *model.World) {
	s.world, s.viewpoints = w, s.viewpoints[:0]
	for i, store := range w.Tables {
		if s.policies[i].Viewpoint {
			for _, held := range store.HeldBy(s.viewer) {
				s.viewpoints = append(s.viewpoints, store.Whole.Locate(store.Row(held.Index())))
			}
		}
	}
}

// sees gives the form in which the player had a row, which is exact if they had it in the present.
func (s *scope) sees(store *state.Store, index int) (form state.Form, sees bool) {
	m := store.Meta()[index]
	owns := m.Owner == s.viewer
	if owns {
		form = state.Owned
	}
	switch {
	case store.To == state.ToHost, store.To == state.ToOwner && !owns:
		return 0, false
	case !s.culls:
		return form | state.Exact, true
	case !owns && !s.near(store, index):
		return 0, false
	}
	r := s.relevance(m.ID)
	if r.Predict == sametick.PredictAlways || r.Predict == sametick.PredictOwned && owns && !store.Unpredicted {
		form |= state.Exact
	}
	return form, r.Priority > 0
}

// near counts the margin in, as the player may have had a row there.
func (s *scope) near(store *state.Store, index int) bool {
	p := s.policies[store.Index]
	if p.Radius == 0 {
		return true
	}
	reach, at := p.Radius.Float()+p.MarginOrDefault().Float(), store.Whole.Locate(store.Row(index))
	return slices.ContainsFunc(s.viewpoints, func(from state.Point) bool { return from.Squared(at) <= reach*reach })
}

// relevance may hand the game a State that no Step of its own would make.
func (s *scope) relevance(id state.ID) sametick.Relevance {
	if s.world.Relevance == nil {
		return sametick.Relevance{Priority: 1}
	}
	defer func() {
		if cause := recover(); cause != nil {
			s.fault = fmt.Errorf("the game's Relevance panicked: %v", cause)
		}
	}()
	return s.world.Relevance(s.viewer, id)
}
