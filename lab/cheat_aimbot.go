package lab

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/state"
)

// aimbot sends only inputs that a person could, so nothing prevents it.
func aimbot(c *cheater) (scheme, error) {
	if c.aim == nil {
		return scheme{}, errors.New("it must know how to aim; give the Game a Cheats.Aim")
	}
	layout, aimed := c.match.rules.Plan.Input, 0
	c.lies.Unblended = true // so that it aims from just where Step will fire from
	own, helped := layout.NewRecord(), layout.NewRecord()
	return scheme{
		play: func(input state.Ref) {
			c.client().SetOff(sametick.Smooth)
			layout.PackInput(own, input)
			c.aim(c.client().View(), c.client().Player(), input)
			if layout.PackInput(helped, input); !helped.Equal(own) {
				aimed++
			}
		},
		verdict: func(*Report) verdict {
			if aimed == 0 {
				return verdict{evidence: "Cheats.Aim changed no input"}
			}
			f := &c.match.fairness
			var means []string
			for _, name := range slices.Sorted(maps.Keys(f.cheating)) {
				text := fmt.Sprintf("the cheater's %s ranged from %.3g to %.3g", name, f.cheating[name].Low, f.cheating[name].High)
				if honest, ok := f.honest[name]; ok {
					text += fmt.Sprintf(", and the others' from %.3g to %.3g", honest.Low, honest.High)
				}
				means = append(means, text)
			}
			if len(means) == 0 {
				return verdict{aimed, true, "no Statistic had enough samples of the cheater; see Tick.Measure"}
			}
			return verdict{aimed, true, strings.Join(means, "; ")}
		},
	}, nil
}
