package lab

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

// wildSpell is how many inputs in a row break their tags, and then how many keep to them.
const wildSpell = 5

const (
	// forgeryGap is the least time from one forged command to the next.
	forgeryGap = 500 * time.Millisecond
	// obeyTime is how long a forbidden command has to show an effect.
	obeyTime = 3 * time.Second
	// forgedFields bounds the numbers, and the strings and slices, of one type that are tried.
	forgedFields = 16
)

// wildWords are far out of range as counts of steps, or NaN or infinite as floats of either size.
var wildWords = [...]int64{
	int64(math.Float32bits(float32(math.NaN()))), int64(math.Float64bits(math.NaN())),
	int64(math.Float32bits(float32(math.Inf(1)))), int64(math.Float64bits(math.Inf(1))), -1, 1<<62 - 1, -1 << 62, math.MaxInt32, math.MaxInt8,
}

// spoil returns records that would break a layout's tags, each in one field, if they were taken as they are.
func spoil(l *state.Layout, scratch state.Ref) (spoilt []state.Record) {
	sound := soundRecord(l, scratch)
	try := func(change func(state.Record)) bool {
		r := l.NewRecord()
		r.Set(sound)
		change(r)
		broken := l.Unpack(scratch, r, state.Coarse) != nil || l.Validate(scratch) != nil
		if broken {
			spoilt = append(spoilt, r)
		}
		return broken
	}
	for i := range min(len(sound.Words), forgedFields) {
		for found, j := 0, 0; found < 2 && j < len(wildWords); j++ {
			if try(func(r state.Record) { r.Words[i] = wildWords[j] }) {
				found++
			}
		}
	}
	for i := range min(len(sound.Blobs), forgedFields) {
		try(func(r state.Record) { r.Blobs[i] = "\xc3\x28\xff" })
		try(func(r state.Record) { r.Blobs[i] = strings.Repeat("long ", 1000) })
	}
	return spoilt
}

// soundRecord is the value nearest to zero that keeps to its tags.
func soundRecord(l *state.Layout, scratch state.Ref) state.Record {
	r := l.NewRecord()
	// Neither can fail, as the value has no blob to get wrong.
	_ = l.Accept(scratch, l.Zero())
	_ = l.Pack(r, scratch, state.Coarse, r)
	return r
}

// force sends a command past the checks of the cheater's own client.
func (c *cheater) force(f *state.Field, r state.Record) {
	var w wire.Writer
	f.Layout.WriteDelta(&w, r, f.Layout.Zero())
	_ = c.client().Side().Command(0, f.Index, w.Bytes()) // its own queue may be full
}

// badCommand spoils every other input, and takes turns with each way to spoil a command,
// a message that only a host may send, and the game's own forbidden command.
func badCommand(c *cheater) (scheme, error) {
	rules := c.match.rules
	type order struct {
		obeyed func(*state.World) bool
		until  time.Duration
	}
	var orders []order
	var inputs, commands, forbidden, broken int
	var first error
	note := func(err error) {
		if first = cmp.Or(first, err); err != nil {
			broken++
		}
	}
	var tricks []func()
	for i, log := range rules.NewWorld(state.Viewing).Commands {
		for _, r := range spoil(log.Layout, log.Add(state.Entry{})) {
			tricks = append(tricks, func() { c.force(rules.Plan.Commands[i], r) })
		}
	}
	tricks = append(tricks, func() { _ = c.client().Usurp() }) // as above
	wild, given := spoil(rules.Plan.Input, rules.NewInput()), 0
	c.lies.Input = func(packed state.Record) {
		if given++; len(wild) > 0 && c.cheating() && given/wildSpell%2 == 0 {
			packed.Set(wild[inputs%len(wild)])
			inputs++
		}
	}
	var next time.Duration
	return scheme{
		play: func(state.Ref) {
			client := c.client()
			if c.match.now < next {
				return
			}
			client.SetOff(sametick.Predict) // or it would choke on its own forgeries
			// One that gets it removed must not take the next with it.
			next = c.match.now + forgeryGap + 2*client.Stats().RTT
			if c.forbidden != nil && forbidden <= commands/len(tricks) {
				if obeyed := c.forbidden(client.View(), client.Player()); obeyed != nil {
					orders, forbidden = append(orders, order{obeyed, c.match.now + obeyTime}), forbidden+1
					return
				}
			}
			tricks[commands%len(tricks)]()
			commands++
		},
		untried: func(*Report) string {
			switch {
			case c.forbidden != nil && forbidden == 0:
				return "Cheats.Forbidden never sent a command"
			case commands < len(tricks) || inputs < len(wild):
				return fmt.Sprintf("it got to %d of its %d forgeries; play for longer", min(commands, len(tricks))+min(inputs, len(wild)), len(tricks)+len(wild))
			}
			return ""
		},
		beforeStep: func(w *state.World) {
			if seat := w.Seat(c.seat(w)); seat != nil && seat.Input != (state.Ref{}) {
				note(w.Plan.Input.Validate(seat.Input))
			}
			for _, log := range w.Commands {
				for i := range log.Entries {
					note(log.Layout.PackCommand(log.Layout.NewRecord(), log.Value(i)))
				}
			}
		},
		afterTick: func(w *state.World) {
			orders = slices.DeleteFunc(orders, func(o order) bool {
				obeyed := o.obeyed(w)
				if obeyed {
					note(fmt.Errorf("a forbidden command was obeyed on tick %d", w.Tick))
				}
				return obeyed || c.match.now > o.until
			})
		},
		verdict: func(*Report) verdict {
			tried := fmt.Sprintf("the cheater forged %d inputs and %d commands, and gave %d forbidden ones", inputs, commands, forbidden)
			if broken > 0 {
				return verdict{inputs + commands + forbidden, true, fmt.Sprintf("%s; %d got through, and the first: %v", tried, broken, first)}
			}
			return verdict{inputs + commands + forbidden, false, tried + "; none reached Step as it was, or was obeyed"}
		},
	}, nil
}
