package duel

import (
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

type ring struct {
	*sametick.Sim[State, Input]
	t           *testing.T
	left, right sametick.Player
	hits        []Hit
}

// newRing starts a round, with the fighters a gap apart.
func newRing(t *testing.T, gap fixed.Num) *ring {
	sim, err := sametick.NewSim(&Game, sametick.SimOptions{})
	if err != nil {
		t.Fatal(err)
	}
	r := &ring{Sim: sim, t: t, left: sim.Join(sametick.Identity{Name: "Ace"}), right: sim.Join(sametick.Identity{})}
	r.until(Fighting)
	r.fighter(r.left).Pos.X, r.fighter(r.right).Pos.X = 0, gap
	return r
}

func (r *ring) fighter(p sametick.Player) *Fighter {
	_, f := r.State().Fighters.OwnedBy(p)
	return f
}

func (r *ring) entrant(p sametick.Player) Entrant {
	_, e := r.State().Entrants.OwnedBy(p)
	return *e
}

func (r *ring) run(frames int) {
	for range frames {
		if err := r.Step(); err != nil {
			r.t.Fatal(err)
		}
		for hit := range r.State().Hits.All() {
			r.hits = append(r.hits, hit.Value)
		}
	}
}

func (r *ring) until(phase Phase) {
	r.t.Helper()
	for frames := 0; r.State().Bout.Phase != phase; frames++ {
		if r.run(1); frames > 2*RoundFrames {
			r.t.Fatalf("never reached phase %d from %+v", phase, r.State().Bout)
		}
	}
}

// tap gives an input for one frame.
func (r *ring) tap(p sametick.Player, in Input) {
	r.SetInput(p, in)
	r.run(1)
	r.SetInput(p, Input{})
}

// defeat has p lose the bout.
func (r *ring) defeat(p sametick.Player) {
	for range RoundsToWin {
		r.until(Fighting)
		r.fighter(p).Health = 0
		r.until(RoundOver)
	}
	r.until(BoutOver)
}

func TestAnAttackKeepsToItsFrameData(t *testing.T) {
	r, kick := newRing(t, fixed.One), attacks[Standing][1]
	r.tap(r.left, Input{Heavy: true})
	if r.run(int(kick.Startup) - 1); len(r.hits) > 0 {
		t.Fatal("it hit during its start-up")
	}
	if r.run(1); len(r.hits) != 1 || r.fighter(r.right).Health != FullHealth-kick.Damage {
		t.Fatalf("its first active frame gave %+v, and left %+v", r.hits, *r.fighter(r.right))
	}
	r.SetInput(r.right, Input{Y: 1})
	for frame := 1; frame <= int(heavyFreeze+kick.HitStun); frame++ {
		r.run(1)
		recovered, stunned := r.fighter(r.left).Action == Free, r.fighter(r.right).Stance != Airborne
		if recovered != (frame >= int(heavyFreeze+kick.Active+kick.Recovery)) || stunned != (frame < int(heavyFreeze+kick.HitStun)) {
			t.Fatalf("%d frames after the hit, recovered is %t and stunned is %t", frame, recovered, stunned)
		}
	}
	if x := r.fighter(r.right).Pos.X; len(r.hits) != 1 || x < 3*fixed.Half {
		t.Errorf("%d hits pushed the target to %v", len(r.hits), x)
	}
}

func TestWhatEachGuardStops(t *testing.T) {
	const hit, blocked, missed = "hit", "blocked", "missed"
	high, low := Input{X: 1}, Input{X: 1, Y: -1}
	for name, c := range map[string]struct {
		attack, guard Input
		want          string
	}{
		"a jab at no guard":       {Input{Light: true}, Input{}, hit},
		"a jab at a high guard":   {Input{Light: true}, high, blocked},
		"a jab at a crouch":       {Input{Light: true}, Input{Y: -1}, missed},
		"a kick at a low guard":   {Input{Heavy: true}, low, blocked},
		"a sweep at a high one":   {Input{Y: -1, Heavy: true}, high, hit},
		"a sweep at a low one":    {Input{Y: -1, Heavy: true}, low, blocked},
		"a sweep at a jump":       {Input{Y: -1, Heavy: true}, Input{Y: 1}, missed},
		"a hop kick at a high":    {Input{Y: 1, Heavy: true}, high, blocked},
		"a hop punch at a low":    {Input{Y: 1, Light: true}, low, missed},
		"a kick at one who nears": {Input{Heavy: true}, Input{X: -1}, hit},
	} {
		r := newRing(t, 0)
		r.fighter(r.left).Pos.X, r.fighter(r.right).Pos.X = edge-80*cm, edge // with no room to back away
		r.SetInput(r.right, c.guard)
		r.tap(r.left, c.attack)
		r.run(30)
		got := missed
		if len(r.hits) > 0 {
			got = map[bool]string{true: blocked, false: hit}[r.hits[0].Blocked]
		}
		if lost := FullHealth - r.fighter(r.right).Health; got != c.want || (lost >= 5) != (got == hit) {
			t.Errorf("%s: %s for %d health, want %s", name, got, lost, c.want)
		}
	}
}

func TestAJumpInBeatsALowGuard(t *testing.T) {
	r := newRing(t, 2*fixed.One)
	r.SetInput(r.right, Input{X: 1, Y: -1})
	r.tap(r.left, Input{X: 1, Y: 1})
	r.run(22)
	r.tap(r.left, Input{Heavy: true})
	if r.run(20); len(r.hits) != 1 || r.hits[0].Blocked {
		t.Errorf("got %+v", r.hits)
	}
}

func TestAnEarlyPressLinksTwoJabs(t *testing.T) {
	r := newRing(t, 2*halfWidth)
	r.tap(r.left, Input{Light: true})
	r.run(15)
	r.tap(r.left, Input{Light: true}) // during the recovery
	if r.run(8); len(r.hits) != 2 || r.fighter(r.right).Combo != 2 {
		t.Errorf("%d hits, in a combo of %d", len(r.hits), r.fighter(r.right).Combo)
	}
}

func TestBlowsOnOneFrameBothLandAndDraw(t *testing.T) {
	r := newRing(t, fixed.One)
	r.fighter(r.left).Health, r.fighter(r.right).Health = 1, 1
	r.SetInput(r.left, Input{Light: true})
	r.SetInput(r.right, Input{Light: true})
	r.until(RoundOver)
	if len(r.hits) != 2 || r.State().Bout.Winner != 0 || r.fighter(r.left).Action != Down || r.fighter(r.right).Action != Down {
		t.Errorf("%d hits ended in %+v", len(r.hits), r.State().Bout)
	}
	if r.until(Fighting); r.fighter(r.left).Rounds+r.fighter(r.right).Rounds != 0 || r.fighter(r.left).Health != FullHealth {
		t.Errorf("the next round began with %+v", *r.fighter(r.left))
	}
}

func TestBodiesPushAndAJumpCrossesOver(t *testing.T) {
	r := newRing(t, fixed.One)
	r.SetInput(r.left, Input{X: 1})
	r.run(400)
	if a, b := r.fighter(r.left).Pos.X, r.fighter(r.right).Pos.X; b != edge || b-a != 2*halfWidth {
		t.Fatalf("walking on left them at %v and %v", a, b)
	}
	r.SetInput(r.left, Input{})
	r.tap(r.right, Input{X: -1, Y: 1})
	r.run(60)
	if a, b := r.fighter(r.left), r.fighter(r.right); b.Pos.X >= a.Pos.X || b.Pos.Y != 0 || a.Facing != -1 || b.Facing != 1 {
		t.Errorf("after the jump they are %+v and %+v", *a, *b)
	}
}

func TestTheHealthierWinsOnTime(t *testing.T) {
	r := newRing(t, fixed.One)
	r.fighter(r.left).Health--
	if r.run(RoundFrames); r.State().Bout.Winner != r.right || r.fighter(r.right).Rounds != 1 {
		t.Errorf("got %+v", r.State().Bout)
	}
}

func TestARematchTakesBoth(t *testing.T) {
	r := newRing(t, fixed.One)
	r.defeat(r.right)
	r.run(boutOverFrames)
	r.tap(r.left, Input{Light: true})
	if r.run(600); r.State().Bout.Phase != BoutOver || r.entrant(r.left).Wins != 1 || r.entrant(r.right).Losses != 1 {
		t.Fatalf("got %+v, and a winner with %+v", r.State().Bout, r.entrant(r.left))
	}
	r.tap(r.right, Input{Heavy: true})
	if b := r.State().Bout; b.Phase != Countdown || b.Round != 1 || r.fighter(r.left).Rounds != 0 {
		t.Errorf("got %+v", b)
	}
}

func TestTheLoserGoesToTheBackOfTheLine(t *testing.T) {
	r := newRing(t, fixed.One)
	third, fourth := r.Join(sametick.Identity{}), r.Join(sametick.Identity{})
	loser := r.right
	for _, next := range []sametick.Player{third, fourth, r.right} {
		r.defeat(loser)
		if r.until(Countdown); r.fighter(next) == nil || r.fighter(loser) != nil || r.fighter(r.left) == nil {
			t.Fatalf("player %d did not replace player %d", next, loser)
		}
		loser = next
	}
}

func TestALeaverForfeits(t *testing.T) {
	r := newRing(t, fixed.One)
	r.Leave(r.left, sametick.TimedOut)
	if r.run(10); r.State().Bout.Phase != Waiting || r.entrant(r.right).Wins != 1 || r.State().Entrants.Len() != 1 {
		t.Fatalf("got %+v", r.State().Bout)
	}
	newcomer := r.Join(sametick.Identity{})
	r.until(Fighting)
	r.Leave(newcomer, sametick.Quit)
	r.Leave(r.right, sametick.Quit)
	if r.run(10); r.State().Fighters.Len()+r.State().Entrants.Len() != 0 {
		t.Error("rows outlasted their players")
	}
}

func TestBotsFightAtAPersonsPaceWithoutAllocating(t *testing.T) {
	r := newRing(t, 2*mark)
	const seconds = 300
	bots := [...]func(*State, time.Duration) Input{newBot(r.left, 1), newBot(r.right, 1)}
	var last [2]Input
	var now time.Duration
	changes := 0
	r.hits = make([]Hit, 0, seconds*FrameRate)
	allocs := testing.AllocsPerRun(seconds, func() {
		for range FrameRate {
			now += time.Second / FrameRate
			for i, p := range [...]sametick.Player{r.left, r.right} {
				in := bots[i](r.State(), now)
				if r.SetInput(p, in); in != last[i] {
					changes++
				}
				last[i] = in
			}
			r.run(1)
		}
	})
	bouts, pace := r.entrant(r.left).Wins+r.entrant(r.right).Wins, float64(changes)/2/seconds
	if bouts < 3 || pace < 2 || pace > 6 || allocs > 0 {
		t.Errorf("%d bouts, %.1f changes of input a second, and %g allocations a second", bouts, pace, allocs)
	}
}

func TestBotsFinishABoutUnderEachModel(t *testing.T) {
	if testing.Short() {
		t.Skip("plays a match under each model")
	}
	for _, model := range Game.Models {
		bouts := 0
		count := func(s *State, _ []sametick.Result) error {
			for _, entrant := range s.Entrants.All() {
				bouts += int(entrant.Wins)
			}
			return nil
		}
		report, err := lab.Run(&Game, lab.Options[State]{
			Sync: model, Players: 3, Link: "delay=40ms,loss=2%", For: 90 * time.Second, Seed: 1, Hooks: sametick.Hooks[State]{Stop: count},
		})
		if err != nil {
			t.Fatal(err)
		}
		if hits := report.Events["Hits"]; !report.Converged || report.Disconnects+report.Desyncs > 0 || bouts == 0 || hits.Confirmed < 2*hits.Cancelled {
			t.Errorf("%v: converged is %t after %d bouts, with %d disconnects, %d desyncs and the hits %+v",
				model, report.Converged, bouts, report.Disconnects, report.Desyncs, hits)
		}
	}
}
