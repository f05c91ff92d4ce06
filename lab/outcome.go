package lab

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// outcome is what the bots achieved, as the host saw it.
type outcome struct {
	happened []int64                                    // by field
	ask      func(w *state.World, p state.Player) int64 // nil if the game has no Score
	last     map[state.Player]int64
	score    *int64
}

func newOutcome[S, I any](game *sametick.Game[S, I], plan *state.Plan) outcome {
	o := outcome{happened: make([]int64, len(plan.Events)), last: map[state.Player]int64{}}
	if game.Score != nil {
		o.score = new(int64)
		o.ask = func(w *state.World, p state.Player) int64 {
			return game.Score(state.As[S](w.Root()), sametick.Player(p))
		}
	}
	return o
}

// watchTicks has the newest host's ticks observed.
func (m *match) watchTicks(hooks *model.Hooks) {
	own := hooks.AfterTick
	hooks.AfterTick = func(w *state.World) {
		if own(w); w != m.host.World() {
			return
		}
		if m.playing {
			m.outcome.count(w)
		}
		if m.sharesInputs() {
			m.truth.record(w)
			m.truth.catchUp()
		}
	}
}

func (o *outcome) count(w *state.World) {
	for field, log := range w.Events {
		o.happened[field] += int64(len(log.Entries))
	}
	if o.ask == nil {
		if len(w.Results) > 0 {
			o.score = new(int64)
		}
		for _, r := range w.Results {
			*o.score += r.Score
		}
		return
	}
	for _, p := range w.Players {
		points := o.ask(w, p)
		if last, known := o.last[p]; known { // what a player starts with was not earned
			*o.score += max(points-last, 0)
		}
		o.last[p] = points
	}
}

func (o *outcome) report(plan *state.Plan) (happened map[string]int64, score *int64) {
	happened = map[string]int64{}
	for i, field := range plan.Events {
		happened[field.Name] = o.happened[i]
	}
	return happened, o.score
}

// progress tells Options.Progress how far a run has come.
type progress struct {
	tell         func(share float64) // or nil
	length, told time.Duration
}

func (p *progress) reach(now time.Duration) {
	if p.tell != nil && now >= p.told+time.Second {
		p.told = now.Truncate(time.Second)
		p.tell(min(p.told.Seconds()/p.length.Seconds(), 1))
	}
}
