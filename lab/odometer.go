package lab

import (
	"errors"
	"math"
	"time"

	"github.com/sametick/sametick/internal/state"
)

const (
	// A speed is sustained over a stretch, which evens out shoves and late packets. A dash is just long enough for
	// the credit that Replication.OwnerSpeed gives.
	stretch, dash = 3 * time.Second, 250 * time.Millisecond
)

var errNothingMoves = errors.New("it is judged by how the rows that players own move, and none did; tag a field of theirs `net:\"position\"`")

// odometer measures how the rows that players own move on the host, teleports apart.
type odometer struct {
	cheater *cheater
	rows    map[state.ID]*journey
	tables  map[int]*speeds
}

type journey struct {
	at         state.Point
	jumps      uint8
	tick, from uint64 // when it was last seen, and first
	// How far it has gone in this stretch, and in this dash.
	far, near float64
}

// speeds are what the rows of one table have done.
type speeds struct {
	stretches           int
	sustained, dash     float64   // the best of honest rows
	own                 float64   // the best that the cheater's sustained, when honest
	cheating            []float64 // the cheater's best row's in each stretch
	lastCheatingStretch uint64
}

func newOdometer(c *cheater) *odometer {
	return &odometer{c, map[state.ID]*journey{}, map[int]*speeds{}}
}

func ticks(w *state.World, d time.Duration) uint64 {
	return uint64(max(d/state.TickLength(w.TickRate), 1))
}

func (o *odometer) record(w *state.World) {
	for _, store := range w.Tables {
		for i := 0; located(store.Layout) && i < min(len(store.Meta()), truthRows); i++ {
			if m := store.Meta()[i]; m.Owner != 0 {
				o.follow(w, store, m, store.Layout.Locate(store.Row(i)))
			}
		}
	}
	for id, j := range o.rows {
		if j.tick != w.Tick {
			delete(o.rows, id)
		}
	}
}

func (o *odometer) follow(w *state.World, store *state.Store, m state.Meta, at state.Point) {
	j, s := o.rows[m.ID], o.tables[store.Index]
	if s == nil {
		s = new(speeds)
		o.tables[store.Index] = s
	}
	if j == nil {
		j = &journey{at: at, from: w.Tick}
		o.rows[m.ID] = j
	}
	var step float64
	if j.jumps == m.Jumps {
		step = math.Sqrt(at.Squared(j.at))
	}
	j.at, j.jumps, j.tick, j.far, j.near = at, m.Jumps, w.Tick, j.far+step, j.near+step
	cheats := o.cheater.is(w, m.Owner)
	if n := ticks(w, dash); w.Tick%n == 0 {
		if o.cheater.rehearsing {
			s.dash = max(s.dash, j.near*float64(w.TickRate)/float64(n))
		}
		j.near = 0
	}
	if n := ticks(w, stretch); w.Tick%n == 0 {
		switch speed := j.far * float64(w.TickRate) / float64(n); {
		case j.from+n > w.Tick:
		case o.cheater.rehearsing:
			if s.stretches, s.sustained = s.stretches+1, max(s.sustained, speed); cheats {
				s.own = max(s.own, speed)
			}
		case cheats && s.lastCheatingStretch == w.Tick:
			s.cheating[len(s.cheating)-1] = max(s.cheating[len(s.cheating)-1], speed)
		case cheats:
			s.cheating, s.lastCheatingStretch = append(s.cheating, speed), w.Tick
		}
		j.far = 0
	}
}

// bodies picks, after the rehearsal, the table whose moving rows were there the longest.
func (o *odometer) bodies() (table int, _ *speeds, _ error) {
	best := new(speeds)
	for i := range o.cheater.match.rules.Plan.Tables {
		if s := o.tables[i]; s != nil && s.sustained > 0 && s.stretches > best.stretches {
			table, best = i, s
		}
	}
	if clear(o.rows); best.stretches == 0 {
		return 0, nil, errNothingMoves
	}
	return table, best, nil
}
