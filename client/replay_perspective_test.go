//go:build !js

package client_test

import (
	"bytes"
	"errors"
	"math"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/client"
	"github.com/sametick/sametick/examples/arena"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

// watchAs plays a recording as a player saw it, and calls frame on each tick.
func watchAs[S, I any](t *testing.T, game *sametick.Game[S, I], data []byte, p sametick.Player, frame func(view *S, tick uint64)) *client.Replay[S, I] {
	t.Helper()
	replay, err := client.OpenReplay(game, bytes.NewReader(data), int64(len(data)), client.ReplayOptions{})
	if err != nil {
		t.Fatal(err)
	}
	err = replay.SeeAs(p)
	for now := time.Now(); err == nil; now = now.Add(time.Second/time.Duration(replay.TickRate()) + 1) {
		err = replay.Update(now)
		frame(replay.View(), replay.Tick())
	}
	if !errors.Is(err, client.ErrEnded) {
		t.Fatal(err)
	}
	return replay
}

func TestAimbotLooksLockedOnOnlyFromItsOwnView(t *testing.T) {
	var file bytes.Buffer
	report, err := lab.Run(&arena.Game, lab.Options[arena.State]{Link: "delay=60ms,jitter=5ms,loss=2%", Cheat: "aimbot", For: 20 * time.Second, Record: &file})
	if err != nil || len(report.Violations) == 0 {
		t.Fatal(report, err)
	}
	recorded, err := openArena(&arena.Game, file.Bytes())
	if err != nil {
		t.Fatal(err)
	}
	violations := recorded.Violations()
	if len(violations) != len(report.Violations) || violations[0].Evidence != report.Violations[0].Evidence || !violations[0].Sanction.Review {
		t.Fatalf("the replay has %+v, and the lab %+v", violations, report.Violations)
	}
	suspect := violations[0].Player
	type sight struct{ hits, misses, ships, secrets, shots int }
	watch := func(as sametick.Player) (s sight, offAim float64) {
		var from fixed.Vec2 // a ship fires before it moves
		var aimed float64
		watchAs(t, &arena.Game, file.Bytes(), as, func(view *arena.State, _ uint64) {
			own, ship := view.Ships.OwnedBy(suspect)
			if ship == nil {
				return
			}
			off := func(target *arena.Ship) float64 {
				return target.Pos.Sub(from).Cross(fixed.Dir(ship.Aim)).Abs().Div(arena.ShipRadius).Float()
			}
			for hit := range view.Hits.All() {
				if target := view.Ships.Get(hit.Value.Target); hit.Source == own {
					if s.hits++; target == nil || off(target) > 1 {
						s.misses++
					}
				}
			}
			for range view.Shots.All() {
				s.shots++
			}
			nearest := math.Inf(1)
			for id, other := range view.Ships.All() {
				if s.ships++; id != own && other.Vel != (fixed.Vec2{}) {
					s.secrets++
				}
				if id != own && other.Health > 0 && !other.Shielded && ship.Health > 0 && view.InSight(from, other.Pos) {
					nearest = min(nearest, off(other))
				}
			}
			if from = ship.Pos; nearest < 5 {
				offAim, aimed = offAim+nearest, aimed+1
			}
		})
		return s, offAim / aimed
	}
	own, ownOff := watch(suspect)
	all, allOff := watch(0)
	t.Logf("own view: %+v, %.2f radii off; whole State: %+v, %.2f", own, ownOff, all, allOff)
	if own.hits < 20 || own.hits != all.hits || own.misses > 0 || all.misses < all.hits/4 {
		t.Error("hits should all look like hits, and only from the suspect's view")
	}
	if ownOff > 0.3 || allOff < 3*ownOff {
		t.Error("the aim should look locked on, and only from the suspect's view")
	}
	if own.ships >= all.ships || own.shots >= all.shots || own.secrets > 0 || all.secrets == 0 {
		t.Error("hidden ships, their shots and others' secrets should be left out, and only from the suspect's view")
	}
}

type meadow struct {
	Clock  int32
	Answer int32 `net:"to=host"`
	Sheep  sametick.Table[sheep]
	Wolves sametick.Table[sheep] `net:"to=host"`
}

type sheep struct {
	Pos  fixed.Vec2 `net:"position,precision=0.01"`
	Age  int32
	Wish int32 `net:"to=owner"`
}

// meadowGame stands its players 10 apart, in a row.
var meadowGame = sametick.Game[meadow, int8]{
	Name: "meadow", Version: "1", TickRate: 20, Models: []sametick.Model{sametick.Snapshots, sametick.Owners, sametick.Lockstep},
	Bot: func(sametick.Player, uint64) func(*meadow, time.Duration) int8 {
		return func(*meadow, time.Duration) int8 { return 0 }
	},
	Setup: func(s *meadow, _ *sametick.Setup) error {
		s.Answer = 42
		s.Wolves.Spawn(0, sheep{})
		s.Sheep.Replicate(sametick.Replication{Radius: fixed.Int(15), Viewpoint: true})
		return nil
	},
	Step: func(s *meadow, t *sametick.Tick[int8]) {
		for _, p := range t.Joined() {
			s.Sheep.Spawn(p, sheep{Pos: fixed.Vec2{X: fixed.Int(10 * int(p))}, Wish: 7})
		}
		for _, one := range s.Sheep.Simulated() {
			one.Age = int32(t.Number())
		}
	},
}

func TestSeeAsKeepsBackWhatTheModelDid(t *testing.T) {
	type sight struct{ sheep, wishes, wolves, answer, late int }
	for model, want := range map[sametick.Model]sight{
		sametick.Snapshots: {sheep: 2, wishes: 1, late: 1},
		sametick.Owners:    {sheep: 3, wishes: 1},
		sametick.Lockstep:  {sheep: 3, wishes: 3, wolves: 1, answer: 42},
	} {
		var file bytes.Buffer
		opts := lab.Options[meadow]{Players: 3, Sync: model, Link: "delay=100ms", For: 4 * time.Second, Record: &file, Turns: sametick.Turns{WaiveSecrets: true}}
		if _, err := lab.Run(&meadowGame, opts); err != nil {
			t.Fatal(model, err)
		}
		look := func(view *meadow, tick uint64) sight {
			s := sight{sheep: view.Sheep.Len(), wolves: view.Wolves.Len(), answer: int(view.Answer)}
			for _, one := range view.Sheep.All() {
				s.wishes += int(one.Wish / 7)
				if behind := int32(tick) - one.Age; model == sametick.Snapshots && behind >= 4 && behind <= 10 { // a round trip is 4
					s.late++
				}
			}
			return s
		}
		var played sight
		replay := watchAs(t, &meadowGame, file.Bytes(), 1, func(view *meadow, tick uint64) {
			if tick == 60 {
				played = look(view, tick)
			}
		})
		if err := replay.Seek(60); err != nil || played != want || look(replay.View(), 60) != want {
			t.Errorf("%v: playing shows %+v, and seeking %+v, %v; want %+v", model, played, look(replay.View(), 60), err, want)
		}
		if err := replay.SeeAs(0); err != nil || look(replay.View(), 60) != (sight{3, 3, 1, 42, 0}) {
			t.Errorf("%v: the whole State is %+v, %v", model, look(replay.View(), 60), err)
		}
	}
}
