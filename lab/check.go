package lab

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/internal/check"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/internal/state"
)

// CheckOptions are the options of Check. The zero value is four players for a minute.
type CheckOptions[S any] struct {
	// Players is how many play at once, up to 4,096. Zero means 4.
	Players int
	// For is how long they play, in the game's time, up to a day. Zero means a
	// minute, or less if Setup says that the match Lasts less.
	For time.Duration
	// Seed picks the match, the bots and the rollbacks.
	Seed uint64
	// Depth is the most ticks that a rollback goes back, up to 256. Zero means 8.
	Depth int

	// TickRate, Settings and Hooks are as in Options. The hooks run once, and need
	// not be deterministic: what they write is repeated with the inputs.
	TickRate int
	Settings map[string]string
	Hooks    sametick.Hooks[S]
}

// CheckReport is what Check found.
type CheckReport struct {
	Game string `json:"game"`
	Seed uint64 `json:"seed"`
	// Deterministic says that every run of every tick had one outcome.
	Deterministic bool `json:"deterministic"`
	// FirstDifference is nil if so. Otherwise Hint gives its likely causes.
	FirstDifference *Difference `json:"first_difference"`
	Hint            string      `json:"hint,omitempty"`

	// Ticks is how far the match got, and Steps how often Step ran for that.
	Ticks int `json:"ticks"`
	Steps int `json:"steps"`
	// Joins, Leaves and Commands count what entered those ticks beside inputs.
	Joins    int `json:"joins"`
	Leaves   int `json:"leaves"`
	Commands int `json:"commands"`
}

const (
	mostChecked  = 4096
	deepestCheck = 256
	checkMemory  = 64 << 20
)

// Check looks for what would make peers drift apart under lockstep, bucket or
// rollback. It plays the game's Bot, or random inputs if there is none, rolls
// back on every tick, and then plays it all again. docs/lab-reference.md has the details.
//
// A game that is not deterministic is no error: the report says so. Check may
// sleep for up to a second, so that the two runs see different wall clocks.
func Check[S, I any](game *sametick.Game[S, I], opts CheckOptions[S]) (*CheckReport, error) {
	rules, err := model.Bind(game)
	if err != nil {
		return nil, err
	}
	cfg := check.Config{
		Rules: rules, Hooks: model.BindHooks(opts.Hooks), Players: cmp.Or(opts.Players, 4), For: opts.For, Seed: opts.Seed,
		TickRate: cmp.Or(opts.TickRate, rules.TickRate), Settings: opts.Settings, Depth: cmp.Or(opts.Depth, 8),
		Memory: checkMemory, Pause: untilNextSecond(),
	}
	switch err := state.CheckTickRate(cfg.TickRate); {
	case err != nil:
		return nil, err
	case cfg.Players < 1 || cfg.Players > mostChecked:
		return nil, fmt.Errorf("%d players are out of range; use 1 to %d", cfg.Players, mostChecked)
	case cfg.For < 0 || cfg.For > longestRun:
		return nil, fmt.Errorf("a check of %v is out of range; it may last up to %v", cfg.For, longestRun)
	case cfg.Depth < 1 || cfg.Depth > deepestCheck:
		return nil, fmt.Errorf("a rollback depth of %d is out of range; use 1 to %d", cfg.Depth, deepestCheck)
	}
	if game.Bot != nil {
		cfg.NewBot = func(view *state.World, me state.Player, seed uint64) check.Bot {
			play, input := game.Bot(sametick.Player(me), seed), new(I)
			return func(elapsed time.Duration) state.Ref {
				*input = play(state.As[S](view.Root()), elapsed)
				return state.RefTo(input)
			}
		}
	}
	result, err := check.Run(cfg)
	if err != nil {
		return nil, err
	}
	r := &CheckReport{
		Game: game.Name, Seed: opts.Seed, Deterministic: result.Finding == nil,
		Ticks: result.Ticks, Steps: result.Steps, Joins: result.Joins, Leaves: result.Leaves, Commands: result.Commands,
	}
	if f := result.Finding; f != nil {
		r.FirstDifference, r.Hint = &Difference{Tick: f.Tick, Path: f.Path, Text: f.Text}, f.Hint
	}
	return r, nil
}

// untilNextSecond returns what sleeps until the wall clock has left its present second.
func untilNextSecond() func() {
	next := time.Now().Truncate(time.Second).Add(time.Second)
	return func() { time.Sleep(min(time.Until(next), time.Second)) }
}
