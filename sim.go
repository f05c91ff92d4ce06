package sametick

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sametick/sametick/internal/state"
)

// SimOptions are the options of NewSim.
type SimOptions struct {
	// Seed fixes every random number of the match, Tick.Secret's too.
	Seed uint64
	// TickRate replaces the Game's, unless it is zero.
	TickRate int
	// Settings go to Game.Setup.
	Settings map[string]string
}

// Sim steps a game offline, as its host would, for unit tests and training modes.
type Sim[S, I any] struct {
	game  *Game[S, I]
	world *state.World
	state *S
	tick  *Tick[I]

	seats    []*simSeat[I]
	last     Player
	commands []simCommand

	// Scratch for SetInput.
	given   *I
	pending state.Record
}

type simSeat[I any] struct {
	state.Seat
	next    state.Record
	down    state.Record // the buttons as SetInput last had them
	input   I
	seated  bool
	leaving LeaveReason
}

type simCommand struct {
	sender Player
	field  *state.Field
	record state.Record
}

// NewSim sets up a match with no players.
func NewSim[S, I any](game *Game[S, I], opts SimOptions) (*Sim[S, I], error) {
	plan, err := game.compile()
	rate := cmp.Or(opts.TickRate, game.tickRate())
	if err := cmp.Or(err, state.CheckTickRate(rate)); err != nil {
		return nil, err
	}
	sim := newSim(game, plan)
	sim.world.TickRate = rate
	var seed [32]byte
	binary.LittleEndian.PutUint64(seed[:], opts.Seed)
	err = sim.world.Start(rand.NewChaCha8(seed), opts.Settings, func() error {
		if game.Setup == nil {
			return nil
		}
		return game.Setup(sim.state, state.Handle[Setup](sim.world))
	})
	if err == nil {
		err = cmp.Or(sim.world.Freeze(), sim.world.Check())
	}
	if err != nil {
		return nil, err
	}
	return sim, nil
}

func newSim[S, I any](game *Game[S, I], plan *state.Plan) *Sim[S, I] {
	sim := &Sim[S, I]{game: game, given: new(I), pending: plan.Input.NewRecord()}
	sim.world, sim.state = state.NewWorld[S](plan, state.Deciding)
	sim.tick = state.Handle[Tick[I]](sim.world)
	return sim
}

// Tick is the number of Steps so far.
func (sim *Sim[S, I]) Tick() uint64 { return sim.world.Tick }

// State returns the live State, with the events of the last Step. It may be
// changed between Steps. Pointers to its rows last until the next call of Step,
// Join, As or Clone.
func (sim *Sim[S, I]) State() *S { return sim.state }

// Join adds a player, who joins on the next Step.
func (sim *Sim[S, I]) Join(who Identity) Player {
	sim.world.Settle()
	sim.last = max(sim.last, Player(sim.world.HighestPlayer())) + 1
	sim.newSeat(state.Seat{Player: state.Player(sim.last), Account: who.Account, Name: who.Name, Team: who.Team})
	return sim.last
}

func (sim *Sim[S, I]) newSeat(seat state.Seat) *simSeat[I] {
	s := &simSeat[I]{Seat: seat, next: sim.world.Plan.Input.NewRecord(), down: sim.world.Plan.Input.NewRecord()}
	sim.seats = append(sim.seats, s)
	return s
}

func (sim *Sim[S, I]) seat(p Player) *simSeat[I] {
	if i := slices.IndexFunc(sim.seats, func(s *simSeat[I]) bool { return Player(s.Player) == p }); i >= 0 {
		return sim.seats[i]
	}
	return nil
}

// Leave has a player leave on the first Step after the one in which they joined.
// As on a host, one who quits first stays for a Step in which their waiting
// commands run; other leavers' commands are dropped.
func (sim *Sim[S, I]) Leave(p Player, why LeaveReason) {
	if s := sim.seat(p); s != nil && s.leaving == 0 {
		s.leaving = max(why, Quit)
	}
}

// SetInput sets a player's input for the coming Steps. As in Session.Update, a
// field tagged press is true for one Step each time that it turns true.
func (sim *Sim[S, I]) SetInput(p Player, input I) {
	s, layout := sim.seat(p), sim.world.Plan.Input
	if s == nil {
		return
	}
	*sim.given = input
	sim.pending.Set(s.next)
	layout.PackInput(s.next, state.RefTo(sim.given))
	for _, i := range layout.Presses() {
		down := s.next.Words[i]
		s.next.Words[i], s.down.Words[i] = down&^s.down.Words[i]|sim.pending.Words[i], down
	}
}

