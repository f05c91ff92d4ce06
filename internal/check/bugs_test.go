package check_test

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/lab"
)

type input struct {
	Move fixed.Num `net:"precision=0.25,min=-1,max=1"`
	Fire bool      `net:"press"`
}

type unit struct {
	Pos    fixed.Vec2
	Health int32
}

type order struct {
	Unit sametick.Entity
	Say  string `net:"max=5"`
}

type hit struct{ Damage int32 }

// engine is a marshaler. Its bytes lack warmth, and give parts in map order.
type engine struct {
	turns, warmth uint32
	parts         map[byte]bool
}

func (e engine) AppendBinary(b []byte) ([]byte, error) {
	return slices.AppendSeq(binary.LittleEndian.AppendUint32(b, e.turns), maps.Keys(e.parts)), nil
}

func (e *engine) UnmarshalBinary(b []byte) error {
	e.turns, e.parts = binary.LittleEndian.Uint32(b), map[byte]bool{}
	for _, part := range b[4:] {
		e.parts[part] = true
	}
	return nil
}

type world struct {
	Level        [40_000]uint8 `net:"const"`
	Score        [2]int64
	Queue, Spare []int32 `net:"max=4"`
	Engine       engine
	Units        sametick.Table[unit]
	Hits         sametick.Events[hit]
	Orders       sametick.Commands[order]
}

type (
	tick = sametick.Tick[input]
	game = sametick.Game[world, input]
)

// sound is deterministic, and has no Bot.
func sound() *game {
	return &game{Name: "planted", TickRate: 20, Step: func(s *world, t *tick) {
		for _, p := range t.Joined() {
			s.Units.Spawn(p, unit{Health: int32(len(t.Identity(p).Name))})
		}
		for p := range t.Left() {
			id, _ := s.Units.OwnedBy(p)
			s.Units.Remove(id)
		}
		for _, o := range s.Orders.All() {
			if u := s.Units.Get(o.Unit); u != nil {
				u.Health += int32(len(o.Say))
			}
		}
		for id, u := range s.Units.All() {
			in := t.Input(s.Units.Owner(id))
			if u.Pos.X += in.Move; in.Fire {
				s.Hits.Emit(id, hit{int32(t.Rand(id.Key()).IntN(9) + t.Secret().IntN(9))})
			}
		}
		s.Engine.turns++
	}}
}

// with adds to the sound game's Step, from a tick on.
func with(from uint64, more func(s *world, t *tick)) *game {
	g := sound()
	step := g.Step
	g.Step = func(s *world, t *tick) {
		if step(s, t); t.Number() >= from {
			more(s, t)
		}
	}
	return g
}

// run checks in virtual time, so that the wait for the next second takes none.
func run(t *testing.T, g *game, opts lab.CheckOptions[world]) (report *lab.CheckReport, err error) {
	opts.For = cmp.Or(opts.For, 5*time.Second)
	synctest.Test(t, func(*testing.T) { report, err = lab.Check(g, opts) })
	return report, err
}

// shuffled ranges over a map.
func shuffled(n int) []int {
	m := map[int]bool{}
	for i := range n {
		m[i] = true
	}
	return slices.Collect(maps.Keys(m))
}

func second(s *world) (sametick.Entity, *unit) { return s.Units.OwnedBy(2) }

var counter int64

