package arena

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

// An L of walls stands between these two.
var nook, farCorner = fixed.V(8, 7), fixed.V(2, 1)

func (d *duel) sends(owner, viewer sametick.Player) bool {
	id, _ := d.State().Ships.OwnedBy(owner)
	return Game.Relevance(d.State(), viewer, id).Priority > 0
}

// apart is a duel whose ships have long been hidden from each other.
func apart(t *testing.T) *duel {
	d := newDuel(t, Game, nil, nook)
	d.ship(d.shooter).Pos = farCorner
	d.run(60)
	return d
}

func TestAShipBehindAWallIsNotSent(t *testing.T) {
	d := apart(t)
	if d.sends(d.target, d.shooter) || !d.sends(d.shooter, d.shooter) {
		t.Error("want a player's own ship sent, and not the hidden one")
	}
	if pilot, _ := d.State().Pilots.OwnedBy(d.target); Game.Relevance(d.State(), d.shooter, pilot).Priority == 0 {
		t.Error("the scoreboard lost a line")
	}
}

func TestAShipInPlainSightIsAlwaysSent(t *testing.T) {
	s, lines, random := &State{Walls: walls()}, levelSightlines(), rand.New(rand.NewPCG(1, 1))
	anywhere := func() (p fixed.Vec2) {
		for !s.clear(p) {
			p = fixed.Vec2{X: fixed.Num(random.Int64N(int64(Width))), Y: fixed.Num(random.Int64N(int64(Height)))}
		}
		return p
	}
	for range 200_000 {
		var seen region
		from, to := anywhere(), anywhere()
		if lines.outlook(&seen, &Ship{Pos: from}); !seen.has(cellAt(to)) && s.InSight(from, to) {
			t.Fatalf("a ship at %v is hidden from %v", to, from)
		}
	}
}

func TestAShipLingersAfterGoingOutOfSight(t *testing.T) {
	d := apart(t)
	d.ship(d.target).Pos = fixed.V(8, 2)
	d.run(1)
	d.ship(d.target).Pos = nook
	if d.run(5); !d.sends(d.target, d.shooter) {
		t.Error("it left at once")
	}
	if d.run(12); d.sends(d.target, d.shooter) {
		t.Error("it never left")
	}
}

func TestDeathAShieldOrAnotherLevelLiftsHiding(t *testing.T) {
	for name, change := range map[string]func(*duel){
		"dead":          func(d *duel) { d.ship(d.shooter).Health, d.ship(d.shooter).Timer = 0, 60 },
		"shielded":      func(d *duel) { d.ship(d.target).Shielded, d.ship(d.target).Timer = true, 60 },
		"another level": func(d *duel) { d.State().Walls = d.State().Walls[:1] },
	} {
		d := apart(t)
		change(d)
		if d.run(1); !d.sends(d.target, d.shooter) {
			t.Errorf("%s: a ship is hidden", name)
		}
	}
}

func TestAHiddenRocketIsSentOnlyToItsOwner(t *testing.T) {
	d := apart(t)
	id := d.State().Rockets.Spawn(d.target, Rocket{Pos: nook})
	own := d.State().Rockets.Spawn(d.shooter, Rocket{Pos: fixed.V(9, 7)})
	d.ship(d.target).Pos = fixed.V(38, 22)
	d.run(1)
	if Game.Relevance(d.State(), d.shooter, id).Priority > 0 || Game.Relevance(d.State(), d.shooter, own).Priority == 0 {
		t.Error("want a player's own rocket sent, and not the other")
	}
}

func TestAPlayerWhoIsHitSeesWhoShot(t *testing.T) {
	game, hits := Game, 0
	game.Bot = func(me sametick.Player, seed uint64) func(*State, time.Duration) Input {
		play := newBot(me, seed)
		return func(view *State, now time.Duration) Input {
			own, _ := view.Ships.OwnedBy(me)
			for hit := range view.Hits.All() {
				if hit.Value.Target == own {
					hits--
				}
			}
			return play(view, now)
		}
	}
	total := 0
	count := func(s *State, tick uint64) {
		for hit := range s.Hits.All() {
			hits, total = hits+1, total+1
			if Game.Relevance(s, s.Ships.Owner(hit.Value.Target), hit.Source).Priority == 0 {
				t.Errorf("on tick %d of seed 1 a hit came from a hidden ship", tick)
			}
		}
	}
	_, err := lab.Run(&game, lab.Options[State]{Players: 8, Link: "bungie", For: 20 * time.Second, Seed: 1, Hooks: sametick.Hooks[State]{AfterTick: count}})
	if err != nil || total < 50 || hits > total/10 { // the last second's are still on their way
		t.Errorf("%d of %d hits never reached their target: %v", hits, total, err)
	}
}

func BenchmarkSightOf64Players(b *testing.B) {
	game := Game
	game.Step = func(s *State, t *tick) {
		step(s, t)
		for b.Loop() {
			s.look(t)
			for _, p := range t.Players() {
				for id := range s.Ships.All() {
					relevance(s, p, id)
				}
			}
		}
	}
	sim, err := sametick.NewSim(&game, sametick.SimOptions{})
	if err != nil {
		b.Fatal(err)
	}
	for range 64 {
		sim.Join(sametick.Identity{})
	}
	b.ReportAllocs()
	if err := sim.Step(); err != nil {
		b.Fatal(err)
	}
}
