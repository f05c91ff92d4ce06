package model

import (
	"context"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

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

// JobTimeout is how long a hook that runs off the tick has before its context ends.
const JobTimeout = 30 * time.Second

// GuardedAdmit returns an Admit whose context also ends with until. It runs under
// guard, which recovers from a panic, and then refuses the player with failed.
func (h Hooks) GuardedAdmit(until context.Context, guard func(run func()), failed error) func(context.Context, sametick.Identity, string) (Seated, error) {
	return func(job context.Context, who sametick.Identity, credential string) (seated Seated, err error) {
		ctx, cancel := context.WithCancel(job)
		defer cancel()
		defer context.AfterFunc(until, cancel)()
		err = failed
		guard(func() { seated, err = h.Admit(ctx, who, credential) })
		return seated, err
	}
}

// RunJob runs one for up to JobTimeout.
func RunJob(job func(context.Context)) {
	ctx, cancel := context.WithTimeout(context.Background(), JobTimeout)
	defer cancel()
	job(ctx)
}
