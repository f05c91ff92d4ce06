package check

import (
	"errors"
	"fmt"
	"time"

	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// actor is one player of the first run.
type actor struct {
	seat   state.Seat
	seated model.Seated // until it has run
	bot    Bot
	ticks  int          // that it has played
	down   state.Record // the buttons as the bot last had them
	sent   []float64    // commands in this second, by field
}

func (k *cast) newActor(seat state.Seat, seated model.Seated) *actor {
	plan := k.Rules.Plan
	a := &actor{seat: seat, seated: seated, down: plan.Input.NewRecord(), sent: make([]float64, len(plan.Commands))}
	if k.NewBot != nil {
		a.bot = k.NewBot(k.view.World, seat.Player, k.random.Uint64())
	} else {
		a.bot = k.improvise()
	}
	return a
}

// improvise stands in for a game's Bot. It holds each random input for a few
// ticks, and sends about one random command a second for each field.
func (k *cast) improvise() Bot {
	input := k.Rules.NewInput()
	return func(time.Duration) state.Ref {
		if k.random.IntN(4) == 0 {
			k.Rules.Plan.Input.Invent(input, k.random, k.view.World)
		}
		for _, l := range k.view.Commands {
			if k.random.IntN(k.TickRate) == 0 {
				value := l.Add(state.Entry{})
				l.Layout.Invent(value, k.random, k.view.World)
				_ = k.send(0, l.Field, value) // one over the rate is dropped
				l.Retract()
			}
		}
		return input
	}
}

// act gives the actor's input as a session would send it.
func (k *cast) act(a *actor) state.Record {
	layout := k.Rules.Plan.Input
	record := layout.NewRecord()
	if a.ticks++; a.ticks == 1 {
		return record // it has not been shown its own arrival yet
	}
	if a.ticks%k.TickRate == 0 {
		clear(a.sent)
	}
	input := a.bot(time.Duration(a.ticks-1) * time.Second / time.Duration(k.TickRate))
	layout.ForgetPlayersAbove(input, k.last)
	layout.PackInput(record, input)
	for _, i := range layout.Presses() {
		record.Words[i], a.down.Words[i] = record.Words[i]&^a.down.Words[i], record.Words[i]
	}
	return record
}

var errTooOften = errors.New("commands are being sent faster than their field's rate")

func (k *cast) send(sender state.Player, field *state.Field, value state.Ref) error {
	a := k.acting
	switch {
	case sender != 0 && sender != a.seat.Player:
		return fmt.Errorf("player %d is not this bot", sender)
	case a.sent[field.Index] >= field.Rate:
		return errTooOften
	}
	record := field.Layout.NewRecord()
	field.Layout.ForgetPlayersAbove(value, k.last)
	if err := field.Layout.PackCommand(record, value); err != nil {
		return err
	}
	a.sent[field.Index]++
	k.turn.commands = append(k.turn.commands, command{a.seat.Player, field.Index, record})
	return nil
}