// As returns the State, on which Commands.Send now sends as p, with no limit on the rate.
func (sim *Sim[S, I]) As(p Player) *S {
	sim.world.Settle()
	sim.world.Send = func(sender state.Player, field *state.Field, value state.Ref) error {
		p := cmp.Or(Player(sender), p)
		if sim.seat(p) == nil {
			return fmt.Errorf("player %d is not in the match", p)
		}
		record := field.Layout.NewRecord()
		if err := field.Layout.PackCommand(record, value); err != nil {
			return err
		}
		sim.commands = append(sim.commands, simCommand{p, field, record})
		return nil
	}
	return sim.state
}

// Clone returns a match that goes on from here just as this one would, and shares nothing
// with it. That is a training mode's save, and a Clone of the save restores it. It has
// the tick, the players, their inputs and waiting commands, but not the last Step's events.
// It fails only if a field of the State fails to marshal.
func (sim *Sim[S, I]) Clone() (*Sim[S, I], error) {
	sim.world.Settle()
	twin := newSim(sim.game, sim.world.Plan)
	if err := cmp.Or(sim.world.Freeze(), twin.world.CopyFrom(sim.world)); err != nil {
		return nil, err
	}
	twin.last, twin.commands = sim.last, slices.Clone(sim.commands) // their records never change
	for _, s := range sim.seats {
		own := twin.newSeat(s.Seat)
		own.next.Set(s.next)
		own.down.Set(s.down)
		if own.seated, own.leaving = s.seated, s.leaving; own.seated {
			own.Input = state.RefTo(&own.input)
			twin.world.ReplaceSeat(&own.Seat)
		}
	}
	return twin, nil
}

// Step runs one tick. It reports what would stop a host, such as a string past
// its max, and refuses to go on after the match has ended.
func (sim *Sim[S, I]) Step() error {
	w := sim.world
	if w.Ended {
		return errors.New("the match has ended")
	}
	w.Settle()
	failed := w.Freeze() // a test may set const fields between Steps
	w.EndTick()
	w.Tick++
	sim.seats = slices.DeleteFunc(sim.seats, sim.ready)
	failed = cmp.Or(failed, sim.deliver())
	send := w.Send
	w.Send = nil // as on a host, Step is no player
	sim.game.Step(sim.state, sim.tick)
	w.Send = send
	w.Settle()
	for _, kick := range w.Kicks {
		sim.Leave(Player(kick.Player), Kicked)
	}
	return cmp.Or(failed, w.Check())
}

// deliver hands Step the waiting commands of the players who are still there.
func (sim *Sim[S, I]) deliver() (failed error) {
	for _, c := range sim.commands {
		if sim.seat(c.sender) == nil {
			continue
		}
		log := sim.world.Commands[c.field.Index]
		if err := log.Layout.Accept(log.Add(state.Entry{Player: state.Player(c.sender)}), c.record); err != nil {
			log.Retract()
			failed = cmp.Or(failed, err)
		}
	}
	sim.commands = sim.commands[:0]
	return failed
}

// ready prepares a seat for the tick, and reports whether its player is gone.
func (sim *Sim[S, I]) ready(s *simSeat[I]) bool {
	w, layout := sim.world, sim.world.Plan.Input
	switch {
	case !s.seated:
		s.seated, s.Input = true, state.RefTo(&s.input)
		w.Join(&s.Seat)
	case s.leaving == Quit && slices.ContainsFunc(sim.commands, func(c simCommand) bool { return c.sender == Player(s.Player) }):
	case s.leaving != 0:
		w.Leave(s.Player, uint8(s.leaving))
		return true
	}
	s.InputTick = w.Tick
	layout.UnpackInput(s.Input, s.next)
	layout.Release(s.next)
	return false
}

// Results returns what Step gave to Tick.End, and whether it has called it.
func (sim *Sim[S, I]) Results() (results []Result, ended bool) {
	for _, r := range sim.world.Results {
		results = append(results, Result{Player(r.Player), r.Rank, r.Score})
	}
	return results, sim.world.Ended
}