func TestPlantedBugsAreNamed(t *testing.T) {
	var (
		last, level int64
		cache       = map[uint64]fixed.Num{}
		seen        = map[uint64]int{}
	)
	withSetup := func(g *game, setup func(*world, *sametick.Setup)) *game {
		g.Setup = func(s *world, at *sametick.Setup) error { setup(s, at); return nil }
		return g
	}
	// A bug that shows by chance may take some ticks, up to late.
	for name, c := range map[string]struct {
		game       *game
		tick, late uint64
		path, hint string
	}{
		"map order": {with(9, func(s *world, _ *tick) {
			_, u := second(s)
			u.Pos.Y = fixed.Int(shuffled(8)[0])
		}), 9, 20, "Units[1].Pos.Y", "range over a map"},
		"the wall clock": {with(9, func(s *world, _ *tick) {
			time.Sleep(time.Microsecond)
			s.Score[1] = time.Now().UnixNano()
		}), 9, 0, "Score[1]", "the clock"},
		"the wall clock's seconds": {with(9, func(s *world, _ *tick) { s.Score[1] = time.Now().Unix() }), 9, 0, "Score[1]", "the clock"},
		"math/rand":                {with(9, func(s *world, _ *tick) { s.Score[0] = rand.Int64() }), 9, 0, "Score[0]", "math/rand"},
		"a package variable":       {with(9, func(s *world, _ *tick) { counter++; s.Score[0] = counter }), 9, 0, "Score[0]", "package variable"},
		"a closure's last value": {with(9, func(s *world, t *tick) {
			s.Score[0], last = last, int64(t.Number())
		}), 9, 10, "Score[0]", "which tick ran before"},
		"a cache that Setup clears": {withSetup(with(9, func(s *world, t *tick) {
			if _, ok := cache[t.Number()]; !ok {
				cache[t.Number()] = t.Input(1).Move
			}
			s.Score[0] = int64(cache[t.Number()])
		}), func(*world, *sametick.Setup) { clear(cache) }), 9, 30, "Score[0]", "not in a later one"},
		"a global that Setup fills": {withSetup(with(9, func(s *world, _ *tick) { s.Score[0] = level }),
			func(_ *world, at *sametick.Setup) { level = int64(at.Rand(1).IntN(1 << 30)) }), 9, 0, "Score[0]", "Setup or an earlier Step"},
		"a random Setup": {withSetup(sound(), func(s *world, _ *sametick.Setup) { s.Score[1] = rand.Int64() }), 0, 0, "Score[1]", "Setup.Rand"},
		"a marshaler that forgets": {with(9, func(s *world, _ *tick) {
			s.Engine.warmth++
			s.Score[0] = int64(s.Engine.warmth)
		}), 10, 0, "Score[0]", "leave out a field or a cache of Engine"},
		"a marshaler in map order": {with(9, func(s *world, _ *tick) {
			s.Engine.parts = map[byte]bool{1: true, 2: true, 3: true, 4: true, 5: true, 6: true, 7: true, 8: true}
		}), 9, 20, "Engine (byte ", "AppendBinary must give the same bytes"},
		"slices that share memory": {with(9, func(s *world, t *tick) {
			if t.Number() == 9 {
				s.Queue = []int32{0, 0}
				s.Spare = s.Queue
			}
			s.Queue[1]++
		}), 10, 0, "Spare[1]", "Queue or Spare share its array"},
		"a row too many": {with(9, func(s *world, t *tick) {
			if seen[t.Number()]++; seen[t.Number()] == 3 {
				s.Units.Spawn(0, unit{})
			}
		}), 9, 0, "Units[4]", "package variable"},
		"an id used up": {with(9, func(s *world, _ *tick) {
			for range rand.IntN(50) {
				s.Units.Remove(s.Units.Spawn(0, unit{}))
			}
		}), 9, 20, "Spawn or Tick.Secret", "math/rand"},
		"a teleport": {with(9, func(s *world, _ *tick) {
			if id, _ := second(s); rand.IntN(2) == 0 {
				s.Units.Teleport(id)
			}
		}), 9, 40, "Units[1] (teleports)", "math/rand"},
		"an event's value": {with(9, func(s *world, _ *tick) { s.Hits.Emit(sametick.Entity{}, hit{rand.Int32()}) }), 9, 0, "].Damage", "math/rand"},
		"an event too many": {with(9, func(s *world, _ *tick) {
			for range rand.IntN(9) {
				s.Hits.Emit(sametick.Entity{}, hit{})
			}
		}), 9, 20, "Hits (events)", "math/rand"},
		"an event's recipients": {with(9, func(s *world, t *tick) {
			s.Hits.EmitTo(sametick.Entity{}, hit{}, t.Players()[rand.IntN(4)])
		}), 9, 30, "] (recipients)", "math/rand"},
		"a kick":  {with(9, func(_ *world, t *tick) { t.Kick(99, time.Duration(rand.Int64()).String()) }), 9, 0, "Tick.Kick", "math/rand"},
		"results": {with(9, func(_ *world, t *tick) { t.End(sametick.Result{Score: rand.Int64()}) }), 9, 0, "Tick.End", "math/rand"},
		"only on a leave": {with(1, func(s *world, t *tick) {
			for range t.Left() {
				s.Score[0] = rand.Int64()
			}
		}), 60, 0, "Score[0]", "math/rand"},
		"only on a command": {with(1, func(s *world, _ *tick) {
			for range s.Orders.All() {
				s.Score[0] = rand.Int64()
			}
		}), 2, 40, "Score[0]", "math/rand"},
		"a panic in a rerun": {with(9, func(_ *world, t *tick) {
			if seen[t.Number()+1000]++; seen[t.Number()+1000] > 2 {
				panic("stale")
			}
		}), 9, 0, "Step", "package variable"},
	} {
		r, err := run(t, c.game, lab.CheckOptions[world]{})
		if err != nil || r.Deterministic {
			t.Errorf("%s: got %+v, %v", name, r, err)
			continue
		}
		d := r.FirstDifference
		if d.Tick < c.tick || d.Tick > max(c.tick, c.late) || !strings.Contains(d.Path, c.path) || !strings.Contains(d.Text, d.Path) ||
			!strings.Contains(r.Hint, c.hint) {
			t.Errorf("%s: want %s on tick %d, and a hint of %q; got %s\n%s", name, c.path, c.tick, c.hint, d.Text, r.Hint)
		}
	}
}
