package crates

import (
	"math"
	"testing"
	"time"

	"github.com/jakecoffman/cp/v2"

	"github.com/sametick/sametick"
)

// yard is a Sim with two players, one in each crew, at X 8.5 and 31.5.
type yard struct {
	*testing.T
	*State
	sim         *sametick.Sim[State, Input]
	left, right sametick.Player
}

func newYard(t *testing.T, game sametick.Game[State, Input]) *yard {
	sim, err := sametick.NewSim(&game, sametick.SimOptions{})
	if err != nil {
		t.Fatal(err)
	}
	y := &yard{t, sim.State(), sim, sim.Join(sametick.Identity{}), sim.Join(sametick.Identity{})}
	y.run(1)
	return y
}

func emptyYard(t *testing.T) *yard {
	game := Game
	game.Setup = nil
	return newYard(t, game)
}

func (y *yard) run(ticks int) {
	y.Helper()
	for range ticks {
		if err := y.sim.Step(); err != nil {
			y.Fatal(err)
		}
	}
}

func (y *yard) do(p sametick.Player, in Input, ticks int) {
	y.sim.SetInput(p, in)
	y.run(ticks)
}

func (y *yard) docker(p sametick.Player) *Docker {
	_, d := y.Dockers.OwnedBy(p)
	return d
}

// tower drops n crates, a little out of line, and returns the top one once they rest.
func (y *yard) tower(x float64, n int) (top sametick.Entity) {
	for i := range n {
		top = y.Crates.Spawn(0, Crate{Motion: Motion{Pos: cp.Vector{X: x + 0.08*float64(i%2), Y: 0.55 + 1.05*float64(i)}}, Awake: true})
	}
	y.settle()
	return top
}

func restless(s *State) (n int) {
	for id, c := range s.Crates.All() {
		if c.Awake || c.Held || s.Crates.Owner(id) != 0 {
			n++
		}
	}
	return n
}

// settle lets go of the controls, and runs until every crate has been at rest and ownerless for a second.
func (y *yard) settle() {
	y.Helper()
	y.sim.SetInput(y.left, Input{})
	y.sim.SetInput(y.right, Input{})
	for tick, quiet := 0, 0; quiet < 60; tick++ {
		if y.run(1); tick > 600 {
			y.Fatalf("%d crates never rest", restless(y.State))
		}
		if quiet++; restless(y.State) > 0 {
			quiet = 0
		}
	}
}

func (y *yard) expectAt(id sametick.Entity, x, height, margin float64) {
	y.Helper()
	if at := y.Crates.Get(id).Pos; !at.Near(cp.Vector{X: x, Y: height}, margin) {
		y.Fatalf("the crate is at %.2f, and not at %g, %g", at, x, height)
	}
}

func TestHeapStartsAtRestAndStaysSo(t *testing.T) {
	y := newYard(t, Game)
	before := Game.Clone(y.State)
	y.run(120)
	for id, c := range y.Crates.All() {
		if c.Awake || c.Motion != before.Crates.Get(id).Motion {
			t.Fatalf("a crate has moved: %+v", c)
		}
	}
	if y.Crates.Len() != Count {
		t.Errorf("%d crates", y.Crates.Len())
	}
}

func TestTallTowerStands(t *testing.T) {
	y := emptyYard(t)
	y.expectAt(y.tower(20, 15), 20, 14.3, 0.3)
}

func TestOwnershipSpreadsByTouchAndEndsAtRest(t *testing.T) {
	y := emptyYard(t)
	first, second, apart := y.tower(10, 1), y.tower(11.5, 1), y.tower(25, 1)
	y.do(y.left, Input{Run: 1}, 45)
	if y.Crates.Owner(first) != y.left || y.Crates.Owner(second) != y.left || y.Crates.Owner(apart) != 0 {
		t.Errorf("the owners are %d, %d and %d", y.Crates.Owner(first), y.Crates.Owner(second), y.Crates.Owner(apart))
	}
	if y.settle(); y.Crates.Get(second).Pos.X < 12 {
		t.Errorf("the second crate was not pushed: %+v", y.Crates.Get(second))
	}
}

func TestCrateIsCarriedAndStackedForPoints(t *testing.T) {
	y := emptyYard(t)
	y.tower(6, 1)
	top := y.tower(10.5, 2)
	y.do(y.left, Input{Aim: cp.Vector{X: 2}, Grab: true, Hold: true}, 2)
	held, _ := y.Carried(y.left)
	if y.Crates.Owner(top) != y.left {
		t.Error("the crate above did not pass to whoever took its support")
	}
	// It is let go inside the other, and must find room on top.
	y.do(y.left, Input{Aim: cp.Vector{X: -2.5, Y: 0.3}, Hold: true}, 60)
	y.settle()
	y.expectAt(held, 6, 1.5, 0.1)
	y.expectAt(top, 10.5, 0.5, 0.2)
	if _, tally := y.Tallies.OwnedBy(y.left); y.Points != [2]uint16{3, 0} || tally.Points != 2 || tally.Crates != 1 {
		t.Errorf("the points are %v, and the player has %+v", y.Points, tally)
	}
}

