package owners

import (
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
)

// pad is what a player does: they walk, and may do one thing to a row.
type pad struct {
	Move   int8 `net:"min=-1,max=1"`
	Do     bool `net:"press"`
	Act    act
	Target sametick.Entity
	Other  sametick.Player
}

type act uint8

const (
	touch act = iota
	grab
	drop
	give
	knock
	shoot
	acts
)

type pawn struct {
	X      fixed.Num `net:"precision=0.01,position"`
	Sum    int64     // of the knocks that it has taken
	Orders int64
	Gift   int64
	Knocks uint32 `net:"to=owner"`
}

type box struct {
	X     float64 `net:"precision=0.01,position,min=-1000000,max=1000000"`
	Speed float64 `net:"precision=0.01"`
	Sum   int64
	Held  bool `net:"held"`
}

type spark struct {
	Age  uint8
	Note string `net:"max=4000"`
}

type score struct {
	Points int64
	Hand   uint8 `net:"to=owner"`
}

// blow has a number that no other has.
type blow struct{ N int64 }

type order struct {
	N int32 `net:"min=0,max=1000"`
}

type yard struct {
	Level  []uint8 `net:"const,max=100"`
	Orders int64
	Map    [5000]uint8
	Deck   uint64 `net:"to=host"`

	Pawns  sametick.Table[pawn]
	Boxes  sametick.Table[box]
	Sparks sametick.Table[spark]
	Scores sametick.Table[score] `net:"by=host"`

	Blows      sametick.Posts[blow]
	Sent, Took sametick.Events[blow]
	Commands   sametick.Commands[order]
}

type (
	tick = sametick.Tick[pad]
	game = sametick.Game[yard, pad]
)

var (
	global sametick.Entity
	stride = fixed.One / 10
)

// yardOf has so many boxes, and runs more after each Step.
func yardOf(boxes int, more func(s *yard, t *tick)) *game {
	return &game{
		Name: "yard", Models: []sametick.Model{sametick.Owners},
		Setup: func(s *yard, _ *sametick.Setup) error {
			s.Level, s.Deck = []uint8{1, 2, 3}, 52
			for i := range boxes {
				s.Boxes.Spawn(0, box{X: float64(i) + 1.0/3})
			}
			return nil
		},
		Step: func(s *yard, t *tick) {
			if s.step(t); more != nil {
				more(s, t)
			}
		},
		Bot: func(sametick.Player, uint64) func(*yard, time.Duration) pad {
			return func(*yard, time.Duration) pad { return pad{Move: -1} }
		},
	}
}

func (s *yard) step(t *tick) {
	for _, p := range t.Joined() {
		s.Pawns.Spawn(p, pawn{})
		s.Scores.Spawn(p, score{Hand: 7})
	}
	for p := range t.Left() {
		id, _ := s.Pawns.OwnedBy(p)
		s.Pawns.Remove(id)
		id, _ = s.Scores.OwnedBy(p)
		s.Scores.Remove(id)
		for id, b := range s.Boxes.Simulated() {
			b.Held = b.Held && s.Boxes.Owner(id) != p
		}
	}
	for p, o := range s.Commands.All() {
		if id, pawn := s.Pawns.OwnedBy(p); pawn != nil && t.Decides(id) {
			pawn.Orders = pawn.Orders*3 + int64(o.N)
		}
		if t.Decides(global) {
			s.Orders, s.Map[o.N] = s.Orders*3+int64(o.N), 1
		}
	}
	for id, b := range s.Blows.Take() {
		if box := s.Boxes.Get(id); box != nil {
			box.Sum += b.N
		} else if pawn := s.Pawns.Get(id); pawn != nil {
			pawn.Sum += b.N
		}
		s.Took.Emit(id, b)
	}
	for id, sp := range s.Sparks.Simulated() {
		if sp.Age++; sp.Age > 20 {
			s.Sparks.Remove(id)
		}
	}
	for id, p := range s.Pawns.Simulated() {
		in := t.Input(s.Pawns.Owner(id))
		if p.X += fixed.Num(in.Move) * stride; in.Do {
			s.act(t, id, p, in)
		}
	}
	for id, b := range s.Boxes.Simulated() {
		if b.X, b.Speed = b.X+b.Speed/60, b.Speed*0.9; b.Speed < 0.05 && !b.Held {
			b.Speed = 0
			s.Boxes.SetOwner(id, 0)
		}
	}
}

func (s *yard) act(t *tick, id sametick.Entity, p *pawn, in pad) {
	me, b := s.Pawns.Owner(id), s.Boxes.Get(in.Target)
	send := func(source, target sametick.Entity) {
		p.Knocks++
		n := blow{int64(t.Number())<<20 | int64(p.Knocks%1024)<<10 | int64(me)}
		s.Blows.Post(source, target, n)
		s.Sent.Emit(source, n)
	}
	switch mine := b != nil && s.Boxes.Owner(in.Target) == me && t.Decides(in.Target); {
	case in.Act == touch && s.Boxes.Touch(in.Target, me):
		b.Speed = 7
		send(in.Target, global)
	case in.Act == grab:
		s.Boxes.Grab(in.Target, me)
	case in.Act == drop && mine:
		b.Held, b.Speed = false, 3
	case in.Act == give && mine:
		b.Held, b.Speed = false, 5
		s.Boxes.SetOwner(in.Target, in.Other)
	case in.Act == knock:
		send(id, in.Target)
	case in.Act == shoot:
		s.Sparks.SpawnPredicted(me, 0, spark{})
	}
}
