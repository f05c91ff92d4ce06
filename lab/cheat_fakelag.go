package lab

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model/snapshots"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/tally"
)

const (
	// overreach is how far past the maximum rewind the cheater tries to shoot.
	overreach = 500 * time.Millisecond
	// ageSlack allows for telling a row's age from a position that was rounded and blended.
	ageSlack = 100 * time.Millisecond
	// ageEvery is the ticks from one look through the cheater's eyes to the next.
	ageEvery = 5
	// fewestAges is how many each way must have.
	fewestAges = 5
)

// fakeLag first claims an old view time. Later it sits on what arrives, so that its
// view is really that old, and its acknowledgements bear it out. The judge tells the age of each
// row that SeenBy would give Step from where that row has been.
func fakeLag(c *cheater) (scheme, error) {
	rules := c.match.rules
	if !slices.ContainsFunc(rules.Plan.Tables, func(f *state.Field) bool { return f.Rewind && located(f.Layout) }) {
		return scheme{}, errors.New("no table has both the tag rewind and a position, so there is no past to shoot into")
	}
	limit := max(cmp.Or(c.match.maxRewind, snapshots.DefaultMaxRewind), 0)
	lag, rows := limit+overreach, scratchRows(rules.NewWorld(state.Viewing).World)
	c.lies.Backdate = lag
	var past truth
	var ages [2]tally.Durations // by way
	note := func(store *state.Store, m state.Meta, row state.Ref) {
		age, known := past.age(m, store.Layout.Locate(row))
		// Such rows are shown late to everyone.
		if age -= store.Policy.Interval; store.Policy.Reckon > 0 {
			age -= ageSlack
		}
		if known && c.secondWay() {
			ages[1].Add(age)
		} else if known {
			ages[0].Add(age)
		}
	}
	due := func(w *state.World, store *state.Store) bool {
		return c.cheating() && w.Tick%ageEvery == 0 && store.Rewind && located(store.Layout)
	}
	return scheme{
		look: func(*state.World) {
			if c.secondWay() {
				// A jump would look like a lost connection.
				c.client().Config.Lies.Backdate, c.hold = 0, min(c.hold+c.match.frame/2, lag)
			}
		},
		start: func(w *state.World) error {
			past = truth{world: w, ticks: make([]truthTick, ticks(w, 2*lag+time.Second))}
			return nil
		},
		afterTick: past.record,
		// Under owners, the Step that judges the cheater's shots is its own.
		step: func(w *state.World, honest func()) {
			for _, store := range w.Tables {
				for i := 0; c.match.sync == sametick.Owners && due(w, store) && i < min(len(store.Meta()), truthRows); i++ {
					if m := store.Meta()[i]; !m.Predicted {
						note(store, m, store.Row(i))
					}
				}
			}
			honest()
		},
		beforeStep: func(w *state.World) {
			for _, store := range w.Tables {
				if c.match.sync == sametick.Owners || c.seat(w) == 0 || !due(w, store) {
					continue
				}
				var sight state.Sight
				if w.Sight != nil {
					sight = w.Sight(c.seat(w), store.Index)
				}
				for i := 0; sight == nil && i < min(len(store.Meta()), truthRows); i++ {
					note(store, store.Meta()[i], store.Row(i))
				}
				for i := 0; sight != nil && i < min(sight.Len(), truthRows); i++ {
					if m, ok := sight.Show(i, rows[store.Index]); ok {
						note(store, m, rows[store.Index])
					}
				}
			}
		},
		untried: func(r *Report) string {
			if why := cutShort(r); why != "" || min(ages[0].Count(), ages[1].Count()) >= fewestAges {
				return why
			}
			return "too few of the rows that it saw were in a place that tells their age"
		},
		verdict: func(*Report) verdict {
			count := int(ages[0].Count() + ages[1].Count())
			if count == 0 {
				return verdict{evidence: "the cheater saw no row in a place that tells its age: each stood still, or went round and round"}
			}
			claimed, held := ages[0].Milliseconds(90), ages[1].Milliseconds(90)
			return verdict{count, max(claimed, held) > float64((limit + max(ageSlack, 2*c.match.host.TickLength())).Milliseconds()), fmt.Sprintf(
				"the cheater asked for %v, and was rewound by %.0f ms on its word and %.0f ms by holding packets back; the limit is %v", lag, claimed, held, limit)}
		},
	}, nil
}

// age is how long before the host's tick a row was at a place. It is unknown for one that stayed there, or came by twice.
func (t *truth) age(m state.Meta, place state.Point) (time.Duration, bool) {
	newest := t.world.Tick
	if _, recorded := t.find(m, newest); !recorded {
		newest--
	}
	var distances []float64
	for back := range min(uint64(len(t.ticks)), newest) {
		distance := math.Inf(1)
		if at, ok := t.find(m, newest-back); ok {
			distance = math.Sqrt(at.Squared(place))
		}
		distances = append(distances, distance)
	}
	if len(distances) < 2 {
		return 0, false
	}
	nearest := slices.Index(distances, slices.Min(distances))
	stride := math.Abs(distances[max(nearest, 1)] - distances[max(nearest, 1)-1])
	if stride == 0 || math.IsNaN(stride) || math.IsInf(stride, 0) {
		return 0, false
	}
	near := func(d float64) bool { return d <= distances[nearest]+stride }
	back := slices.IndexFunc(distances, near)
	if passed := back + int(ticks(t.world, ageSlack)) + 2; passed < len(distances) && slices.ContainsFunc(distances[passed:], near) {
		return 0, false
	}
	return time.Duration(t.world.Tick-newest+uint64(back)) * state.TickLength(t.world.TickRate), true
}