func TestThrownCrateTopplesATowerAndPassesThroughNothing(t *testing.T) {
	for _, rate := range []int{10, 60, 240} {
		game := Game
		game.Setup, game.TickRate = nil, rate
		y := newYard(t, game)
		top := y.tower(14, 5)
		y.tower(10, 1)
		y.do(y.left, Input{Aim: cp.Vector{X: 1.5}, Grab: true, Hold: true}, 2)
		thrown, _ := y.Carried(y.left)
		y.do(y.left, Input{Aim: cp.Vector{X: 2, Y: 0.8}, Hold: true}, rate/2)
		y.do(y.left, Input{Aim: cp.Vector{X: 2, Y: 0.8}, Hold: true, Shove: true}, 2*rate)
		if y.settle(); y.Crates.Get(top).Pos.Y > 4 || y.Crates.Get(thrown).Pos.X > 20 {
			t.Errorf("at %d Hz the top is at %.1f, and the thrown crate at %.1f", rate, y.Crates.Get(top).Pos, y.Crates.Get(thrown).Pos)
		}
	}
}

func TestShoveMakesARivalDropTheirCrate(t *testing.T) {
	y := emptyYard(t)
	y.tower(12, 1)
	y.docker(y.right).Pos.X = 10
	y.do(y.right, Input{Aim: cp.Vector{X: 2}, Grab: true, Hold: true}, 2)
	y.do(y.left, Input{Aim: cp.Vector{X: 3.5}, Grab: true, Hold: true}, 2)
	if _, held := y.Carried(y.right); held == nil {
		t.Fatal("a crate was taken out of a hand")
	}
	y.do(y.left, Input{Aim: cp.Vector{X: 1}, Shove: true}, 20)
	if _, held := y.Carried(y.right); held != nil || y.docker(y.right).Pos.X < 11 {
		t.Errorf("the rival is at %.1f with %+v", y.docker(y.right).Pos, held)
	}
}

func TestDockerClimbsOutFromBehindATower(t *testing.T) {
	y := emptyYard(t)
	y.tower(2, 6)
	y.docker(y.left).Pos.X = 0.5
	if y.do(y.left, Input{Run: 1, Jump: true}, 150); y.docker(y.left).Pos.X < 8 {
		t.Errorf("the docker is still at %.1f", y.docker(y.left).Pos)
	}
}

func TestLeaversCrateFalls(t *testing.T) {
	y := emptyYard(t)
	crate := y.tower(10, 1)
	y.do(y.left, Input{Aim: cp.Vector{X: 1.5}, Grab: true, Hold: true}, 2)
	y.do(y.left, Input{Aim: cp.Vector{X: 2, Y: 2}, Hold: true}, 60)
	y.expectAt(crate, 10.5, 2.5, 0.1)
	y.sim.Leave(y.left, sametick.Quit)
	y.settle()
	y.expectAt(crate, 10.5, 0.5, 0.1)
}

// A refused claim can leave a crate like this, with nobody near to notice.
func TestHostFindsACrateThatHangsInTheAir(t *testing.T) {
	y := emptyYard(t)
	crate := y.Crates.Spawn(0, Crate{Motion: Motion{Pos: cp.Vector{X: 20, Y: 5}}})
	y.settle()
	y.expectAt(crate, 20, 0.5, 0.1)
}

func TestBotsPlayARoundAndEverythingComesToRest(t *testing.T) {
	if testing.Short() {
		t.Skip("plays a long match")
	}
	y := newYard(t, Game)
	bots := map[sametick.Player]func(*State, time.Duration) Input{y.left: newBot(y.left, 1), y.right: newBot(y.right, 1)}
	var shoves, stacked, shipments int
	for tick := 0; shipments == 0; tick++ {
		for p, play := range bots {
			y.sim.SetInput(p, play(y.State, time.Duration(tick)*time.Second/60))
		}
		if y.run(1); tick > 3*60*60 {
			t.Fatalf("after three minutes the points are %v", y.Points)
		}
		shoves, stacked, shipments = shoves+count(&y.Shoves), stacked+count(&y.Stacked), count(&y.Shipping)
	}
	if y.settle(); shoves < 3 || stacked < 20 || y.Crates.Len() != Count || max(y.Points[0], y.Points[1]) >= PointsToWin/2 {
		t.Errorf("%d shoves and %d stacked left %d crates and %v points", shoves, stacked, y.Crates.Len(), y.Points)
	}
	expectApart(t, y.State)
}

func count[T any](events *sametick.Events[T]) (n int) {
	for range events.All() {
		n++
	}
	return n
}

// expectApart fails if a crate is deep in another or in the floor, or hangs in the air.
func expectApart(t *testing.T, s *State) {
	t.Helper()
	for _, c := range s.Crates.All() {
		nearest := math.Inf(1)
		for _, other := range s.Crates.All() {
			if other != c {
				nearest = min(nearest, other.Pos.Distance(c.Pos))
			}
		}
		for _, d := range s.Dockers.All() {
			nearest = min(nearest, max(d.Pos.Distance(c.Pos), 1))
		}
		if nearest < 0.75 || c.Pos.Y < 0.42 || nearest > math.Sqrt2 && c.Pos.Y > math.Sqrt2/2 {
			t.Errorf("a crate rests at %.2f, %.2f m from the next", c.Pos, nearest)
		}
	}
}
