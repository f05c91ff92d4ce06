package arena

import (
	"math/rand/v2"
	"testing"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

type duel struct {
	*sametick.Sim[State, Input]
	t                 *testing.T
	shooter, target   sametick.Player
	hits, kills, wins int
}

// newDuel puts the shooter at (2, 2), facing a target that has no shield.
func newDuel(t *testing.T, game sametick.Game[State, Input], settings map[string]string, at fixed.Vec2) *duel {
	sim, err := sametick.NewSim(&game, sametick.SimOptions{Settings: settings})
	if err != nil {
		t.Fatal(err)
	}
	d := &duel{Sim: sim, t: t, shooter: sim.Join(sametick.Identity{Name: "Ace"}), target: sim.Join(sametick.Identity{})}
	d.run(3 * game.TickRate)
	d.ship(d.shooter).Pos, d.ship(d.target).Pos = fixed.V(2, 2), at
	return d
}

func (d *duel) ship(p sametick.Player) *Ship {
	_, ship := d.State().Ships.OwnedBy(p)
	return ship
}

func (d *duel) run(ticks int) {
	for range ticks {
		if err := d.Step(); err != nil {
			d.t.Fatal(err)
		}
		for range d.State().Hits.All() {
			d.hits++
		}
		for kill := range d.State().Kills.All() {
			if d.kills++; kill.Value.Wins {
				d.wins++
			}
		}
	}
}

func TestTheGunHitsAcrossAShipsWidthAndNotThroughWalls(t *testing.T) {
	for at, hits := range map[fixed.Vec2]int{
		fixed.V(12, 2): 1,
		{X: fixed.Int(12), Y: fixed.Int(2) + ShipRadius*9/10}:  1,
		{X: fixed.Int(12), Y: fixed.Int(2) + ShipRadius*11/10}: 0,
		fixed.V(1, 2): 0,
	} {
		d := newDuel(t, Game, nil, at)
		d.SetInput(d.shooter, Input{Fire: true})
		if d.run(30); d.hits != hits {
			t.Errorf("a ship at %v took %d hits", at, d.hits)
		}
	}
	d := newDuel(t, Game, nil, fixed.V(10, 10))
	d.SetInput(d.shooter, Input{Fire: true, Aim: fixed.Pi / 4})
	if d.run(30); d.hits != 0 {
		t.Error("a shot went through a wall")
	}
}

func TestKillsRespawnTheVictimAndWinTheRound(t *testing.T) {
	d := newDuel(t, Game, nil, fixed.V(8, 2))
	d.SetInput(d.shooter, Input{Hold: true})
	for ticks := 0; d.kills < KillsToWin; ticks++ {
		if d.ship(d.target).Pos = fixed.V(8, 2); ticks > 6000 {
			t.Fatalf("only %d kills", d.kills)
		}
		d.run(1)
	}
	if _, pilot := d.State().Pilots.OwnedBy(d.shooter); *pilot != (Pilot{Name: "Ace", Wins: 1}) || d.wins != 1 {
		t.Errorf("the winner's line is %+v", *pilot)
	}
}

func TestARocketHurtsAndPushesUnlessHarmless(t *testing.T) {
	for harmless, untouched := range map[string]bool{"false": false, "true": true} {
		d := newDuel(t, Game, map[string]string{"harmless": harmless}, fixed.V(10, 2))
		d.SetInput(d.shooter, Input{Rocket: true, Fire: true})
		d.run(60)
		if ship := d.ship(d.target); (ship.Health == FullHealth) != untouched || (ship.Pos == fixed.V(10, 2)) != untouched || d.hits != 1 {
			t.Errorf("harmless=%s: the target is %+v after %d hits", harmless, *ship, d.hits)
		}
		if d.State().Rockets.Len() != 0 {
			t.Errorf("harmless=%s: the rocket flew on", harmless)
		}
	}
}

func TestNoShipEntersAWallAtAnyTickRate(t *testing.T) {
	for _, rate := range []int{5, 60} {
		game, random := Game, rand.New(rand.NewPCG(1, uint64(rate)))
		game.TickRate = rate
		d := newDuel(t, game, nil, fixed.V(8, 2))
		for range 600 {
			aim := fixed.Num(random.Int64N(int64(2 * fixed.Pi)))
			d.SetInput(d.shooter, Input{Move: fixed.Dir(aim), Aim: -aim, Rocket: true})
			d.run(rate / 2)
			pos := d.ship(d.shooter).Pos
			for _, w := range d.State().Walls {
				if pos.Sub(w.nearest(pos)).Len() < ShipRadius*9/10 || pos != (Wall{Max: fixed.Vec2{X: Width, Y: Height}}).nearest(pos) {
					t.Fatalf("at %d Hz a ship is at %v", rate, pos)
				}
			}
		}
	}
}

func TestALeaverIsClearedAway(t *testing.T) {
	d := newDuel(t, Game, nil, fixed.V(8, 2))
	d.Leave(d.target, sametick.Quit)
	if d.run(1); d.State().Ships.Len() != 1 || d.State().Pilots.Len() != 1 {
		t.Errorf("%d ships and %d pilots are left", d.State().Ships.Len(), d.State().Pilots.Len())
	}
}
