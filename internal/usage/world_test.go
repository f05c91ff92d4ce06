package usage_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"sync"
	"testing"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

// A persistent world. Blocks move between the map and players' bags, and are never made or lost.
type world struct {
	Map     [512][512]uint8 // the blocks stacked on each cell
	Avatars sametick.Table[avatar]
	Trucks  sametick.Table[truck] // owned by the driver
	Edit    sametick.Commands[edit]
	Board   sametick.Commands[sametick.Entity] // a truck, or zero to get off
}

type worldInput struct {
	Move fixed.Vec2 `net:"precision=0.125,min=-1,max=1"`
}

type avatar struct {
	Pos    fixed.Vec2 `net:"precision=0.01,position"` // in the truck's frame while riding
	Riding sametick.Entity
	Bag    uint32 `net:"to=owner"`
}

type truck struct {
	Pos fixed.Vec2 `net:"precision=0.01,position"`
}

type edit struct {
	X, Y uint16 `net:"max=511"`
	Dig  bool
}

var worldGame = sametick.Game[world, worldInput]{Name: "world", TickRate: 30, Setup: setupWorld, Step: stepWorld, Bot: worldBot}

// setupWorld makes rolling hills, with a rock on one cell in sixteen.
func setupWorld(s *world, setup *sametick.Setup) error {
	random := setup.Rand(0)
	for y := range s.Map {
		for x := range s.Map[y] {
			s.Map[y][x] = uint8(8+4*math.Sin(float64(x)/23)+3*math.Sin(float64(x+2*y)/37)) + uint8(random.IntN(16)/15)
		}
	}
	s.Trucks.Spawn(0, truck{Pos: fixed.V(256, 256)})
	return nil
}

func stepWorld(s *world, t *sametick.Tick[worldInput]) {
	for _, p := range t.Joined() {
		s.Avatars.Spawn(p, avatar{Pos: fixed.V(256, 256)})
	}
	for p, e := range s.Edit.All() {
		_, a := s.Avatars.OwnedBy(p)
		switch cell := &s.Map[e.Y][e.X]; {
		case a == nil || !s.where(a).Within(fixed.V(int(e.X), int(e.Y)), 20*fixed.One):
		case e.Dig && *cell > 0:
			*cell, a.Bag = *cell-1, a.Bag+1
		case !e.Dig && *cell < math.MaxUint8 && a.Bag > 0:
			*cell, a.Bag = *cell+1, a.Bag-1
		}
	}
	for p, id := range s.Board.All() {
		s.board(p, id)
	}
	for id, tr := range s.Trucks.Simulated() {
		tr.Pos = tr.Pos.Add(t.Input(s.Trucks.Owner(id)).Move.Scale(10 * t.Seconds()))
	}
	for id, a := range s.Avatars.Simulated() {
		if s.Trucks.Get(a.Riding) == nil {
			a.Pos = a.Pos.Add(t.Input(s.Avatars.Owner(id)).Move.Scale(2 * t.Seconds()))
		}
	}
}

// where gives an avatar's place in the world. A client draws it there too, so a rider never lags the truck.
func (s *world) where(a *avatar) fixed.Vec2 {
	if tr := s.Trucks.Get(a.Riding); tr != nil {
		return tr.Pos.Add(a.Pos)
	}
	return a.Pos
}

// board takes a player off any truck, and puts them on this one if it is near. The first aboard drives.
func (s *world) board(p sametick.Player, id sametick.Entity) {
	me, a := s.Avatars.OwnedBy(p)
	if a == nil {
		return
	}
	if s.Trucks.Owner(a.Riding) == p {
		s.Trucks.SetOwner(a.Riding, 0)
	}
	a.Pos, a.Riding = s.where(a), sametick.Entity{}
	if tr := s.Trucks.Get(id); tr != nil && tr.Pos.Within(a.Pos, 10*fixed.One) {
		a.Pos, a.Riding = fixed.Vec2{}, id
		if s.Trucks.Owner(id) == 0 {
			s.Trucks.SetOwner(id, p)
		}
	}
	s.Avatars.Teleport(me)
}

// worldBot edits around itself four times a second, and boards the truck after two seconds.
func worldBot(me sametick.Player, seed uint64) func(*world, time.Duration) worldInput {
	random, next, boarded := rand.New(rand.NewPCG(seed, 0)), time.Duration(0), false
	return func(view *world, elapsed time.Duration) (in worldInput) {
		_, a := view.Avatars.OwnedBy(me)
		if a == nil {
			return in
		}
		if at := view.where(a); elapsed >= next {
			next = elapsed + 250*time.Millisecond
			_ = view.Edit.Send(edit{X: uint16(at.X.Floor() + random.IntN(9)), Y: uint16(at.Y.Floor() + random.IntN(9)), Dig: random.IntN(3) > 0})
		}
		for id := range view.Trucks.All() {
			if !boarded && elapsed > 2*time.Second {
				boarded = view.Board.Send(id) == nil
			}
			if a.Riding == id {
				in.Move = fixed.Dir(fixed.Float(2 * elapsed.Seconds()))
			}
		}
		return in
	}
}

// A database holds the saved world, and the bags of those who are not in it.
type database struct {
	sync.Mutex
	world []byte
	bags  map[string]uint32
	fault error
}

