package snapshots

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

type body struct {
	Pos   fixed.Vec2 `net:"precision=0.01,position"`
	Count int32
	Purse int64 `net:"to=owner"`
}

type flier struct {
	Pos  [3]float32 `net:"precision=0.001,position"`
	Turn fixed.Quat `net:"rotation,precision=0.001"`
	Mass float64
}

type centipede struct {
	Legs [20]int16
	Seed uint64 `net:"to=host"`
}

type parrot struct {
	Age    int32
	Says   string `net:"max=200"`
	Thinks string `net:"max=200,to=owner"`
}

// zoo has a table for each way in which rows travel.
type zoo struct {
	Clock      uint64
	Sign       string                `net:"max=200"`
	Keepers    sametick.Table[body]  `net:"rewind"`
	Ants       sametick.Table[body]  // in a radius
	Deer       sametick.Table[body]  `net:"rewind"` // reckoned, in a radius
	Sloths     sametick.Table[body]  // at an interval
	Pets       sametick.Table[body]  `net:"to=owner"`
	Birds      sametick.Table[flier] // 3D floats
	Geese      sametick.Table[flier] // reckoned, at an interval
	Centipedes sametick.Table[centipede]
	Parrots    sametick.Table[parrot]
}

const (
	zooRadius = 20
	zooMargin = 2
	zooWidth  = 60
)

// habit is what a warden does with a row, and what Relevance makes of it.
type habit struct {
	pace    [2]int // in centimetres a tick
	resting bool
	hidden  uint8 // a bit for each player, counted modulo eight
	predict sametick.Prediction
}

func (h habit) hides(viewer state.Player) bool { return h.hidden>>(viewer%8)&1 != 0 }

// warden stirs a zoo on the host.
type warden struct {
	random  *rand.Rand
	habits  map[sametick.Entity]*habit
	judges  bool // the game has a Relevance
	rows    int  // in each table, about
	calm    int  // the ticks between two upsets of a row, about
	players int
	owners  []sametick.Player // nobody, and those who have joined
	stopped bool
}

func (w *warden) game() *sametick.Game[zoo, pad] {
	w.owners = []sametick.Player{0}
	g := &sametick.Game[zoo, pad]{Name: "zoo", Step: func(s *zoo, t *sametick.Tick[pad]) {
		for _, p := range t.Joined() {
			w.owners = append(w.owners, p)
			w.adopt(s.Keepers.Spawn(p, body{Pos: w.somewhere()}))
		}
	}}
	g.Setup = func(s *zoo, _ *sametick.Setup) error {
		near := sametick.Replication{Radius: fixed.Int(zooRadius), Margin: fixed.Int(zooMargin)}
		s.Ants.Replicate(near)
		s.Keepers.Replicate(sametick.Replication{Radius: near.Radius, Margin: near.Margin, Viewpoint: true})
		s.Deer.Replicate(sametick.Replication{Radius: near.Radius, Margin: near.Margin, Reckon: fixed.One / 10})
		s.Sloths.Replicate(sametick.Replication{Interval: 100 * time.Millisecond})
		s.Geese.Replicate(sametick.Replication{Interval: 50 * time.Millisecond, Reckon: fixed.One / 4})
		return nil
	}
	if w.habits = map[sametick.Entity]*habit{}; w.judges {
		g.Relevance = func(_ *zoo, viewer sametick.Player, id sametick.Entity) sametick.Relevance {
			if h := w.habits[id]; !h.hides(state.Player(viewer)) {
				return sametick.Relevance{Priority: float64(1 + id.Key()%3), Predict: h.predict}
			}
			return sametick.Relevance{}
		}
	}
	return g
}

func (w *warden) somewhere() fixed.Vec2 {
	return fixed.Vec2{X: fixed.Ratio(w.random.IntN(100*zooWidth), 100), Y: fixed.Ratio(w.random.IntN(100*zooWidth), 300)}
}

func (w *warden) adopt(id sametick.Entity) {
	w.habits[id] = &habit{pace: [2]int{w.random.IntN(21) - 10, w.random.IntN(7) - 3}}
}

// leap is a step near the edges of what 16 bits hold, alone or added up over some ticks.
func (w *warden) leap() int32 {
	sizes := [...]int32{1, 2183, 2184, 2185, 2341, 4000, 1 << 15, 1 << 16, 1 << 30}
	return sizes[w.random.IntN(len(sizes))] * int32(1-2*w.random.IntN(2))
}

