// Package model holds what every synchronisation model shares: a game with its
// types erased, the handshake, and the reasons for which a session ends.
package model

import (
	"cmp"
	"context"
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

// Hooks are a host's hooks with their types erased. Only Message may be nil, and
// each leaves the World settled.
type Hooks struct {
	Start     func(w *state.World) error
	Admit     func(ctx context.Context, who sametick.Identity, credential string) (Seated, error)
	Leave     func(w *state.World, p state.Player, who sametick.Identity, why sametick.LeaveReason) func(context.Context) error
	Message   func(w *state.World, m sametick.Message, send func(sametick.Message) error) bool
	AfterTick func(w *state.World)
	Desync    func(d *Desync)
	Violation func(v sametick.Violation) sametick.Sanction
	Stop      func(w *state.World) error
	// Write says that a hook may change the State during the match.
	Write bool
}

// Seated is what Admit leaves to do once the player has joined. It may be nil.
type Seated func(w *state.World, p state.Player)

// BindHooks erases the types of h.
func BindHooks[S any](h sametick.Hooks[S]) Hooks {
	root := func(w *state.World) *S { return state.As[S](w.Root()) }
	var message func(*state.World, sametick.Message, func(sametick.Message) error) bool
	if h.Message != nil {
		message = func(w *state.World, m sametick.Message, send func(sametick.Message) error) bool {
			defer w.Settle()
			return h.Message(root(w), m, send)
		}
	}
	return Hooks{
		Message: message,
		Write:   h.Admit != nil || h.Leave != nil || h.Message != nil || h.AfterTick != nil,
		Desync: func(d *Desync) {
			if h.Desync != nil {
				h.Desync(TypedDesync[S](d))
			}
		},
		Violation: func(v sametick.Violation) sametick.Sanction {
			if h.Violation == nil {
				return v.Sanction
			}
			return h.Violation(v)
		},
		Start: func(w *state.World) error {
			if h.Start == nil {
				return nil
			}
			defer w.Settle()
			return h.Start(root(w))
		},
		Admit: func(ctx context.Context, who sametick.Identity, credential string) (Seated, error) {
			if h.Admit == nil {
				return nil, nil
			}
			seated, err := h.Admit(ctx, who, credential)
			if seated == nil {
				return nil, err
			}
			return func(w *state.World, p state.Player) {
				seated(root(w), sametick.Player(p))
				w.Settle()
			}, err
		},
		Leave: func(w *state.World, p state.Player, who sametick.Identity, why sametick.LeaveReason) func(context.Context) error {
			if h.Leave == nil {
				return nil
			}
			defer w.Settle()
			return h.Leave(root(w), sametick.Player(p), who, why)
		},
		AfterTick: func(w *state.World) {
			if h.AfterTick != nil {
				h.AfterTick(root(w), w.Tick)
				w.Settle()
			}
		},
		Stop: func(w *state.World) error {
			if h.Stop == nil {
				return nil
			}
			return h.Stop(root(w), Results(w.Results))
		},
	}
}

// Results gives results their public type.
func Results(results []state.Result) []sametick.Result {
	var public []sametick.Result
	for _, r := range results {
		public = append(public, sametick.Result{Player: sametick.Player(r.Player), Rank: r.Rank, Score: r.Score})
	}
	return public
}

// Timeout is how long a transport's connection, or a join, may be silent.
const Timeout = 10 * time.Second

// WebPath is where a server takes browsers' WebSockets.
const WebPath = "/sametick"