func (db *database) hooks() sametick.Hooks[world] {
	return sametick.Hooks[world]{
		Start: func(s *world) error { return worldGame.Load(s, db.world) },
		Admit: func(_ context.Context, who sametick.Identity, _ string) (func(*world, sametick.Player), error) {
			db.Lock()
			defer db.Unlock()
			bag := db.bags[who.Account]
			return func(s *world, p sametick.Player) { _, a := s.Avatars.OwnedBy(p); a.Bag += bag }, nil
		},
		// No Step follows the last Leave, so the avatar goes here, or the save would hold its bag too.
		Leave: func(s *world, p sametick.Player, who sametick.Identity, _ sametick.LeaveReason) func(context.Context) error {
			id, a := s.Avatars.OwnedBy(p)
			if a == nil {
				return nil
			}
			bag := a.Bag
			s.board(p, sametick.Entity{})
			s.Avatars.Remove(id)
			return func(context.Context) error {
				db.Lock()
				defer db.Unlock()
				db.bags[who.Account] = bag
				return db.fault
			}
		},
		Stop: func(s *world, _ []sametick.Result) (err error) {
			db.world, err = worldGame.Save(s)
			return err
		},
	}
}

// blocks counts those in the saved world and those in bags.
func (db *database) blocks(t *testing.T) (inWorld, inBags int) {
	var s world
	must(t, worldGame.Load(&s, db.world))
	for y := range s.Map {
		for _, n := range &s.Map[y] {
			inWorld += int(n)
		}
	}
	for _, bag := range db.bags {
		inBags += int(bag)
	}
	if s.Avatars.Len() > 0 || s.Trucks.Len() != 1 {
		t.Errorf("the save has %d avatars and %d trucks", s.Avatars.Len(), s.Trucks.Len())
	}
	return inWorld, inBags
}

func newDatabase(t *testing.T) *database {
	sim, err := sametick.NewSim(&worldGame, sametick.SimOptions{Seed: 1})
	must(t, err)
	data, err := worldGame.Save(sim.State())
	must(t, err)
	return &database{world: data, bags: map[string]uint32{}}
}

func TestWorldKeepsEveryBlockOverRejoinsAndARestart(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	total, _ := db.blocks(t)
	db.bags["ann"], total = 1000, total+1000
	clients := map[int]lab.Client{
		1: {Account: "ann", Visits: []lab.Visit{{Leave: 6 * time.Second}, {Join: 6 * time.Second}}},
		2: {Account: "bob", Visits: []lab.Visit{{Join: time.Second, Leave: 9 * time.Second}}},
		3: {Account: "cy"},
	}
	for run := range uint64(2) {
		before, least := db.bags["cy"], uint32(math.MaxUint32)
		r := play(t, &worldGame, lab.Options[world]{Players: 3, Clients: clients, Link: badLink, For: 12 * time.Second, Seed: run, Hooks: db.hooks(),
			Watch: func(n int, me sametick.Player, view *world) {
				if _, a := view.Avatars.OwnedBy(me); n == 1 && a != nil {
					least = min(least, a.Bag)
				}
			}})
		if inWorld, inBags := db.blocks(t); inWorld+inBags != total || db.bags["cy"] <= before {
			t.Fatalf("run %d: %d blocks became %d, and the bags %v", run, total, inWorld, db.bags)
		}
		if seats := r.Players[0].Seats; len(seats) != 2 || least < 990 || least > 1100 {
			t.Errorf("run %d: in the seats %v, Ann saw as few as %d blocks in her bag", run, seats, least)
		}
	}
}

func TestWorldHearsOfAFailedWrite(t *testing.T) {
	t.Parallel()
	db := newDatabase(t)
	db.fault = errors.New("the disk is full")
	if _, err := lab.Run(&worldGame, lab.Options[world]{Players: 1, For: time.Second, Hooks: db.hooks()}); !errors.Is(err, db.fault) {
		t.Errorf("the run ended with %v", err)
	}
}

func TestWorldTruckCarriesItsRiders(t *testing.T) {
	t.Parallel()
	last, travelled, drivers := map[sametick.Player]fixed.Vec2{}, map[sametick.Player]fixed.Num{}, map[sametick.Player]bool{}
	var jump fixed.Num
	watch := func(_ int, me sametick.Player, view *world) {
		if _, a := view.Avatars.OwnedBy(me); a != nil && view.Trucks.Get(a.Riding) != nil {
			if was, ok := last[me]; ok {
				step := view.where(a).Sub(was).Len()
				travelled[me], jump = travelled[me]+step, max(jump, step)
			}
			last[me], drivers[view.Trucks.Owner(a.Riding)] = view.where(a), true
		}
	}
	play(t, &worldGame, lab.Options[world]{Link: badLink, For: 10 * time.Second, Seed: 1, Watch: watch})
	delete(drivers, 0)
	if len(drivers) != 1 || len(travelled) != 4 || jump > 2*fixed.One {
		t.Errorf("drivers %v, riders %v, and a jump of %v", drivers, travelled, jump)
	}
	for p, far := range travelled {
		if far < 30*fixed.One { // a walker would manage 20
			t.Errorf("player %d rode %v", p, far)
		}
	}
}
