package usage_test

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

// A fighting game: the last one standing wins the bout, and all must ask for a rematch.
type brawl struct {
	Fighters sametick.Table[fighter]
	Bout     uint8
	Winner   sametick.Player
	Blows    sametick.Events[uint8]
	Won      sametick.Events[verdict]
	Rematch  sametick.Commands[struct{}]
}

type pad struct {
	Walk  int8 `net:"min=-1,max=1"`
	Punch bool `net:"press"`
}

type fighter struct {
	X      fixed.Num `net:"position"`
	Health uint8
	Ready  uint64 // the tick from which it can punch again
	Again  bool
}

type verdict struct {
	Bout   uint8
	Winner sametick.Player
}

var brawlGame = sametick.Game[brawl, pad]{Name: "brawl", Models: []sametick.Model{sametick.Rollback}, Step: stepBrawl, Bot: brawlBot}

func stepBrawl(s *brawl, t *sametick.Tick[pad]) {
	for p := range s.Rematch.All() {
		if _, f := s.Fighters.OwnedBy(p); f != nil && s.Winner != 0 {
			f.Again = true
		}
	}
	for p := range t.Left() {
		id, _ := s.Fighters.OwnedBy(p)
		s.Fighters.Remove(id)
	}
	standing, again, last := 0, 0, sametick.Player(0)
	for id, f := range s.Fighters.All() {
		if f.Health > 0 {
			standing, last = standing+1, s.Fighters.Owner(id)
		}
		if f.Again {
			again++
		}
	}
	switch {
	case len(t.Joined()) > 0:
		s.begin(t, s.Bout)
	case s.Winner != 0 && again == s.Fighters.Len():
		s.begin(t, s.Bout+1)
	case s.Winner == 0 && standing == 1 && s.Fighters.Len() > 1:
		s.Winner = last
		s.Won.Emit(sametick.Entity{}, verdict{s.Bout, last}) // with no source, it is never taken back
	case s.Winner == 0:
		s.fight(t)
	}
}

func (s *brawl) begin(t *sametick.Tick[pad], bout uint8) {
	*s = brawl{Bout: bout}
	for i, p := range t.Players() {
		s.Fighters.Spawn(p, fighter{X: fixed.Int(2 * i), Health: 40})
	}
}

func (s *brawl) fight(t *sametick.Tick[pad]) {
	for id, f := range s.Fighters.Simulated() {
		if f.Health == 0 {
			continue
		}
		in := t.Input(s.Fighters.Owner(id))
		f.X += fixed.Num(in.Walk) * 6 * t.Seconds()
		if !in.Punch || t.Number() < f.Ready {
			continue
		}
		f.Ready = t.Number() + 10
		for _, other := range s.Fighters.All() {
			if other != f && other.Health > 0 && (other.X-f.X).Abs() < fixed.One {
				damage := uint8(5 + t.Rand(id.Key()).IntN(10))
				other.Health -= min(damage, other.Health)
				s.Blows.Emit(id, damage)
			}
		}
	}
}

// brawlBot goes for another fighter, and asks once for each rematch.
func brawlBot(me sametick.Player, seed uint64) func(*brawl, time.Duration) pad {
	random, asked := rand.New(rand.NewPCG(seed, 0)), -1
	return func(view *brawl, _ time.Duration) (in pad) {
		for e := range view.Won.All() {
			if int(e.Value.Bout) > asked && view.Rematch.SendAs(me, struct{}{}) == nil {
				asked = int(e.Value.Bout)
			}
		}
		_, mine := view.Fighters.OwnedBy(me)
		for _, other := range view.Fighters.All() {
			if mine != nil && other != mine && other.Health > 0 {
				in = pad{Walk: int8(max(-1, min(1, (other.X-mine.X).Round()))), Punch: random.IntN(8) == 0}
			}
		}
		return in
	}
}

func TestFighterRematchesBetweenACouchAndARemotePlayer(t *testing.T) {
	t.Parallel()
	var verdicts []verdict
	shown := map[int][]verdict{}
	r := play(t, &brawlGame, lab.Options[brawl]{
		Players: 2, Clients: map[int]lab.Client{1: {Name: "Ann", Companions: []string{"Bob"}}},
		Link: "delay=50ms,jitter=10ms,loss=5%", For: 20 * time.Second, Seed: 1,
		Hooks: sametick.Hooks[brawl]{AfterTick: func(s *brawl, _ uint64) {
			for e := range s.Won.All() {
				verdicts = append(verdicts, e.Value)
			}
		}},
		Watch: func(n int, _ sametick.Player, view *brawl) {
			for e := range view.Won.All() {
				shown[n] = append(shown[n], e.Value)
			}
		}})

	if !slices.Equal(shown[1], verdicts) || !slices.Equal(shown[2], verdicts) {
		t.Errorf("the verdicts %v were shown as %v", verdicts, shown)
	}
	seats := slices.Concat(r.Players[0].Seats, r.Players[1].Seats)
	for _, p := range seats {
		if len(seats) != 3 || !slices.ContainsFunc(verdicts, func(v verdict) bool { return v.Winner == p && v.Bout > 0 }) {
			t.Errorf("player %d of %v won no rematch: %v", p, seats, verdicts)
		}
	}
	if r.Rollbacks == 0 || r.InputDelay.P50 > 50 || r.Stalled > 0.02 {
		t.Errorf("it played badly: %+v", r.Experience)
	}
}

func TestFighterTrainingRepeatsFromASave(t *testing.T) {
	t.Parallel()
	sim, err := sametick.NewSim(&brawlGame, sametick.SimOptions{Seed: 1})
	must(t, err)
	me, dummy := sim.Join(sametick.Identity{Name: "Ann"}), sim.Join(sametick.Identity{Name: "dummy"})
	drill := func(ticks int, walk int8) []byte {
		for i := range ticks {
			sim.SetInput(me, pad{Walk: walk, Punch: i%2 == 0})
			must(t, sim.Step())
		}
		data, err := brawlGame.Save(sim.State())
		must(t, err)
		return data
	}
	health := func() uint8 { _, f := sim.State().Fighters.OwnedBy(dummy); return f.Health }
	drill(16, 1)
	before := health()
	saved, err := sim.Clone()
	must(t, err)
	first, after := drill(20, 0), health()
	sim, err = saved.Clone()
	must(t, err)
	if after >= before || health() != before {
		t.Fatalf("health went from %d to %d, and was restored to %d", before, after, health())
	}
	if !bytes.Equal(drill(20, 0), first) {
		t.Errorf("the same drill left %d health, and then %d", after, health())
	}
}

func TestFighterIsDeterministic(t *testing.T) {
	t.Parallel()
	checkDeterminism(t, &brawlGame, lab.CheckOptions[brawl]{Players: 3, For: 10 * time.Second, Seed: 1})
}
