package skirmish

import (
	"bytes"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

type war struct {
	*sametick.Sim[State, Input]
	t       testing.TB
	players []sametick.Player
	bots    []func(*State, time.Duration) Input
	now     time.Duration

	orders, falls int
	winners       []sametick.Player
}

func newWar(t testing.TB, units, players int) *war {
	sim, err := sametick.NewSim(&Game, sametick.SimOptions{Settings: map[string]string{"units": strconv.Itoa(units)}})
	if err != nil {
		t.Fatal(err)
	}
	w := &war{Sim: sim, t: t}
	for range players {
		w.players = append(w.players, sim.Join(sametick.Identity{}))
	}
	w.step()
	return w
}

func (w *war) withBots() *war {
	for _, p := range w.players {
		w.bots = append(w.bots, newBot(p, 1))
	}
	return w
}

func (w *war) step() {
	w.now += time.Second / time.Duration(Game.TickRate)
	for i, play := range w.bots {
		play(w.As(w.players[i]), w.now)
	}
	if err := w.Step(); err != nil {
		w.t.Fatal(err)
	}
	for range w.State().Orders.All() {
		w.orders++
	}
	for range w.State().Falls.All() {
		w.falls++
	}
	for victory := range w.State().Victories.All() {
		w.winners = append(w.winners, victory.Value.Winner)
	}
}

func (w *war) run(seconds int) {
	for range seconds * Game.TickRate {
		w.step()
	}
}

func (w *war) order(player int, order Order) {
	if err := w.As(w.players[player]).Orders.Send(order); err != nil {
		w.t.Fatal(err)
	}
}

func (w *war) army(player int) *Army {
	_, army := w.State().Armies.OwnedBy(w.players[player])
	return army
}

// checkRoster expects the units to be shared evenly, each slot filled once, and all on the field.
func (w *war) checkRoster() {
	w.t.Helper()
	s, slots := w.State(), map[[2]int]bool{}
	for id, u := range s.Units.All() {
		_, army := s.Armies.OwnedBy(s.Units.Owner(id))
		if army == nil || army.Camp != u.Camp || int32(u.Slot) >= army.Size || u.Health == 0 || u.Pos != s.within(u.Pos, 0) {
			w.t.Fatalf("the unit %+v is in the army %+v", *u, army)
		}
		if share := s.Strength / int32(s.Armies.Len()); army.Size != share && army.Size != share+1 {
			w.t.Fatalf("one of %d armies has %d units", s.Armies.Len(), army.Size)
		}
		slots[[2]int{int(u.Camp), int(u.Slot)}] = true
	}
	if len(slots) != int(s.Strength) || s.Units.Len() != len(slots) {
		w.t.Fatalf("%d units fill %d of %d slots", s.Units.Len(), len(slots), s.Strength)
	}
}

func TestAnOrderMovesItsSquadsAloneAndTheyComeToRest(t *testing.T) {
	w, to := newWar(t, 200, 2), fixed.V(25, 5)
	w.order(0, Order{Squads: 1 << 2, To: to})
	w.run(15)
	before := Game.Clone(w.State())
	w.step()
	for id, u := range w.State().Units.All() {
		ordered := w.State().Units.Owner(id) == w.players[0] && u.Squad() == 2
		if there := u.Pos.Sub(to).Len() <= w.army(0).squadRadius(); there != ordered || ordered && before.Units.Get(id).Pos != u.Pos {
			t.Fatalf("ordered is %t for %+v", ordered, *u)
		}
	}
}

func TestOnlyAnAttackOrderFiresOnTheWay(t *testing.T) {
	for _, attack := range []bool{false, true} {
		w := newWar(t, 200, 2)
		w.order(1, Order{Squads: 1, To: fixed.V(25, 15)})
		w.run(8)
		w.order(0, Order{Squads: AllSquads, To: fixed.V(45, 15), Attack: attack})
		w.run(7)
		if kills := w.army(0).Kills; (kills > 0) != attack || w.army(1).Kills == 0 || w.falls != int(kills+w.army(1).Kills) {
			t.Errorf("attack is %t: %d kills against %d, and %d falls", attack, kills, w.army(1).Kills, w.falls)
		}
		w.checkRoster()
	}
}

func TestHoldingFlagsWins(t *testing.T) {
	w := newWar(t, 200, 2)
	for squad, flag := range w.State().Flags {
		w.order(1, Order{Squads: 1 << squad, To: flag.At})
	}
	if w.run(20); w.army(1).Score < 50 || w.army(0).Score > 0 {
		t.Fatalf("the scores are %d and %d", w.army(0).Score, w.army(1).Score)
	}
	if w.run(ScoreToWin / 5); !slices.Equal(w.winners, w.players[1:]) || w.army(1).Wins != 1 || w.army(1).Score >= ScoreToWin {
		t.Fatalf("the winners are %v, and the army is %+v", w.winners, *w.army(1))
	}
	w.Leave(w.players[1], sametick.Quit)
	if w.step(); w.State().Flags[0].Holder != 0 {
		t.Error("a leaver still holds a flag")
	}
}

func TestUnitsAreSharedAnewAsPlayersComeAndGo(t *testing.T) {
	w := newWar(t, 203, 8).withBots()
	var guests []sametick.Player
	for range MaxArmies {
		guests = append(guests, w.Join(sametick.Identity{}))
		w.run(1)
		w.checkRoster()
	}
	last := guests[len(guests)-1]
	if err := w.As(last).Orders.Send(Order{Squads: AllSquads}); err != nil || w.State().Armies.Len() != MaxArmies {
		t.Fatalf("%d armies, %v", w.State().Armies.Len(), err)
	}
	for _, p := range guests[:len(guests)-1] {
		w.Leave(p, sametick.TimedOut)
		w.step()
		w.checkRoster()
	}
	if _, army := w.State().Armies.OwnedBy(last); army == nil || w.falls == 0 {
		t.Errorf("after %d falls, one who watched has the army %v", w.falls, army)
	}
}

func TestTheLargestMatchTakesAnOrderToAnyCorner(t *testing.T) {
	w := newWar(t, maxUnits, 1)
	for _, to := range []fixed.Vec2{w.State().Field, {}} {
		w.order(0, Order{Squads: AllSquads, To: to})
		before := w.State().Units.Len()
		id, u := w.State().Units.OwnedBy(w.players[0])
		from := u.Pos
		w.step()
		w.checkRoster()
		if moved := w.State().Units.Get(id).Pos.Sub(from).Len(); moved == 0 || moved > marchSpeed/8 || before != maxUnits {
			t.Errorf("one of %d units moved %v", before, moved)
		}
	}
}

func TestBotsGiveAsManyOrdersToAnyNumberOfUnits(t *testing.T) {
	few, many := newWar(t, 200, 8).withBots(), newWar(t, 2000, 8).withBots()
	few.run(20)
	many.run(20)
	many.checkRoster()
	if few.orders != many.orders || few.orders < 8*20/3 || few.falls == 0 || many.falls == 0 {
		t.Errorf("%d and %d orders led to %d and %d falls", few.orders, many.orders, few.falls, many.falls)
	}
}

func TestTheGridCarriesNothingBetweenMatches(t *testing.T) {
	alone, shared, other := newWar(t, 200, 3).withBots(), newWar(t, 200, 3).withBots(), newWar(t, 700, 5).withBots()
	alone.run(10)
	for range 10 * Game.TickRate {
		shared.step()
		other.step()
	}
	want, _ := Game.Save(alone.State())
	if got, err := Game.Save(shared.State()); err != nil || !bytes.Equal(got, want) {
		t.Errorf("the two matches differ: %v", err)
	}
}

func TestStepDoesNotAllocate(t *testing.T) {
	if testing.Short() {
		t.Skip("under the race detector a sync.Pool drops what it is given")
	}
	w := newWar(t, 200, 8).withBots()
	w.run(20)
	w.bots, w.falls = nil, 0 // a Sim allocates for a command
	if allocs := testing.AllocsPerRun(10, func() { w.run(1) }); allocs > 0 || w.falls == 0 {
		t.Errorf("%g allocations a second, over %d falls", allocs, w.falls)
	}
}

func TestBotsFightInStepUnderEachModel(t *testing.T) {
	if testing.Short() {
		t.Skip("plays a match under each model")
	}
	for _, model := range Game.Models {
		var kills uint32
		count := func(s *State, _ []sametick.Result) error {
			for _, army := range s.Armies.All() {
				kills += army.Kills
			}
			return nil
		}
		report, err := lab.Run(&Game, lab.Options[State]{
			Sync: model, Link: "delay=60ms,loss=2%", For: 15 * time.Second, Seed: 1, Hooks: sametick.Hooks[State]{Stop: count},
		})
		if err != nil {
			t.Fatal(err)
		}
		if !report.Converged || report.Disconnects+report.Desyncs > 0 || kills == 0 {
			t.Errorf("%v: converged is %t after %d kills, with %d disconnects and %d desyncs", model, report.Converged, kills, report.Disconnects, report.Desyncs)
		}
	}
}

func BenchmarkStep(b *testing.B) {
	for _, units := range []int{200, 2000, maxUnits} {
		b.Run(strconv.Itoa(units), func(b *testing.B) {
			w := newWar(b, units, 8).withBots()
			w.run(30)
			for b.Loop() {
				w.step()
			}
		})
	}
}
