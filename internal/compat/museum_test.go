//go:build !js

package compat

import (
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// The museum is the game that wrote every fixture. It has each kind of field and
// each word of a tag. Never change it: for a new kind or word, add another game.
var museum = sametick.Game[gallery, gesture]{
	Name: "museum", Version: "1", TickRate: 10, Setup: furnish, Step: (*gallery).step, Bot: stroll,
	Models: []sametick.Model{sametick.Snapshots, sametick.Lockstep, sametick.Bucket, sametick.Rollback, sametick.Owners},
}

const closingTick = 50

// These are the two who visit, as a number that the first State holds is not given out.
const first, second sametick.Player = 3, 4

type gesture struct {
	Walk fixed.Vec2 `net:"precision=0.125,min=-1,max=1"`
	Look fixed.Num  `net:"precision=0.01,angle"`
	Snap bool       `net:"press"`
	Take bool
}

type gallery struct {
	Plan    []uint8 `net:"const,max=8"`
	Title   string  `net:"const,max=16"`
	Safe    uint64  `net:"to=host"`
	Cabinet cabinet
	Book    string `net:"max=200"`
	Best    sametick.Entity

	Visitors sametick.Table[visitor] `net:"rewind"`
	Vases    sametick.Table[vase]
	Flashes  sametick.Table[flash]
	Tiles    sametick.Table[tile] `net:"by=host,unpredicted"`

	Nudges  sametick.Posts[remark]
	Photos  sametick.Events[photo]
	Echoes  sametick.Events[remark]   `net:"unreliable"`
	Remarks sametick.Commands[remark] `net:"rate=5"`
}

type cabinet struct {
	On    bool
	I     int
	I8    int8
	I16   int16
	I32   int32 `net:"min=-100000,max=100000"`
	I64   int64
	U     uint
	U8    uint8
	U16   uint16
	U32   uint32
	U64   uint64
	F32   float32
	F64   float64   `net:"precision=0.001"`
	Num   fixed.Num `net:"precision=0.01,discrete"`
	At    fixed.Vec3
	Turn  fixed.Quat `net:"rotation"`
	Donor sametick.Player
	Grid  [2][2]int8
	Notes []remark `net:"max=4"`
	Seal  seal     `net:"max=16"`
	dust  uint8
}

// seal travels as bytes.
type seal struct{ wax string }

func (s seal) AppendBinary(b []byte) ([]byte, error) { return append(b, s.wax...), nil }

func (s *seal) UnmarshalBinary(b []byte) error {
	s.wax = string(b)
	return nil
}

type visitor struct {
	Pos    fixed.Vec2 `net:"precision=0.01,position"`
	Look   fixed.Num  `net:"precision=0.01,angle"`
	Nudged int32
	Film   uint8 `net:"to=owner"`
}

type vase struct {
	X    float64 `net:"precision=0.01,position,min=-100,max=100"`
	Held bool    `net:"held"`
}

type flash struct{ Age uint8 }

type tile struct{ Row, Column int64 }

type photo struct {
	Of sametick.Entity
	At fixed.Vec2 `net:"precision=0.25"`
}

type remark struct {
	N    int32  `net:"min=0,max=1000"`
	Text string `net:"max=16"`
}

func furnish(s *gallery, setup *sametick.Setup) error {
	s.Plan, s.Title, s.Safe = []uint8{3, 1, 4}, setup.Text("title", "Hall"), setup.Secret().Uint64()
	s.Cabinet = cabinet{
		true, -7, -128, -32768, -99999, -1 << 63, 7, 255, 65535, 1<<32 - 1, 1<<64 - 1, 1.5, -0.125, fixed.One * 5 / 4,
		fixed.Vec3{X: fixed.One, Y: -2 * fixed.One, Z: 3}, fixed.Quat{W: fixed.One}, 2, [2][2]int8{{1, -2}, {3, -4}},
		[]remark{{1, "é, 字 and 🎨"}, {}}, seal{"\x00wax\xff"}, uint8(setup.Rand(1).IntN(200)),
	}
	s.Best = s.Vases.Spawn(0, vase{X: 0.5})
	for i := range int64(setup.Int("tiles", 1, 0, 1000)) {
		s.Tiles.Spawn(0, tile{i / 20, i % 20})
	}
	return nil
}

func (s *gallery) step(t *sametick.Tick[gesture]) {
	for _, p := range t.Joined() {
		s.Visitors.Spawn(p, visitor{Film: 24})
	}
	for p := range t.Left() {
		id, _ := s.Visitors.OwnedBy(p)
		s.Visitors.Remove(id)
	}
	if t.Decides(sametick.Entity{}) {
		s.attend(t)
	}
	for id, nudge := range s.Nudges.Take() {
		if v := s.Visitors.Get(id); v != nil {
			v.Nudged += nudge.N
		}
	}
	for id, f := range s.Flashes.Simulated() {
		if f.Age++; f.Age > 3 {
			s.Flashes.Remove(id)
		}
	}
	for id, v := range s.Visitors.Simulated() {
		s.visit(t, id, v)
	}
	for id, v := range s.Vases.Simulated() {
		if owner := s.Vases.Owner(id); owner != 0 && t.Input(owner).Take {
			v.X += 0.25
		} else if owner != 0 {
			v.Held = false
			s.Vases.SetOwner(id, 0)
		}
	}
}

// attend keeps the book, shows the second visitor out, and closes.
func (s *gallery) attend(t *sametick.Tick[gesture]) {
	for _, p := range t.Joined() {
		s.Book += "+" + t.Identity(p).Name + " "
	}
	for _, why := range t.Left() {
		s.Book += strings.Repeat("-", int(why))
	}
	for p, r := range s.Remarks.All() {
		s.Book, s.Cabinet.Donor, s.Safe = s.Book+r.Text+" ", p, s.Safe^t.Secret().Uint64()
		s.Echoes.Emit(sametick.Entity{}, r)
	}
	switch t.Number() {
	case 25:
		t.Report(second, "touching", "hands on the vase")
	case 38:
		t.Kick(second, "closing soon")
	case closingTick:
		t.End(sametick.Result{Player: first, Rank: 1, Score: -7})
	}
}

func (s *gallery) visit(t *sametick.Tick[gesture], id sametick.Entity, v *visitor) {
	me := s.Visitors.Owner(id)
	in := t.Input(me)
	if v.Pos, v.Look = v.Pos.Add(in.Walk.Scale(t.Seconds())), in.Look; in.Take {
		s.Vases.Grab(s.Best, me)
	}
	if !in.Snap {
		return
	}
	v.Film--
	s.Flashes.SpawnPredicted(me, 0, flash{})
	for other, seen := range s.Visitors.SeenBy(me).All() {
		if other != id {
			s.Photos.Emit(id, photo{other, seen.Pos})
			s.Nudges.Post(id, other, remark{N: int32(t.Rand(id.Key()).IntN(9) + 1)})
		}
	}
	if v.Film%3 == 0 {
		v.Pos = fixed.Vec2{}
		s.Visitors.Teleport(id)
	}
}

func stroll(me sametick.Player, _ uint64) func(*gallery, time.Duration) gesture {
	spoke := false
	return func(view *gallery, elapsed time.Duration) gesture {
		beat := int(elapsed/(300*time.Millisecond)) + int(me)
		if !spoke && beat > 4 {
			spoke = view.Remarks.Send(remark{int32(me), "lovely"}) == nil
		}
		return gesture{
			Walk: fixed.Vec2{X: fixed.One * fixed.Num(beat%3-1), Y: fixed.One / 2}, Look: fixed.One * fixed.Num(beat%5) / 4,
			Snap: beat%2 == 0, Take: beat%8 >= 5,
		}
	}
}
