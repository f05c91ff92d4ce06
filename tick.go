package sametick

import (
	"iter"
	"math"
	"time"

	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// Tick is what Step knows about the tick that it runs. It and the slices that
// it returns last until Step returns, and must not be changed.
type Tick[I any] struct{ world *state.World }

// Number counts the match's ticks from 1. It never wraps.
func (t *Tick[I]) Number() uint64 { return t.world.Tick }

// Rate is the number of ticks in a second, which a host may set apart from the Game's.
func (t *Tick[I]) Rate() int { return t.world.TickRate }

// Seconds is the length of a tick.
func (t *Tick[I]) Seconds() fixed.Num { return fixed.Ratio(1, t.world.TickRate) }

// Ticks is the whole number of ticks nearest to d, and at least 1 if d is positive.
func (t *Tick[I]) Ticks(d time.Duration) int {
	if d <= 0 {
		return 0
	}
	rate := time.Duration(t.world.TickRate)
	ticks := d/time.Second*rate + (d%time.Second*rate+time.Second/2)/time.Second
	return int(min(max(ticks, 1), math.MaxInt32)) // an int may have only 32 bits
}

// Players lists who is in the match, in the order in which they joined.
func (t *Tick[I]) Players() []Player { return state.Retype[Player](t.world.Players) }

// Joined lists who joined on this tick. It is empty on a client that predicts.
func (t *Tick[I]) Joined() []Player { return state.Retype[Player](t.world.Joined) }

// Left yields who left on this tick, and why. Their rows stay until Step
// removes them. It yields nothing on a client that predicts.
func (t *Tick[I]) Left() iter.Seq2[Player, LeaveReason] {
	return func(yield func(Player, LeaveReason) bool) {
		for _, d := range t.world.Left {
			if !yield(Player(d.Player), LeaveReason(d.Reason)) {
				return
			}
		}
	}
}

// Identity says who a player is, up to the tick on which they leave. It is
// zero on a client that predicts, so copy what players should see into the State.
func (t *Tick[I]) Identity(p Player) Identity {
	if s := t.world.Seat(state.Player(p)); s != nil {
		return Identity{Account: s.Account, Name: s.Name, Team: s.Team}
	}
	return Identity{}
}

// Input returns a player's input, at its precision and within its bounds. It is
// zero for nobody, and on a client that predicts, for the other players. When
// an input is late the host repeats the last one, without its presses, for up
// to half a second. Under Owners only the player's own client has it.
func (t *Tick[I]) Input(p Player) I { return state.InputOf[I](t.world, state.Player(p)) }

// Decides reports whether what Step writes to a row here is final. The zero
// Entity stands for the global fields. A client that predicts decides nothing:
// its writes to predicted rows stand until the host's arrive, and its writes to
// other rows are dropped when Step returns.
//
// Under Owners, exactly one peer decides each row. A row that a client has just
// touched or grabbed is simulated there, and decided once the host agrees.
func (t *Tick[I]) Decides(id Entity) bool { return t.world.Decides(id.id) }

// Rand returns numbers that depend only on the match, the tick and key, so a
// client predicts them, and can foresee them. Each call starts the key's
// stream afresh, so use a key for each purpose, such as a row's Entity.Key.
func (t *Tick[I]) Rand(key uint64) *Rand { return &Rand{state: randState(t.world, key)} }

// Secret returns numbers that no client can foresee, for shuffling a deck. On
// a client that predicts they are wrong.
func (t *Tick[I]) Secret() *Rand { return &Rand{secret: t.world.SecretSource()} }

// End ends the match after this tick, if this peer decides it. Every player
// gets the final State and the results. Only the first call counts, and it copies them.
//
// A lobby ranks those whom the results leave out after all the rest. A player who has
// left is rated as if their team had come last, whatever the results say.
func (t *Tick[I]) End(results ...Result) {
	w := t.world
	if w.Role != state.Deciding || w.Ended {
		return
	}
	w.Ended = true
	for _, r := range results {
		w.Results = append(w.Results, state.Result{Player: state.Player(r.Player), Rank: r.Rank, Score: r.Score})
	}
}

// Kick removes a player after this tick, if this peer decides it. The player is
// shown why.
func (t *Tick[I]) Kick(p Player, why string) {
	if w := t.world; w.Role == state.Deciding {
		w.Kicks = append(w.Kicks, state.Kick{Player: state.Player(p), Why: why})
	}
}
