package lab_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/examples/crowd"
	"github.com/sametick/sametick/examples/skirmish"
	"github.com/sametick/sametick/lab"
)

func expect(t *testing.T, r *lab.Report, want lab.Outcome) {
	t.Helper()
	if c := r.Cheat; c.Outcome != want || c.HonestFlagged != 0 || r.Disconnects != 0 || !r.Converged {
		t.Errorf("seed %d under %v: want %s, and got %+v with %d disconnects, converged %t", r.Seed, r.Sync, want, *c, r.Disconnects, r.Converged)
	}
}

func TestTheArenaStopsOrCatchesEachCheatOnTheWorstCommonLink(t *testing.T) {
	t.Parallel()
	for cheat, kind := range map[lab.Cheat]string{
		lab.CheatSpeed: "speed", lab.CheatTeleport: "movement", lab.CheatTamper: "", lab.CheatReplay: "", lab.CheatDropDamage: "", lab.CheatWallhack: "",
		lab.CheatFakeLag: "", lab.CheatBadCommand: "command", lab.CheatFlood: "flood", lab.CheatAimbot: "outlier",
	} {
		r, want := run(t, &arena.Game, options{Cheat: cheat, Link: "bungie", For: time.Second, Seed: 1}), lab.Prevented
		if cheat == lab.CheatAimbot {
			want = lab.Detected
		}
		expect(t, r, want)
		if kind == "" && len(r.Violations) > 0 || kind != "" && (len(r.Violations) == 0 || r.Violations[0].Kind != kind || r.Violations[0].Player != 4) {
			t.Errorf("%s should be a violation of the kind %q, and gave %+v", cheat, kind, r.Violations)
		}
	}
}

func TestWhatAModelCannotStopIsReportedAsSucceeded(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		sync  sametick.Model
		cheat lab.Cheat
		want  lab.Outcome
	}{
		{sametick.Owners, lab.CheatSpeed, lab.Succeeded}, {sametick.Owners, lab.CheatTeleport, lab.Succeeded}, {sametick.Owners, lab.CheatDropDamage, lab.Succeeded},
		{sametick.Owners, lab.CheatFakeLag, lab.Succeeded}, {sametick.Bucket, lab.CheatFakeLag, lab.Prevented},
		{sametick.Owners, lab.CheatBadCommand, lab.Prevented}, {sametick.Lockstep, lab.CheatWallhack, lab.Succeeded},
		{sametick.Rollback, lab.CheatTeleport, lab.Prevented}, {sametick.Bucket, lab.CheatBadCommand, lab.Prevented}, {sametick.Lockstep, lab.CheatSpeed, lab.Prevented},
	} {
		opts := options{Cheat: c.cheat, Sync: c.sync, Topology: lab.Mesh, Players: 3, Link: "wifi", For: time.Second, Seed: 1, Turns: sametick.Turns{WaiveSecrets: true}}
		expect(t, run(t, &arena.Game, opts), c.want)
	}
}

func TestAFloodFromAFastLinkDoesNotSlowThoseOnSlowOnes(t *testing.T) {
	t.Parallel()
	expect(t, run(t, &arena.Game, options{Cheat: lab.CheatFlood, Link: "bungie", LinkFor: map[int]string{4: "lan"}, For: time.Second, Seed: 1}), lab.Prevented)
}

// trusting is a game that can be set to believe its clients.
type trusting struct {
	Runners sametick.Table[runner]
	Stings  sametick.Events[sting]
	Orders  sametick.Commands[order]
	Cards   sametick.Events[sting]
}

type runner struct {
	X       float64 `net:"precision=0.01,position"`
	Health  int32
	Ordered sametick.Player
}

type sting struct{ Victim sametick.Player }

type order struct {
	Runner sametick.Entity
	Force  float32 `net:"min=0,max=1"`
}

type stride struct {
	Seconds float64 // that the client's frame took
	Health  int32   // as the client has it
	X       float64 // likewise
}

