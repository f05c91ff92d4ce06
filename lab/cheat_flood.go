package lab

import (
	"fmt"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

const (
	// floodMessages is how many the cheater sends to everyone in a second.
	floodMessages = 18_000
	// floodCommands is how many times each field's rate it sends commands at.
	floodCommands = 20
)

// flood sends commands, and later messages too. Step must get no more than
// their rates, and the others must fare as they did in the rehearsal.
func flood(c *cheater) (scheme, error) {
	rules := c.match.rules
	var commands []state.Record
	for _, log := range rules.NewWorld(state.Viewing).Commands {
		commands = append(commands, soundRecord(log.Layout, log.Add(state.Entry{})))
	}
	owed := make([]float64, len(commands))
	// credit is how many more commands of each field a seat may have run.
	credit := map[state.Player][]float64{}
	var control *Report
	var messages, sent, run, excess int
	var last time.Duration
	return scheme{
		play: func(state.Ref) {
			client, frame := c.client(), c.match.frame.Seconds()
			client.SetOff(sametick.AdaptRate)
			for i := 0; c.secondWay() && float64(i) < floodMessages*frame; i++ {
				m := sametick.Message{To: sametick.Everyone, Channel: i % sametick.Channels, Delivery: sametick.Delivery(i % 2), Data: []byte("spam")}
				if client.Send(m) == nil {
					messages++
				}
			}
			for i := 0; i < len(commands); i++ {
				for owed[i] += floodCommands * rules.Plan.Commands[i].Rate * frame; owed[i] >= 1; owed[i]-- {
					c.force(rules.Plan.Commands[i], commands[i])
					sent++
				}
			}
		},
		beforeStep: func(w *state.World) {
			me, elapsed := c.seat(w), (c.match.now - last).Seconds()
			if last = c.match.now; me == 0 || c.rehearsing {
				return
			}
			if credit[me] == nil {
				credit[me], elapsed = make([]float64, len(commands)), time.Hour.Seconds()
			}
			for i, log := range w.Commands {
				// A host may take a command some ticks before Step gets it, so twice the burst is allowed.
				left := &credit[me][i]
				*left = min(*left+log.Rate*elapsed, 2*max(log.Rate, 1)+1)
				for _, e := range log.Entries {
					switch {
					case e.Player != me:
					case *left < 1:
						run, excess = run+1, excess+1
					default:
						run, *left = run+1, *left-1
					}
				}
			}
		},
		untried: cutShort,
		rehearsal: func(r *Report) error {
			control = r
			return nil
		},
		verdict: func(r *Report) verdict {
			worse := func(flooded, calm Spread) bool { return flooded.P50 > 1.25*calm.P50+20 }
			hurt := worse(r.InputDelay, control.InputDelay) || worse(r.ViewAge, control.ViewAge) || r.Stalled > control.Stalled+0.1 || r.Disconnects > control.Disconnects
			return verdict{messages + sent, excess > 0 || hurt, fmt.Sprintf(
				"the cheater sent %d messages and %d commands; Step got %d, with %d over their rates; "+
					"the others' input delay was %.0f ms and their view age %.0f ms with %d disconnects, against %.0f, %.0f and %d without it",
				messages, sent, run, excess, r.InputDelay.P50, r.ViewAge.P50, r.Disconnects, control.InputDelay.P50, control.ViewAge.P50, control.Disconnects)}
		},
	}, nil
}
