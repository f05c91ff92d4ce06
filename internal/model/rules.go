// Package model holds what every synchronisation model shares: a game with its
// types erased, the handshake, the reasons for which a session ends, messages,
// and the arithmetic of ticks and delays.
package model

import (
	"cmp"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// Rules is a Game with its types erased. One goroutine uses it.
type Rules struct {
	Name, Version string
	TickRate      int
	Plan          *state.Plan
	Models        []sametick.Model
	PureSetup     bool
	Suspension    sametick.Suspension
	// NewWorld makes a zero State.
	NewWorld func(role state.Role) *World
	// NewInput makes a zero Input.
	NewInput func() state.Ref
}

// World is a State and the game's functions over it.
type World struct {
	*state.World
	Setup func() error
	Step  func()
	// Relevance and AllowMove are nil if the game has none.
	Relevance func(viewer state.Player, id state.ID) sametick.Relevance
	AllowMove func(id state.ID, from, to fixed.Vec3) bool
	// NewBot makes one that has this World as its View. The game must have a Bot.
	NewBot func(me state.Player, seed uint64) func(elapsed time.Duration) state.Ref
}

// Bind compiles a game.
func Bind[S, I any](game *sametick.Game[S, I]) (*Rules, error) {
	if err := game.Validate(); err != nil {
		return nil, err
	}
	plan, err := state.Compile[S, I]()
	if err != nil {
		return nil, err
	}
	g := *game
	return &Rules{
		Name: g.Name, Version: g.Version, TickRate: cmp.Or(g.TickRate, state.DefaultTickRate), Plan: plan,
		Models: slices.Clone(g.Models), PureSetup: g.PureSetup || g.Setup == nil, Suspension: g.Suspension,
		NewWorld: func(role state.Role) *World { return newWorld(&g, plan, role) },
		NewInput: func() state.Ref { return state.RefTo(new(I)) },
	}, nil
}

func newWorld[S, I any](g *sametick.Game[S, I], plan *state.Plan, role state.Role) *World {
	inner, s := state.NewWorld[S](plan, role)
	tick := state.Handle[sametick.Tick[I]](inner)
	w := &World{World: inner}
	w.Step = func() {
		g.Step(s, tick)
		inner.Settle()
	}
	w.Setup = func() error {
		if g.Setup == nil {
			return nil
		}
		return g.Setup(s, state.Handle[sametick.Setup](inner))
	}
	w.NewBot = func(me state.Player, seed uint64) func(time.Duration) state.Ref {
		play, input := g.Bot(sametick.Player(me), seed), new(I)
		return func(elapsed time.Duration) state.Ref {
			*input = play(s, elapsed)
			return state.RefTo(input)
		}
	}
	if g.Relevance != nil {
		w.Relevance = func(viewer state.Player, id state.ID) sametick.Relevance {
			return g.Relevance(s, sametick.Player(viewer), state.Wrap[sametick.Entity](id))
		}
	}
	if g.AllowMove != nil {
		w.AllowMove = func(id state.ID, from, to fixed.Vec3) bool {
			return g.AllowMove(s, state.Wrap[sametick.Entity](id), from, to)
		}
	}
	return w
}

// NewRecords makes a record for each field.
func NewRecords(fields []*state.Field) []state.Record {
	records := make([]state.Record, len(fields))
	for i, f := range fields {
		records[i] = f.Layout.NewRecord()
	}
	return records
}
