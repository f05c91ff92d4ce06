package check_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crowd"
	"github.com/sametick/sametick/examples/duel"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/internal/check"
	"github.com/sametick/sametick/internal/model"
	"github.com/sametick/sametick/lab"
)

func passes[S, I any](t *testing.T, g *sametick.Game[S, I], opts lab.CheckOptions[S]) (r *lab.CheckReport) {
	synctest.Test(t, func(t *testing.T) {
		var err error
		if r, err = lab.Check(g, opts); err != nil || !r.Deterministic || r.FirstDifference != nil || r.Hint != "" {
			t.Fatalf("%s, seed %d: got %+v, %v", g.Name, opts.Seed, r, err)
		}
	})
	return r
}

func TestTheExamplesAreDeterministic(t *testing.T) {
	const length = 8 * time.Second
	passes(t, &arena.Game, lab.CheckOptions[arena.State]{For: length})
	passes(t, &crowd.Game, lab.CheckOptions[crowd.State]{For: length, Settings: map[string]string{"walkers": "300"}})
	passes(t, &duel.Game, lab.CheckOptions[duel.State]{For: length, Players: 2})
	if r := passes(t, &skirmish.Game, lab.CheckOptions[skirmish.State]{For: length, Depth: 2}); r.Commands == 0 {
		t.Errorf("the bots' commands did not reach Step: %+v", r)
	}
}

func TestASoundGamePassesWithJoinsLeavesAndCommands(t *testing.T) {
	for seed := range uint64(4) {
		opts := lab.CheckOptions[world]{Seed: seed, For: 5 * time.Second, Players: 1 + 2*int(seed), Depth: 1 + 5*int(seed)}
		r := passes(t, sound(), opts)
		// In each run a tick has a wrong guess, its first Step, and at least one more.
		if r.Ticks != 100 || r.Steps < 6*r.Ticks || r.Joins != opts.Players+2 || r.Leaves != 2 || r.Commands == 0 {
			t.Errorf("seed %d: got %+v", seed, r)
		}
		if again := passes(t, sound(), opts); *again != *r {
			t.Errorf("seed %d gave %+v and then %+v", seed, r, again)
		}
	}
}

func TestRestartsKicksAndEndsPass(t *testing.T) {
	r := passes(t, with(1, func(s *world, t *tick) {
		switch t.Number() {
		case 5:
			t.Kick(1, "idle")
		case 7:
			*s = world{}
			s.Units.Spawn(2, unit{})
		case 30:
			t.End(sametick.Result{Player: 2, Rank: 1})
		}
	}), lab.CheckOptions[world]{})
	if r.Ticks != 30 || r.Leaves != 1 || r.Joins != 5 {
		t.Errorf("got %+v", r)
	}
}

func TestHooksRunOnceAndMayBeRandom(t *testing.T) {
	var admits, leaves, saves, ticks, stops int
	var reached bool
	passes(t, with(1, func(s *world, _ *tick) {
		s.Score[1] += s.Score[0]
		reached = reached || s.Level[5] == 5 && s.Units.Len() > 50
	}), lab.CheckOptions[world]{For: 5 * time.Second, Hooks: sametick.Hooks[world]{
		Start: func(s *world) error { s.Level[5], s.Score[0] = 5, rand.Int64(); return nil },
		Admit: func(context.Context, sametick.Identity, string) (func(*world, sametick.Player), error) {
			return func(s *world, p sametick.Player) { admits++; s.Units.Spawn(p, unit{Health: rand.Int32()}) }, nil
		},
		Leave: func(s *world, _ sametick.Player, _ sametick.Identity, _ sametick.LeaveReason) func(context.Context) error {
			leaves, s.Score[0] = leaves+1, rand.Int64()
			return func(context.Context) error { saves++; return nil }
		},
		AfterTick: func(s *world, _ uint64) {
			ticks++
			s.Hits.Emit(s.Units.Spawn(0, unit{Health: rand.Int32()}), hit{rand.Int32()})
		},
		Stop: func(*world, []sametick.Result) error { stops++; return nil },
	}})
	if admits != 6 || leaves != 6 || saves != 6 || ticks != 100 || stops != 1 || !reached {
		t.Errorf("got %d admits, %d leaves, %d saves, %d ticks and %d stops; Step saw their writes: %t", admits, leaves, saves, ticks, stops, reached)
	}
}

func TestALongRecordIsRepeatedInStretches(t *testing.T) {
	var pauses int64
	stretches := func(g *game) check.Result {
		rules, err := model.Bind(g)
		if err != nil {
			t.Fatal(err)
		}
		result, err := check.Run(check.Config{
			Rules: rules, Hooks: model.BindHooks(sametick.Hooks[world]{}), Players: 3, For: 5 * time.Second, TickRate: 20, Depth: 4,
			Memory: 8 << 10, Pause: func() { pauses++ },
		})
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
	if r := stretches(sound()); r.Finding != nil || r.Ticks != 100 || pauses < 5 {
		t.Errorf("got %+v in %d stretches", r, pauses)
	}
	r := stretches(with(77, func(s *world, t *tick) {
		if t.Number() == 77 {
			s.Score[0] = pauses
		}
	}))
	if r.Finding == nil || r.Finding.Tick != 77 || r.Finding.Path != "Score[0]" {
		t.Errorf("got %+v", r.Finding)
	}
}

func TestOtherFaultsAreErrors(t *testing.T) {
	type options = lab.CheckOptions[world]
	refuse := func(context.Context, sametick.Identity, string) (func(*world, sametick.Player), error) {
		return nil, errors.New("no ticket")
	}
	for want, c := range map[string]struct {
		game *game
		opts options
	}{
		"has no Step":                   {&game{Name: "x"}, options{}},
		"-1 players":                    {sound(), options{Players: -1}},
		"depth of 300":                  {sound(), options{Depth: 300}},
		"tick rate of 5000":             {sound(), options{TickRate: 5000}},
		"a check of 48h":                {sound(), options{For: 48 * time.Hour}},
		`unknown setting "size"`:        {sound(), options{Settings: map[string]string{"size": "3"}}},
		"no ticket":                     {sound(), options{Hooks: sametick.Hooks[world]{Admit: refuse}}},
		"Start hook: no disk":           {sound(), options{Hooks: sametick.Hooks[world]{Start: func(*world) error { return errors.New("no disk") }}}},
		"Step panicked on tick 7: oops": {with(7, func(*world, *tick) { panic("oops") }), options{}},
		"tick 7: check_test.world.Queue: a length of 5": {with(7, func(s *world, _ *tick) { s.Queue = make([]int32, 5) }), options{}},
		"Level: a const field changed":                  {with(7, func(s *world, _ *tick) { s.Level[9]++; s.Score[0] = int64(s.Level[9]) }), options{}},
	} {
		if r, err := run(t, c.game, c.opts); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %+v, %v; want an error with %q", r, err, want)
		}
	}
}