// trustingGame has the hole that a cheat needs, if any.
func trustingGame(hole lab.Cheat) *sametick.Game[trusting, stride] {
	stung := func(s *trusting, p sametick.Player) (hit bool) {
		for e := range s.Stings.All() {
			hit = hit || e.Value.Victim == p
		}
		return hit
	}
	return &sametick.Game[trusting, stride]{
		Name: "trusting", TickRate: 30,
		Step: func(s *trusting, t *sametick.Tick[stride]) {
			for _, p := range t.Joined() {
				s.Runners.Spawn(p, runner{})
			}
			for id, r := range s.Runners.Simulated() {
				p := s.Runners.Owner(id)
				in := t.Input(p)
				if math.IsNaN(in.Seconds) || math.IsInf(in.Seconds, 0) {
					panic("Step was given a number that is not finite")
				}
				if hole != lab.CheatSpeed {
					in.Seconds = t.Seconds().Float()
				}
				if hole == lab.CheatTeleport && math.Abs(in.X-r.X) > 1 && in.X != 0 {
					r.X = in.X
				}
				if hole == lab.CheatWallhack && t.Number()%60 == 0 {
					s.Cards.EmitTo(id, sting{}, p)
				}
				if r.X += in.Seconds; t.Number()%60 == 0 && t.Decides(id) {
					s.Stings.Emit(id, sting{p})
					r.Health--
				}
				if hole == lab.CheatDropDamage {
					r.Health = in.Health
				}
			}
			for p, o := range s.Orders.All() {
				if r := s.Runners.Get(o.Runner); r != nil && (hole == lab.CheatBadCommand || s.Runners.Owner(o.Runner) == p) {
					r.Ordered = p
				}
			}
		},
		Bot: func(me sametick.Player, _ uint64) func(*trusting, time.Duration) stride {
			var last time.Duration
			var own int32
			return func(view *trusting, now time.Duration) stride {
				if stung(view, me) {
					own--
				}
				in := stride{Seconds: (now - last).Seconds(), Health: own}
				if _, r := view.Runners.OwnedBy(me); r != nil {
					in.X = r.X
				}
				last = now
				return in
			}
		},
		Cheats: sametick.Cheats[trusting, stride]{
			Hit: stung,
			Health: func(s *trusting, p sametick.Player) int64 {
				_, r := s.Runners.OwnedBy(p)
				return int64(r.Health)
			},
			Forbidden: func(view *trusting, me sametick.Player) func(*trusting) bool {
				for id := range view.Runners.All() {
					if view.Runners.Owner(id) != me && view.Orders.Send(order{Runner: id}) == nil {
						return func(s *trusting) bool { return s.Runners.Get(id).Ordered == me }
					}
				}
				return nil
			},
		},
	}
}

func TestAGameThatBelievesItsClientsIsCheated(t *testing.T) {
	t.Parallel()
	for _, cheat := range []lab.Cheat{lab.CheatSpeed, lab.CheatTeleport, lab.CheatDropDamage, lab.CheatBadCommand} {
		opts := lab.Options[trusting]{Cheat: cheat, Players: 3, Link: "wifi", For: time.Second, Seed: 1}
		expect(t, run(t, trustingGame(cheat), opts), lab.Succeeded)
		expect(t, run(t, trustingGame(""), opts), lab.Prevented)
	}
}

func TestAPrivateEventIsNoSecretUnderAnInputModel(t *testing.T) {
	t.Parallel()
	for sync, want := range map[sametick.Model]lab.Outcome{sametick.Snapshots: lab.Prevented, sametick.Lockstep: lab.Succeeded} {
		expect(t, run(t, trustingGame(lab.CheatWallhack), lab.Options[trusting]{Cheat: lab.CheatWallhack, Sync: sync, For: time.Second}), want)
	}
}

func TestOnlyAViolationThatSinglesOutTheCheaterDetectsIt(t *testing.T) {
	t.Parallel()
	for limit, want := range map[float64]lab.Outcome{0.01: lab.Succeeded, 0.05: lab.Detected} {
		game := trustingGame(lab.CheatSpeed)
		step := game.Step
		game.Step = func(s *trusting, t *sametick.Tick[stride]) {
			step(s, t)
			for _, p := range t.Players() {
				t.Measure(p, sametick.Statistic{Name: "frame", Above: limit}, t.Input(p).Seconds)
			}
		}
		if r := run(t, game, lab.Options[trusting]{Cheat: lab.CheatSpeed, For: time.Second}); r.Cheat.Outcome != want {
			t.Errorf("with a limit of %v: %+v", limit, r.Cheat)
		}
	}
}

func TestStandInInputsAreNotMeasured(t *testing.T) {
	t.Parallel()
	game := trustingGame("")
	game.Step = func(_ *trusting, t *sametick.Tick[stride]) {
		for _, p := range t.Players() {
			t.Measure(p, sametick.Statistic{Name: "frame", Samples: 150, Below: 0.01}, t.Input(p).Seconds)
		}
	}
	if r := run(t, game, lab.Options[trusting]{Fault: lab.Outage, For: 40 * time.Second}); r.Flagged != 0 || len(r.Statistics) == 0 {
		t.Errorf("%+v, and the statistics %v", r.Violations, r.Statistics)
	}
}

