package lab

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

const (
	// A speed is sustained over a stretch, which evens out shoves and late packets. A dash is just long enough for
	// the credit that Replication.OwnerSpeed gives.
	stretch, dash = 3 * time.Second, 250 * time.Millisecond
	// tooFast is how many times the honest best a cheater must reach, in fastStretches of them.
	tooFast, fastStretches = 1.25, 3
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
	cheating            []float64 // the cheater's best row's in each stretch
	longestStep         float64   // of the cheater's rows, in one tick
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
	cheats := !o.cheater.rehearsing && o.cheater.is(w, m.Owner)
	if cheats {
		s.longestStep = max(s.longestStep, step)
	}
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
			s.stretches, s.sustained = s.stretches+1, max(s.sustained, speed)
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

// speed runs the cheater's clock at twice the rate. In the second half its client
// also ignores the host's advice, and steps twice for each tick.
func speed(c *cheater) (scheme, error) {
	o, frames := newOdometer(c), 0
	var s *speeds
	return scheme{
		look: func(*state.World) {
			// An input model would remove it, and owners take its rows away, before it had gone far.
			if frames++; !c.secondHalf() || c.match.sync == sametick.Snapshots && !c.claims() {
				c.skew += c.match.frame
				c.client().Config.Lies.Unsteered = c.secondHalf()
			}
		},
		step: func(_ *state.World, honest func()) {
			if honest(); c.secondHalf() {
				honest()
			}
		},
		afterTick: o.record,
		rehearsal: func(*Report) (err error) {
			_, s, err = o.bodies()
			return err
		},
		verdict: func(*Report) verdict {
			if len(s.cheating) < fastStretches {
				return verdict{evidence: "the cheater had no row for long enough"}
			}
			slices.Sort(s.cheating)
			reached := s.cheating[len(s.cheating)-fastStretches]
			return verdict{frames, reached > tooFast*s.sustained,
				fmt.Sprintf("the cheater kept up a speed of %.3g, and the fastest honest player %.3g", reached, s.sustained)}
		},
	}, nil
}

// claims reports that clients tell the host where some of their rows are.
func (c *cheater) claims() bool {
	return slices.ContainsFunc(c.match.host.World().Tables, func(s *state.Store) bool { return s.Policy.OwnerSpeed > 0 })
}

// teleport has the cheater's client put its row a long way off, once a second.
// Under snapshots, owners move the rows of that table, even if the game does not say so.
func teleport(c *cheater) (scheme, error) {
	o, lies := newOdometer(c), map[uint64]bool{}
	var s *speeds
	var table int
	var distance float64
	return scheme{
		afterTick: o.record,
		rehearsal: func(*Report) (err error) {
			table, s, err = o.bodies()
			return err
		},
		start: func(w *state.World) error {
			if c.rehearsing {
				return nil
			}
			err := w.Check() // which takes the game's own policies
			distance = s.sustained * stretch.Seconds()
			if p := &w.Tables[table].Policy; p.OwnerSpeed == 0 && c.match.sync == sametick.Snapshots {
				p.OwnerSpeed, distance = fixed.Float(s.dash), s.dash*stretch.Seconds()
			}
			return err
		},
		step: func(w *state.World, honest func()) {
			honest()
			store := w.Tables[table]
			if own := store.HeldBy(c.client().Player()); len(own) > 0 && w.Tick%uint64(w.TickRate) == 0 {
				row, way := store.Row(own[0].Index()), float64(1-2*int(w.Tick/uint64(w.TickRate)%2))
				store.Layout.SetPoint(row, store.Layout.Locate(row).Plus(state.Point{distance}, way))
				lies[w.Tick] = true
			}
		},
		verdict: func(*Report) verdict {
			if len(lies) == 0 {
				return verdict{evidence: "the cheater's client never moved a row of its own"}
			}
			return verdict{len(lies), s.longestStep > 0.8*distance,
				fmt.Sprintf("the cheater claimed %d jumps of %.3g, and its longest step on the host was %.3g", len(lies), distance, s.longestStep)}
		},
	}, nil
}
