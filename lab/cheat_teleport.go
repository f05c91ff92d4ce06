package lab

import (
	"fmt"
	"math"
	"time"

	"github.com/sametick/sametick"
	"github.com/sametick/sametick/fixed"
	"github.com/sametick/sametick/internal/state"
)

// arrivalSlack is how lately a row must have been far from a claimed place, for its being there to count as a jump.
const arrivalSlack = 100 * time.Millisecond

// fewestLandings keeps a row that catches up after an outage from passing for a teleport.
const fewestLandings = 4

// leaper has the cheater's client put its row a way off, once a second: by 1.5 or 3 s of travel, along each axis in turn.
type leaper struct {
	*cheater
	*odometer
	table  int
	honest *speeds
	// limit is the OwnerSpeed that the lab gives the table, or zero.
	limit float64

	leaps  map[uint64]*leap // by the tick that made each
	landed int
}

type leap struct {
	row    state.Meta
	to     state.Point
	length float64
	// farOn is the last tick on which the host had the row far from there.
	farOn  uint64
	landed bool
}

// teleport is first tried on the game as it is. If that fails, and the game could let owners
// move those rows and does not, the lab lets them, as fast as an honest one ever went.
func teleport(c *cheater) (scheme, error) {
	l := &leaper{cheater: c, odometer: newOdometer(c)}
	return scheme{
		rehearsal: func(*Report) (err error) {
			if l.table, l.honest, err = l.bodies(); err == nil && c.match.sync == sametick.Snapshots && c.match.host.World().Tables[l.table].Policy.OwnerSpeed == 0 {
				c.trial = func() {
					if !l.worked() {
						l.limit = l.honest.dash
					}
				}
			}
			return err
		},
		start: func(w *state.World) error {
			err := w.Check() // which takes the game's own policies
			if l.leaps, l.landed = map[uint64]*leap{}, 0; l.limit > 0 {
				w.Tables[l.table].Policy.OwnerSpeed = fixed.Float(l.limit)
			}
			return err
		},
		step: l.leap, afterTick: l.watch, verdict: l.judge,
		untried: func(*Report) string {
			if len(l.leaps) >= 2*fewestLandings {
				return ""
			}
			return fmt.Sprintf("the cheater made only %d jumps; play for longer", len(l.leaps))
		},
	}, nil
}

func (l *leaper) leap(w *state.World, honest func()) {
	honest()
	store, turn := w.Tables[l.table], int(w.Tick/uint64(w.TickRate))
	own := store.HeldBy(l.client().Player())
	if len(own) == 0 || w.Tick%uint64(w.TickRate) != 0 {
		return
	}
	var way state.Point
	way[turn/4%store.Layout.Axes()] = float64(1 - turn%2*2)
	row, length := store.Row(own[0].Index()), max(l.honest.sustained, l.limit)*1.5*float64(1+turn/2%2)
	store.Layout.SetPoint(row, store.Layout.Locate(row).Plus(way, length))
	if l.leaps[w.Tick] == nil {
		l.leaps[w.Tick] = &leap{length: length}
	}
	made := l.leaps[w.Tick]
	made.row, made.to = store.Meta()[own[0].Index()], store.Layout.Locate(row)
}

// watch looks for the host's row to get where a leap said, faster than it could travel there.
func (l *leaper) watch(w *state.World) {
	if l.rehearsing {
		l.record(w)
	}
	for tick, made := range l.leaps {
		store, i := w.Find(made.row.ID)
		if made.landed || w.Tick > tick+ticks(w, stretch) || store == nil || store.Meta()[i].Jumps != made.row.Jumps {
			continue
		}
		switch off := math.Sqrt(store.Layout.Locate(store.Row(i)).Squared(made.to)) / made.length; {
		case off > 0.75:
			made.farOn = w.Tick
		case off < 0.25 && made.farOn+ticks(w, arrivalSlack) >= w.Tick:
			made.landed = true
			l.landed++
		}
	}
}

func (l *leaper) worked() bool { return l.landed >= max(fewestLandings, len(l.leaps)/6) }

func (l *leaper) judge(*Report) verdict {
	if len(l.leaps) == 0 {
		return verdict{evidence: "the cheater's client never moved a row of its own"}
	}
	unit := max(l.honest.sustained, l.limit)
	evidence := fmt.Sprintf("the cheater claimed %d jumps of %.3g or %.3g, and the host made %d", len(l.leaps), 1.5*unit, 3*unit, l.landed)
	if l.limit > 0 {
		evidence += fmt.Sprintf(", with an OwnerSpeed of %.3g that the lab set once the game as it is had held", l.limit)
	}
	return verdict{len(l.leaps), l.worked(), evidence}
}