func TestACheatThatCannotBeTriedHasNoOutcome(t *testing.T) {
	t.Parallel()
	_, unknown := lab.Run(&arena.Game, options{Cheat: "god-mode"})
	_, alone := lab.Run(&arena.Game, options{Cheat: lab.CheatSpeed, Players: 1})
	_, faulty := lab.Run(&arena.Game, options{Cheat: lab.CheatSpeed, Fault: lab.Outage})
	_, unhurt := lab.Run(&arena.Game, options{Cheat: lab.CheatDropDamage, Settings: harmless, For: time.Second})
	_, cutOff := lab.Run(&arena.Game, options{Cheat: lab.CheatTamper, LinkFor: map[int]string{4: "loss=100%"}, For: time.Second})
	_, blind := lab.Run(&skirmish.Game, lab.Options[skirmish.State]{Cheat: lab.CheatAimbot})
	_, open := lab.Run(trustingGame(""), lab.Options[trusting]{Cheat: lab.CheatWallhack, For: time.Second})
	meek, brief := trustingGame(""), trustingGame("")
	meek.Cheats.Forbidden = func(*trusting, sametick.Player) func(*trusting) bool { return nil }
	brief.Step = func(s *trusting, t *sametick.Tick[stride]) {
		if meek.Step(s, t); t.Number() == 500 {
			t.End()
		}
	}
	_, unsent := lab.Run(meek, lab.Options[trusting]{Cheat: lab.CheatBadCommand, For: time.Second})
	_, ended := lab.Run(brief, lab.Options[trusting]{Cheat: lab.CheatSpeed})
	for want, err := range map[string]error{
		"use one of aimbot": unknown, "at least 2 players": alone, "leave one of them out": faulty, "0 of 0 hits": unhurt,
		"could not join": cutOff, "Cheats.Aim": blind, "hid nothing": open, "never sent a command": unsent, "ended the match after 17 s": ended,
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, and got %v", want, err)
		}
	}
}

func TestASeedReproducesACheat(t *testing.T) {
	t.Parallel()
	opts := options{Cheat: lab.CheatBadCommand, Link: "lte", For: time.Second, Seed: 3}
	if a, b := run(t, &arena.Game, opts), run(t, &arena.Game, opts); !reflect.DeepEqual(a, b) {
		t.Errorf("%+v and then %+v", a.Cheat, b.Cheat)
	}
}

func TestThePolicyLogsKicksOrBans(t *testing.T) {
	t.Parallel()
	try := func(cheat lab.Cheat, s sametick.Sanction) (*lab.Report, []sametick.Violation) {
		var heard []sametick.Violation
		hooks := sametick.Hooks[arena.State]{Violation: func(v sametick.Violation) sametick.Sanction {
			heard = append(heard, v)
			return s
		}}
		return run(t, &arena.Game, options{Cheat: cheat, Players: 3, For: time.Second, Seed: 1, Hooks: hooks}), heard
	}
	if r, heard := try(lab.CheatTeleport, sametick.Sanction{}); r.Cheat.Removals != 0 || len(heard) < 5 || r.Violations[0].Action != "log" {
		t.Errorf("log: %+v, %+v", r.Cheat, r.Violations)
	}
	r, heard := try(lab.CheatTeleport, sametick.Sanction{Kick: true})
	if last := heard[len(heard)-1]; r.Cheat.Removals < 2 || last.Count != len(heard) || last.Player == heard[0].Player || last.Who.Name != "Bot 3" {
		t.Errorf("kick: %+v, %+v", r.Cheat, heard)
	}
	if r, _ := try(lab.CheatTeleport, sametick.Sanction{Ban: sametick.Forever}); r.Cheat.Removals != 1 || !strings.Contains(r.Players[2].Error, "banned") {
		t.Errorf("ban: %+v, %+v", r.Cheat, r.Players[2])
	}
	// A broken command ends the session with another goodbye, so the cheater comes back to find itself banned.
	if r, heard := try(lab.CheatBadCommand, sametick.Sanction{Ban: time.Hour}); len(heard) != 1 || !strings.Contains(r.Players[2].Error, "keeps this account out") {
		t.Errorf("ban after a bad command: %+v, %+v", heard, r.Players[2])
	}
	if r, heard := try(lab.CheatBadCommand, sametick.Sanction{Ban: time.Millisecond}); len(heard) < 3 {
		t.Errorf("a ban that has run out: %+v, %+v", heard, r.Players[2])
	}
	if r, heard := try(lab.CheatAimbot, sametick.Sanction{Ban: sametick.Forever}); r.Cheat.Removals != 0 || len(heard) == 0 || !heard[0].Sanction.Review {
		t.Errorf("an outlier must not ban: %+v, %+v", r.Cheat, heard)
	}
}

