package check

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// cast makes up the turns of the first run: who comes and goes, and what they do.
type cast struct {
	*checker
	host, view *model.World
	random     *rand.Rand
	actors     []*actor // in order
	last       state.Player
	exits      []uint64 // the ticks on which somebody leaves
	openings   []uint64 // and those on which somebody joins
	turn       *turn    // the newest
	acting     *actor
	hookErr    error // the first from Stop, or from what Leave returned
}

func (c *checker) newCast(host *model.World, ticks uint64) *cast {
	k := &cast{checker: c, host: host, view: c.Rules.NewWorld(state.Viewing), random: rand.New(rand.NewPCG(c.Seed, 2)), turn: &turn{}}
	k.view.Send = k.send
	// Players come two by two. They leave late, since that may end the match.
	for i := range uint64(c.Players) {
		k.openings = append(k.openings, 1+min(i/2, ticks/10))
	}
	k.exits = []uint64{ticks * 6 / 10, ticks * 8 / 10}
	return k
}

// next runs the hooks and the bots. The frame is the host's, as Step left it.
func (k *cast) next(frame *state.World) (t *turn, err error) {
	if err := k.show(frame); err != nil {
		return nil, err
	}
	k.afterStep()
	tick, t := k.host.Tick+1, &turn{}
	k.turn = t
	for _, kick := range k.host.Kicks {
		k.leave(slices.IndexFunc(k.actors, func(a *actor) bool { return a.seat.Player == kick.Player }), sametick.Kicked)
	}
	if i := slices.Index(k.exits, tick); i >= 0 && len(k.actors) > 0 {
		k.leave(k.random.IntN(len(k.actors)), [...]sametick.LeaveReason{sametick.Quit, sametick.TimedOut}[i])
	}
	for ; len(k.openings) > 0 && k.openings[0] <= tick; k.openings = k.openings[1:] {
		if err := k.join(); err != nil {
			return nil, err
		}
	}
	for _, k.acting = range k.actors {
		t.inputs = append(t.inputs, k.act(k.acting))
	}
	k.Joins, k.Leaves, k.Commands = k.Joins+len(t.joined), k.Leaves+len(t.left), k.Commands+len(t.commands)
	if !state.Same(k.host.World, frame) {
		t.hooks, err = encode(k.host.World, frame)
	}
	return t, err
}

// show gives the bots the last frame, with its public events.
func (k *cast) show(frame *state.World) error {
	err := k.view.CopyFrom(frame)
	for field, events := range k.turn.output.events {
		l := k.view.Events[field]
		for _, e := range events {
			if !e.Private {
				err = cmp.Or(err, l.Layout.Unpack(l.Add(e.Entry), e.value, state.Exact))
			}
		}
	}
	return err
}

func (k *cast) afterStep() {
	for _, a := range k.actors {
		if a.seated != nil {
			a.seated(k.host.World, a.seat.Player)
			a.seated = nil
		}
	}
	if k.host.Tick > 0 {
		k.Hooks.AfterTick(k.host.World)
	}
}

func (k *cast) join() error {
	k.last = max(k.last, k.host.HighestPlayer()) + 1
	who := sametick.Identity{Account: fmt.Sprint("bot-", k.last), Name: fmt.Sprint("Bot ", k.last)}
	seated, err := k.Hooks.Admit(context.Background(), who, "")
	if err != nil {
		return fmt.Errorf("the Admit hook refused %s, who has no credential: %w", who.Name, err)
	}
	a := k.newActor(state.Seat{Player: k.last, Account: who.Account, Name: who.Name}, seated)
	k.actors, k.turn.joined = append(k.actors, a), append(k.turn.joined, a.seat)
	return nil
}

// leave takes out actor i, if there is one. Another takes their place half a second later.
func (k *cast) leave(i int, why sametick.LeaveReason) {
	if i < 0 {
		return
	}
	k.dismiss(k.actors[i], why)
	k.turn.left = append(k.turn.left, state.Departure{Player: k.actors[i].seat.Player, Reason: uint8(why)})
	k.actors, k.openings = slices.Delete(k.actors, i, i+1), append(k.openings, k.host.Tick+2+uint64(k.TickRate)/2)
}

func (k *cast) dismiss(a *actor, why sametick.LeaveReason) {
	if save := k.Hooks.Leave(k.host.World, a.seat.Player, sametick.Identity{Account: a.seat.Account, Name: a.seat.Name}, why); save != nil {
		model.RunJob(func(ctx context.Context) { k.hookErr = cmp.Or(k.hookErr, save(ctx)) })
	}
}

// stop gives the hooks the end that they are promised.
func (k *cast) stop(played bool) {
	if k.host.Settle(); played {
		k.afterStep()
	}
	for _, a := range k.actors {
		k.dismiss(a, sametick.MatchEnded)
	}
	k.hookErr = cmp.Or(k.hookErr, k.Hooks.Stop(k.host.World))
}