func (w *warden) stir(s *zoo, tick uint64) {
	if w.stopped {
		return
	}
	if s.Clock = tick; w.random.IntN(50) == 0 {
		s.Sign = strings.Repeat("ab", w.random.IntN(50))
	}
	tend(w, &s.Keepers, 0, w.moveBody)
	tend(w, &s.Ants, 5*w.rows, w.moveBody)
	for _, table := range [...]*sametick.Table[body]{&s.Deer, &s.Sloths, &s.Pets} {
		tend(w, table, w.rows, w.moveBody)
	}
	tend(w, &s.Birds, w.rows, w.moveFlier)
	tend(w, &s.Geese, w.rows/2, w.moveFlier)
	tend(w, &s.Centipedes, w.rows/2, func(c *centipede, h *habit, _ bool) {
		c.Legs[0], c.Seed = c.Legs[0]+int16(h.pace[0]), c.Seed+1
		c.Legs[w.random.IntN(len(c.Legs))] += int16(w.leap())
	})
	tend(w, &s.Parrots, w.rows/2, func(p *parrot, h *habit, _ bool) {
		if p.Age += int32(h.pace[0]); w.random.IntN(20) == 0 {
			p.Says, p.Thinks = strings.Repeat("s", w.random.IntN(40))+"!", p.Says
		}
	})
}

func (w *warden) moveBody(b *body, h *habit, jumps bool) {
	if b.Pos = b.Pos.Add(fixed.Vec2{X: fixed.Ratio(h.pace[0], 100), Y: fixed.Ratio(h.pace[1], 100)}); jumps {
		b.Pos = w.somewhere()
	}
	if b.Pos.X < 0 && h.pace[0] < 0 || b.Pos.X > fixed.Int(zooWidth) && h.pace[0] > 0 {
		h.pace = [2]int{-h.pace[0], -h.pace[1]}
	}
	switch {
	case h.pace[1] == 3:
		b.Count += int32(2170 + 20*h.pace[0])
	case h.pace[1] == -3:
		b.Count += int32(1200 * h.pace[0])
	case w.random.IntN(40) == 0:
		b.Count, b.Purse = b.Count+w.leap(), b.Purse+1
	}
}

func (w *warden) moveFlier(f *flier, h *habit, jumps bool) {
	f.Pos[0], f.Pos[2] = f.Pos[0]+float32(h.pace[0])/77, f.Pos[2]+float32(h.pace[1])/31
	if h.pace[1] > 1 { // by up to 2,200 or 12,000 steps a tick
		f.Pos[1] += float32(h.pace[0]) * []float32{0.22, 1.2}[h.pace[1]-2]
	}
	if f.Turn = fixed.AxisAngle(fixed.V3(1, h.pace[1], 2), fixed.Float(float64(f.Pos[0]))); jumps {
		f.Pos[1], f.Mass = float32(w.random.NormFloat64()*1000), w.random.NormFloat64()
	}
}

// tend moves a table's rows, upsets some, and keeps about so many. With zero, none come or go.
func tend[T any](w *warden, table *sametick.Table[T], rows int, move func(row *T, h *habit, jumps bool)) {
	for id, row := range table.All() {
		h, jumps := w.habits[id], false
		switch upset := w.random.IntN(8 * w.calm); {
		case upset == 0 && rows > 0:
			table.Remove(id)
		case upset == 1:
			table.SetOwner(id, w.owners[w.random.IntN(len(w.owners))])
		case upset == 2:
			jumps = true
			table.Teleport(id)
		case upset == 3 && w.judges:
			h.hidden = uint8(w.random.Uint32() & w.random.Uint32())
		case upset == 4 && w.judges:
			h.predict = sametick.Prediction(w.random.IntN(3))
		case upset == 5 || upset == 6:
			h.resting = !h.resting
		case upset == 7:
			h.pace = [2]int{w.random.IntN(21) - 10, w.random.IntN(7) - 3}
		}
		if !h.resting || jumps {
			move(row, h, jumps)
		}
	}
	for table.Len() < rows {
		var row T
		move(&row, &habit{}, true)
		w.adopt(table.Spawn(0, row))
	}
}