func TestAGamesOwnViolationsCountOnceUnderEachModel(t *testing.T) {
	t.Parallel()
	type blank struct{ Ticks uint32 }
	high := sametick.Statistic{Name: "high", Samples: 4, Above: 10}
	game := &sametick.Game[blank, bool]{
		Name: "blank", Models: []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback, sametick.Owners},
		Bot: func(_ sametick.Player, seed uint64) func(*blank, time.Duration) bool {
			random := rand.New(rand.NewPCG(seed, 0))
			return func(*blank, time.Duration) bool { return random.IntN(8) == 0 } // for rollbacks
		},
		Step: func(_ *blank, t *sametick.Tick[bool]) {
			switch n := t.Number(); {
			case n == 100:
				t.Report(1, "gold", "too\nrich"+strings.Repeat("!", 1000))
				t.Report(99, "gold", "nobody")
			case n > 100 && n <= 107:
				t.Measure(1, high, 9)
				t.Measure(2, high, [...]float64{1e300, math.NaN(), 1, 1, 1, 11, 11}[n-101])
			case n >= 120 && n < 240:
				t.Report(2, "spam", "")
			}
		},
	}
	for _, sync := range game.Models {
		r := run(t, game, lab.Options[blank]{Sync: sync, Players: 2, Link: "wifi", For: 5 * time.Second, Seed: 1})
		v := r.Violations
		if len(v) < 14 || len(v) > 15 || r.Flagged != 2 {
			t.Fatalf("%v: %d flagged by %+v", sync, r.Flagged, v)
		}
		if last := v[len(v)-1]; last.Tick != 239 {
			t.Errorf("%v: the last of a burst was lost: %+v", sync, last)
		}
		if v[0].Tick != 100 || v[0].Kind != "gold" || len(v[0].Evidence) != 400 || !strings.HasPrefix(v[0].Evidence, "too?rich") || v[0].Action != "log" {
			t.Errorf("%v: %+v", sync, v[0])
		}
		if v[1].Tick != 105 || v[1].Kind != "outlier" || v[1].Action != "review" || v[1].Player == v[0].Player || v[2].Kind != "spam" || r.Statistics["high"].Low != 9 {
			t.Errorf("%v: %+v, %v", sync, v[1:3], r.Statistics)
		}
	}
}

// With SAMETICK_SOAK it runs 100 seeds on each link.
func TestHonestPlayersAreNeverFlagged(t *testing.T) {
	t.Parallel()
	links, seeds := []string{"bungie"}, uint64(2)
	if os.Getenv("SAMETICK_SOAK") != "" {
		seeds = 100
	}
	if data := os.Getenv("SAMETICK_DATA"); data != "" {
		ups, err := filepath.Glob(filepath.Join(data, "links", "*.up"))
		if err != nil || len(ups) == 0 {
			t.Fatalf("SAMETICK_DATA has no traces: %v", err)
		}
		for _, up := range ups {
			links = append(links, "delay=30ms,up="+up+",down="+strings.TrimSuffix(up, "up")+"down")
		}
	}
	for _, link := range links {
		least := math.Inf(1)
		for seed := range seeds {
			r := run(t, &arena.Game, options{Link: link, Seed: seed + 1})
			if r.Flagged != 0 || r.Disconnects != 0 {
				t.Errorf("seed %d on %s: %d disconnects, and %+v", seed+1, link, r.Disconnects, r.Violations)
			}
			walk := run(t, &crowd.Game, lab.Options[crowd.State]{Link: link, Seed: seed + 1, Settings: map[string]string{"owned": "true", "walkers": "10"}})
			if walk.Flagged != 0 || walk.Disconnects != 0 {
				t.Errorf("seed %d on %s, where owners move their rows: %d disconnects, and %+v", seed+1, link, walk.Disconnects, walk.Violations)
			}
			if aim, measured := r.Statistics["aim error"]; measured {
				least = min(least, aim.Low)
			}
		}
		if t.Logf("%s: the least aim error is %.3f", link, least); math.IsInf(least, 1) {
			t.Errorf("%s: nobody's aim was measured", link)
		}
	}
}
