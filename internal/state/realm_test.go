package state_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
	"github.com/sametick/sametick/internal/wire"
)

type unit struct {
	Pos    fixed.Vec2 `net:"position"`
	Health uint8
	Heat   float32
	Count  int
	Target sametick.Entity
}

type hero struct {
	Name  string `net:"max=40"`
	Level uint16
	Items []item    `net:"max=200"`
	Odds  []float64 `net:"max=9,to=owner"`
	Tape  tape
}

type room struct {
	Walls uint32 `net:"const"`
	Guest sametick.Player
	Props sametick.Table[none]
}

// realm has every kind of global and of row.
type realm struct {
	Score  [2]int
	Level  [9000]uint8 `net:"const"`
	Title  string      `net:"max=20,const"`
	Route  []padded    `net:"max=20,const"`
	Map    [96][96]uint16
	Cells  [700]padded
	Rooms  [2]room
	Queue  []uint32 `net:"max=300"`
	Tape   tape
	Deck   uint64 `net:"to=host"`
	Units  sametick.Table[unit]
	Heroes sametick.Table[hero]
	Hands  sametick.Table[uint16] `net:"to=owner"`
	Deaths sametick.Events[uint8]
	Orders sametick.Commands[uint8]
}

// frame is a World of a realm.
type frame struct {
	*state.World
	s *realm
}

func newFrame(p *state.Plan) frame {
	w, s := state.NewWorld[realm](p, state.Deciding)
	return frame{w, s}
}

// startRealm sets up a match, and freezes it.
func startRealm(t tester, p *state.Plan, seed uint64, units int) frame {
	f, r := newFrame(p), rand.New(rand.NewPCG(seed, 0))
	f.TickRate, f.Seed, f.Secret[3], f.Length = 60, r.Uint64(), uint8(seed), 9e9
	f.s.Level[r.IntN(9000)], f.s.Title, f.s.Route, f.s.Rooms[1].Walls = 7, "realm", []padded{{1, r.Int64()}}, r.Uint32()
	f.s.Units.Replicate(sametick.Replication{Reckon: fixed.Num(seed)})
	for i := range units {
		f.s.Units.Spawn(sametick.Player(i%3), unit{Count: i})
	}
	f.Settle()
	must(t, f.Freeze())
	must(t, f.Check())
	return f
}

func (f frame) copy(t tester) frame {
	c := newFrame(f.Plan)
	must(t, c.CopyFrom(f.World))
	return c
}

func (f frame) write(t tester, base *state.World) []byte {
	var out wire.Writer
	must(t, f.WriteState(&out, base))
	return out.Bytes()
}

func (f frame) read(data []byte) error {
	r := wire.NewReader(data)
	return f.ReadState(&r)
}

// begin starts the next tick, with joins and leaves.
func (f frame) begin(seed uint64) {
	f.EndTick()
	f.Tick++
	r := rand.New(rand.NewPCG(seed, f.Tick))
	if len(f.Players) > 0 && r.IntN(5) == 0 {
		f.Leave(f.Players[r.IntN(len(f.Players))], 1)
	}
	if r.IntN(3) == 0 {
		f.Enter(state.Seat{Player: state.Player(f.Tick), Account: fmt.Sprint("a", f.Tick), Name: "näme"})
	}
	for _, p := range f.Players {
		f.Seat(p).Input, f.Seat(p).InputTick = state.RefTo(new(none)), f.Tick-uint64(r.IntN(2))
	}
}

// play changes some of everything, as a Step or a hook would.
func (f frame) play(seed uint64) {
	s, r := f.s, rand.New(rand.NewPCG(seed, f.Tick<<32))
	for range r.IntN(6) {
		switch r.IntN(11) {
		case 0:
			s.Score[r.IntN(2)], s.Map[r.IntN(96)][r.IntN(96)], s.Cells[r.IntN(700)].Large = int(r.Int32()), uint16(r.Uint32()), r.Int64()
		case 1:
			s.Queue = append(s.Queue[r.IntN(len(s.Queue)/2+1):], r.Uint32(), 0)
			s.Tape.cells = append(s.Tape.cells, uint8(r.IntN(9)))
		case 2:
			s.Deck = f.SecretSource().Uint64()
		case 3:
			for _, p := range f.Players {
				s.Units.SpawnPredicted(sametick.Player(p), uint8(r.IntN(2)), unit{Health: 1})
			}
		case 4:
			s.Units.Spawn(0, unit{Target: s.Hands.Spawn(2, 9)})
			s.Rooms[r.IntN(2)].Props.Spawn(0, none{})
		case 5:
			s.Heroes.Spawn(1, hero{Name: strings.Repeat("x", r.IntN(40)), Items: []item{{Name: "a", Runes: []uint16{1}}}})
		case 6, 7:
			f.playUnits(r)
		case 8, 9:
			f.playHeroes(r)
		default:
			if r.IntN(20) == 0 {
				*s = realm{}
			} else if f.Ended = r.IntN(9) == 0; f.Ended {
				f.Results = append(f.Results, state.Result{Player: 3, Rank: -1, Score: r.Int64()})
			}
		}
	}
	f.Settle()
}

func (f frame) playUnits(r *rand.Rand) {
	for id, u := range f.s.Units.All() {
		switch r.IntN(8 + f.s.Units.Len()) {
		case 0:
			f.s.Units.Remove(id)
			f.s.Deaths.Emit(id, 1)
		case 1:
			f.s.Units.SetOwner(id, sametick.Player(r.IntN(4)))
		case 2:
			f.s.Units.Teleport(id)
		case 3, 4:
			u.Pos.X, u.Heat = fixed.Num(r.Int64()), [...]float32{1, float32(math.NaN())}[r.IntN(2)]
		case 5:
			u.Target, _ = f.s.Units.OwnedBy(sametick.Player(1 + r.IntN(3)))
		}
	}
}

func (f frame) playHeroes(r *rand.Rand) {
	for id, h := range f.s.Heroes.All() {
		switch r.IntN(7) {
		case 0:
			f.s.Heroes.Remove(id)
		case 1:
			h.Items = append(h.Items, item{Count: r.IntN(99), Runes: []uint16{2, 3}})
		case 2:
			h.Items[0].Runes[0]++
		case 3:
			h.Odds, h.Level = []float64{r.Float64(), math.Float64frombits(0x7ff8 << 48)}, h.Level+1
		case 4:
			h.Tape.cells, h.Name = append(h.Tape.cells, 4), "y"
		}
	}
}

// describe prints all that a copy keeps, through other code than the code under test.
func (f frame) describe(t tester) string {
	saved, err := state.Save(f.Plan, "realm", f.s)
	must(t, err)
	var b strings.Builder
	b.Write(saved)
	fmt.Fprintln(&b, f.Tick, f.TickRate, f.Seed, f.Secret, f.Length, f.Ended, f.Results)
	for _, p := range f.Players {
		fmt.Fprintln(&b, p, f.Seat(p).Account, f.Seat(p).Name, f.Seat(p).InputTick)
	}
	for _, s := range f.Tables {
		fmt.Fprintln(&b, s.Meta(), s.Policy)
	}
	return b.String()
}

func (f frame) mustEqual(t tester, want frame, what string, seed uint64) {
	t.Helper()
	d, differs := state.Differ(f.World, want.World)
	if differs || !state.Same(f.World, want.World) || f.Hash() != want.Hash() || f.describe(t) != want.describe(t) {
		t.Fatalf("seed %d, tick %d: %s differs: %v; Same says %v", seed, want.Tick, what, d, state.Same(f.World, want.World))
	}
}
